//! One job's way of running a test against a plain edit.

use std::process::Command;
use std::sync::Arc;

use mutare_edits::{Edit, FailedBuild, LaterLines, build_edit};
use mutare_language::{Allowance, LanguageError, Outcome, Status, tool};
use mutare_rust_harness::{Call, Harness, Test};
use mutare_schema::Ordinal;

use super::backend::{CargoBackend, DoctestBackend, Edited};
use super::moving::Move;
use super::{DOCTESTS_COMPILE, EditContext};

pub(crate) struct EditRunner {
    job: usize,
    /// Opened for the first edit, which most jobs never get.
    backend: Option<CargoBackend>,
    /// The edit that was last built.
    current: Option<(Ordinal, Edited)>,
    /// The last edit that kept a test from building, so that confirming the kill builds nothing.
    broke_a_test: Option<(Ordinal, FailedBuild<String>)>,
}

impl EditRunner {
    pub(crate) fn new(job: usize) -> Self {
        Self { job, backend: None, current: None, broke_a_test: None }
    }

    /// Builds what the test needs, unless that is there. Gives the test's outcome if the build fails.
    pub(crate) fn prepare(
        &mut self,
        harness: &Harness,
        edits: &EditContext,
        test: &Test,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Option<Outcome>, LanguageError> {
        let backend = match &mut self.backend {
            Some(backend) => backend,
            none => {
                let switched_target = harness.context.state.join("target");
                none.insert(CargoBackend::open(edits, &switched_target, self.job)?)
            }
        };
        let refuse = |failed| Ok(Some(refusal(failed)));
        if let Some((_, failed)) = self.broke_a_test.as_ref().filter(|it| it.0 == mutant) {
            return refuse(failed.clone());
        }
        // Doctests are named for their lines, so no line may move.
        let (change, mirror) = (&edits.mutants[mutant.index()], &harness.context.mirror);
        let edit = || Edit::of(change, mirror, LaterLines::Stay);
        let mut edited = match self.current.take().filter(|(current, _)| *current == mutant) {
            Some((_, edited)) => edited,
            None => {
                backend.limit(allowance);
                match build_edit(backend, &edit()?)? {
                    Ok(edited) => edited,
                    Err(failed @ (Status::Failed(_), _)) => {
                        return refuse(self.broke_a_test.insert((mutant, failed)).1.clone());
                    }
                    Err(failed) => return refuse(failed),
                }
            }
        };
        if edits.is_a_doctest(test) && edited.doctests.is_none() {
            let tests = harness.executables.tests.values();
            let count = tests.filter(|it| edits.is_a_doctest(it)).count() as u32;
            let (builder, root) = (&mut backend.builder, &*edited.root);
            match build_edit(&mut DoctestBackend { builder, root, count }, &edit()?)? {
                Ok(Ok(doctests)) => edited.doctests = Some(doctests),
                Ok(Err(output)) => return refuse((Status::Unreadable, output)),
                Err(failed) => return refuse(failed),
            }
        }
        self.current = Some((mutant, edited));
        Ok(None)
    }

    pub(crate) fn run(
        &mut self,
        harness: &Harness,
        edits: &EditContext,
        test: &Test,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        if let Some(outcome) = self.prepare(harness, edits, test, mutant, allowance)? {
            return Ok(outcome);
        }
        let (Some(backend), Some((_, edited))) = (&mut self.backend, &self.current) else {
            unreachable!("the edit was built")
        };
        let (switched_target, target) =
            (harness.context.state.join("target"), backend.builder.target());
        let commands: Option<Vec<Command>> = if edits.is_a_doctest(test) {
            let calls = edited.doctests.as_ref().and_then(|doctests| doctests.get(&test.name));
            let none = (test.name == DOCTESTS_COMPILE).then(Vec::new);
            calls.map(|calls| calls.iter().map(|call| call.command(self.job)).collect()).or(none)
        } else {
            let folders = [(harness.build_tree.root(), &*edited.root), (&switched_target, &target)];
            let to_the_edit = Move { folders, from: &edits.scripts, to: &edited.scripts };
            let command = |call: &Arc<Call>| {
                let target = edits.targets.get(&call.program)?;
                let (program, manifest) = (edited.executables.get(target)?, &target.manifest);
                Some(to_the_edit.of(call, program, manifest).command(self.job))
            };
            test.calls.iter().map(command).collect()
        };
        let Some(commands) = commands else {
            let lacking = "the edited project has no such test".to_owned();
            return Ok(refusal((Status::Unreadable, lacking)));
        };

        // Cargo's folder for tests is at the same place in this job's build.
        let scratch = harness.executables.scratch.as_ref();
        let scratch = scratch.and_then(|it| it.strip_prefix(&switched_target).ok());
        let scratch = target.join(scratch.unwrap_or("tmp".into()));
        let mut outcome = Outcome { has_fired: true, ..Outcome::of(Status::Passed) };
        for mut command in commands {
            tool::empty_folder(&scratch)?;
            let (finished, accesses) =
                backend.builder.run_test(command.args(&test.arguments), allowance)?;
            outcome.accesses.add(accesses);
            outcome.status = test.expectation.status(finished.end);
            outcome.output = String::from_utf8_lossy(&finished.output).into();
            outcome.elapsed += finished.elapsed;
            if outcome.status != Status::Passed {
                break;
            }
        }
        Ok(outcome)
    }
}

fn refusal((status, output): FailedBuild<String>) -> Outcome {
    Outcome { output, has_fired: true, ..Outcome::of(status) }
}
