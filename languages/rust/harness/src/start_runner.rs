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

/// The compiler takes more than the ten seconds that make an edit unviable for this many steps.
const ENDLESS_STEPS: u64 = 20_000_000;
/// A start that takes this many times its steps, and more than the second number, could overrun a
/// test's budget, where the plain edit's test has nothing to compute.
const SLOW_START: (u64, u64) = (8, 4096);

/// The variable that stops such a program. No other holds its name, not even a build of mutare.
fn only_compute() -> String {
    ["MUTARE_ONLY", "COMPUTE"].join("_")
}

/// A program holds this text if it computes the value. Up to the first NUL it names that variable.
pub fn computed_mark((file, position): (usize, usize)) -> String {
    format!("{}\0{file} {position}\0", only_compute())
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

    /// For a program with a [`computed_mark`], since any other would go on to `main`. Adds to
    /// `effects`, and returns false if the program does not start even with no mutant on.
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
        let steps = self.control.counts()?.steps;
        let mut allowance = Allowance::from_baseline(steps, started.elapsed(), budgets);
        allowance.steps = allowance.steps.max(ENDLESS_STEPS);
        let slow = (steps * SLOW_START.0).max(SLOW_START.1);

        let switched =
            (0..).map(Ordinal).zip(wiring).filter_map(|(it, wiring)| Some((it, (*wiring)?)));
        for (mutant, Wiring { site, branch, point, .. }) in switched {
            if hits[point as usize] == 0 || effects.break_the_build.contains(&mutant) {
                continue;
            }
            let on = Request::On { site, branch };
            match self.run(program, on, allowance)? {
                Start::Computes if self.control.counts()?.steps <= slow => {}
                Start::Fails
                    if self.control.counts()?.has_overrun
                        || self.run(program, on, allowance)? == Start::Fails =>
                {
                    effects.break_the_build.insert(mutant);
                }
                _ => _ = effects.need_an_edit.insert(mutant),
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
