//! Running a build script again, with a switch on and an `OUT_DIR` of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use camino::Utf8PathBuf;
use mutare_language::{Allowance, BuildContext, LanguageError, conditions, tool};
use mutare_sandbox::{Conditions, End, Log, ProcessGroup};
use mutare_schema::{Budgets, Digest, Fixed};
use walkdir::WalkDir;

use crate::control::{self, Control, Request};
use crate::{BuildCall, Wiring, control_folder};

const PANICKED: End = End::Exited(101);

/// What a mutant does to a build script, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScriptEffect {
    Nothing,
    /// It tells Cargo the same, and writes other files to its `OUT_DIR`.
    OtherFiles,
    /// Only the plain edit can tell.
    Unknown,
    Panic,
}

pub struct ScriptRunner<'a> {
    process: ScriptProcess<'a>,
    allowance: Allowance,
    unmutated: Output,
}

struct ScriptProcess<'a> {
    call: &'a BuildCall,
    group: ProcessGroup,
    control: Control,
    out: Utf8PathBuf,
    tmp: Utf8PathBuf,
}

#[derive(PartialEq, Eq)]
struct Output {
    end: End,
    /// What the script told Cargo.
    said: Vec<u8>,
    /// `None` for what is not a plain file.
    files: BTreeMap<PathBuf, Option<Digest>>,
}

impl<'a> ScriptRunner<'a> {
    /// `None` unless the script succeeds with no mutant on, and writes only to those two folders.
    pub fn open(
        context: &BuildContext,
        call: &'a BuildCall,
        budgets: &Budgets,
    ) -> Result<Option<Self>, LanguageError> {
        let [out, tmp] = ["script/out", "script/tmp"].map(|it| context.state.join(it));
        let controls = control_folder(context);
        let group = context.test_supervisor.process_group(&[&out, &tmp, &controls])?;
        let control = Control::create(&controls, &group.group_id().to_string(), 0)?;
        let mut process = ScriptProcess { call, group, control, out, tmp };
        let started = std::time::Instant::now();
        let unmutated = process.run(Request::Off, Allowance::unmutated(budgets))?;
        let steps = process.control.counts()?.steps;
        let allowance = Allowance::from_baseline(steps, started.elapsed(), budgets);
        let unmutated = unmutated.filter(|it| it.end.is_success());
        Ok(unmutated.map(|unmutated| Self { process, allowance, unmutated }))
    }

    /// Whether the script passes on where its `OUT_DIR` is, as it does for a library to link.
    pub fn names_its_folder(&self) -> bool {
        memchr::memmem::find(&self.unmutated.said, self.process.out.as_str().as_bytes()).is_some()
    }

    pub fn effect_of(&mut self, wiring: Wiring) -> Result<ScriptEffect, LanguageError> {
        let Wiring { site, branch, control, .. } = wiring;
        let Self { process, allowance, unmutated } = self;
        let mut run = |request| process.run(request, *allowance);
        let Some(mutated) = run(Request::On { site, branch })? else {
            return Ok(ScriptEffect::Unknown);
        };
        if mutated.end == PANICKED {
            // The panic must repeat, and must not come from the machine or from a moved line.
            let unedited = control.map_or(Request::Off, |branch| Request::On { site, branch });
            let is_the_edits = run(unedited)?.is_some_and(|it| it.end.is_success())
                && run(Request::On { site, branch })?.is_some_and(|it| it.end == PANICKED);
            return Ok(if is_the_edits { ScriptEffect::Panic } else { ScriptEffect::Unknown });
        }
        Ok(match (mutated.end, &mutated.said) == (unmutated.end, &unmutated.said) {
            true if mutated.files == unmutated.files => ScriptEffect::Nothing,
            true => ScriptEffect::OtherFiles,
            false => ScriptEffect::Unknown,
        })
    }
}

impl ScriptProcess<'_> {
    /// `None` if the script tried to write elsewhere, or overran its steps.
    fn run(
        &mut self,
        request: Request,
        allowance: Allowance,
    ) -> Result<Option<Output>, LanguageError> {
        let Self { call, group, control, out, tmp } = self;
        [&*out, &*tmp].into_iter().try_for_each(|it| tool::empty_folder(it))?;
        control.request(request, allowance.steps)?;
        group.set_conditions(Conditions { log: Log::Full, ..conditions("", Fixed::All) })?;
        let mut command = Command::new(&call.program);
        command.env_clear().envs(&call.variables).env("OUT_DIR", &*out).env("TMPDIR", &*tmp);
        // The descriptors of Cargo's jobserver are gone.
        command.env_remove("CARGO_MAKEFLAGS").env(control::VARIABLE, group.group_id().to_string());
        command.current_dir(call.variable("CARGO_MANIFEST_DIR").unwrap_or_default());
        let captured = group.capture_within(&mut command, allowance.limits())?;
        if control.counts()?.has_overrun || !group.accesses()?.refused.is_empty() {
            return Ok(None);
        }
        let files = WalkDir::new(&*out).into_iter().flatten().map(|entry| {
            let content = entry.file_type().is_file().then(|| std::fs::read(entry.path()).ok());
            (entry.into_path(), content.flatten().map(|it| Digest::of_content(&it)))
        });
        Ok(Some(Output { end: captured.end, said: captured.stdout, files: files.collect() }))
    }
}
