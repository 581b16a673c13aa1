//! Running a program only as far as it computes its thawed constants. What fails there would have
//! failed in the compiler.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Instant;

use camino::Utf8Path;
use mutare_language::{Allowance, BuildContext, LanguageError};
use mutare_sandbox::{End, ProcessGroup};
use mutare_schema::{Budgets, Ordinal};

use crate::control::{self, Control, Request};
use crate::{Wiring, control_folder};

/// rustc refuses a constant that takes more calls and turns of a loop.
const COMPILERS_STEPS: u64 = 2_000_000;

/// The variable that stops such a program. No other holds its name, not even a build of mutare.
pub fn only_compute() -> String {
    ["MUTARE_ONLY", "COMPUTE"].join("_")
}

/// The mutants that a plain edit would show to the build, and that a switch cannot stand for.
#[derive(Default)]
pub struct BuildEffects {
    pub need_an_edit: BTreeSet<Ordinal>,
    pub break_the_build: BTreeSet<Ordinal>,
}

pub struct StartRunner {
    group: ProcessGroup,
    control: Control,
}

#[derive(PartialEq, Eq)]
enum Start {
    Computes,
    /// It panics, or passes its steps.
    Fails,
    Unknown,
}

impl StartRunner {
    pub fn open(context: &BuildContext, mutants: usize) -> Result<Self, LanguageError> {
        let controls = control_folder(context);
        let group = context.test_supervisor.process_group(&[&controls])?;
        let control = Control::create(&controls, &group.group_id().to_string(), mutants)?;
        Ok(Self { group, control })
    }

    /// Whether the program computes a constant. Any other would go on to `main`.
    pub fn can_try(program: &Utf8Path) -> Result<bool, LanguageError> {
        let bytes = std::fs::read(program).map_err(LanguageError::io(program))?;
        Ok(memchr::memmem::find(&bytes, only_compute().as_bytes()).is_some())
    }

    /// Adds to `effects`. Returns false if the program does not start even with no mutant on.
    pub fn try_mutants(
        &mut self,
        program: &Utf8Path,
        wiring: &[Option<Wiring>],
        budgets: &Budgets,
        effects: &mut BuildEffects,
    ) -> Result<bool, LanguageError> {
        let started = Instant::now();
        let unmutated = self.run(program, Request::Probe, Allowance::unmutated(budgets))?;
        let (Start::Computes, Some(hits)) = (unmutated, self.control.hits()) else {
            return Ok(false);
        };
        let mut allowance =
            Allowance::from_baseline(self.control.counts()?.steps, started.elapsed(), budgets);
        allowance.steps = allowance.steps.max(COMPILERS_STEPS);

        let switched =
            (0..).map(Ordinal).zip(wiring).filter_map(|(it, wiring)| Some((it, (*wiring)?)));
        for (mutant, Wiring { site, branch, point, .. }) in switched {
            if hits[point as usize] == 0 || effects.break_the_build.contains(&mutant) {
                continue;
            }
            let mut run = |request| self.run(program, request, allowance);
            match run(Request::On { site, branch })? {
                Start::Computes => {}
                Start::Fails if run(Request::On { site, branch })? == Start::Fails => {
                    effects.break_the_build.insert(mutant);
                }
                Start::Fails | Start::Unknown => _ = effects.need_an_edit.insert(mutant),
            }
        }
        Ok(true)
    }

    fn run(
        &mut self,
        program: &Utf8Path,
        request: Request,
        allowance: Allowance,
    ) -> Result<Start, LanguageError> {
        self.control.request(request, allowance.steps)?;
        let mut command = Command::new(program);
        command.env(only_compute(), "1").env("RUST_BACKTRACE", "0");
        command.env(control::VARIABLE, self.group.group_id().to_string());
        let finished = self.group.run(&mut command, allowance.limits())?;
        let has_panicked = memchr::memmem::find(&finished.output, b"panicked at").is_some();
        Ok(match finished.end {
            _ if self.control.counts()?.has_overrun => Start::Fails,
            End::Crashed(_) if has_panicked => Start::Fails,
            end if end.is_success() => Start::Computes,
            _ => Start::Unknown,
        })
    }
}
