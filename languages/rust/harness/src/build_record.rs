//! Which mutants' code ran while the project was built, where no switch can be on.

use std::collections::BTreeSet;
use std::process::Command;

use mutare_language::{BuildContext, LanguageError, tool};
use mutare_schema::Ordinal;

use crate::control::{self, Control};
use crate::{Wiring, control_folder};

const NAME: &str = "build";

pub struct BuildRecord(Control);

impl BuildRecord {
    pub fn start(context: &BuildContext, mutants: usize) -> Result<Self, LanguageError> {
        let folder = control_folder(context);
        tool::empty_folder(&folder)?;
        Control::create(&folder, NAME, mutants).map(Self)
    }

    /// Makes all that the command starts write to the record.
    pub fn ask_of(command: &mut Command) {
        command.env(control::VARIABLE, NAME);
    }

    /// Every mutant with a switch, if the record is damaged.
    pub fn reached(&self, wiring: &[Option<Wiring>]) -> BTreeSet<Ordinal> {
        let hits = self.0.hits();
        let is_hit = |it: Wiring| hits.as_ref().is_none_or(|hits| hits[it.point as usize] != 0);
        (0..)
            .map(Ordinal)
            .zip(wiring)
            .filter(|(_, it)| it.is_some_and(is_hit))
            .map(|it| it.0)
            .collect()
    }
}
