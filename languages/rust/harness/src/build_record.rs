//! Which mutants' code ran while the project was built, where no switch can be on, and in which
//! programs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_schema::Ordinal;

use crate::control::{self, BUILD, Control};
use crate::{Wiring, control_folder};

pub struct BuildRecord {
    control: Control,
    folder: Utf8PathBuf,
}

/// How a program that holds switches was started during a build. It had no arguments.
pub struct BuildCall {
    pub program: Utf8PathBuf,
    pub(crate) variables: BTreeMap<String, String>,
}

impl BuildCall {
    /// From the copy of a process's `cmdline`, which has that of its `environ` beside it.
    fn read(cmdline: &Utf8Path) -> Option<Self> {
        let words = fs::read_to_string(cmdline).ok()?;
        let program = words.strip_suffix('\0').filter(|it| !it.contains('\0'))?.into();
        let environ = fs::read_to_string(cmdline.with_extension("environ")).ok()?;
        let pairs = environ.split('\0').filter_map(|it| it.split_once('='));
        Some(Self { program, variables: pairs.map(|it| (it.0.into(), it.1.into())).collect() })
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }
}

impl BuildRecord {
    pub fn start(context: &BuildContext, mutants: usize) -> Result<Self, LanguageError> {
        let folder = control_folder(context);
        tool::empty_folder(&folder)?;
        Ok(Self { control: Control::create(&folder, BUILD, mutants)?, folder })
    }

    /// One for each program and `OUT_DIR`. `None` if any call cannot be repeated.
    pub fn calls(&self) -> Option<Vec<BuildCall>> {
        let mut calls = BTreeMap::new();
        for entry in self.folder.read_dir_utf8().ok()? {
            let path = entry.ok()?.into_path();
            if path.extension() == Some("cmdline") {
                let call = BuildCall::read(&path)?;
                calls.insert((call.program.clone(), call.variable("OUT_DIR")?.to_owned()), call);
            }
        }
        Some(calls.into_values().collect())
    }

    /// Makes all that the command starts write to the record.
    pub fn ask_of(command: &mut Command) {
        command.env(control::VARIABLE, BUILD);
    }

    /// Every mutant with a switch, if the record is damaged.
    pub fn reached(&self, wiring: &[Option<Wiring>]) -> BTreeSet<Ordinal> {
        let hits = self.control.hits();
        let is_hit = |it: Wiring| hits.as_ref().is_none_or(|hits| hits[it.point as usize] != 0);
        (0..)
            .map(Ordinal)
            .zip(wiring)
            .filter(|(_, it)| it.is_some_and(is_hit))
            .map(|it| it.0)
            .collect()
    }
}
