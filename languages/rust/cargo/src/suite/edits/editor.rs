//! One job's way of running a test against a plain edit.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::Arc;

use camino::Utf8Path;
use mutare_language::{Allowance, LanguageError, Outcome, Status};
use mutare_schema::Ordinal;

use super::super::recording::{Call, is_empty};
use super::super::runner::status_of;
use super::super::{CargoSuite, Test};
use super::DOCTESTS_COMPILE;
use super::edit_builder::{EditBuilder, Edited, Refusal};
use crate::tool::empty_folder;

pub(crate) struct Editor<'a> {
    suite: &'a CargoSuite,
    job: usize,
    /// Most jobs never need one.
    edit_builder: Option<EditBuilder>,
    /// The edit that the edit builder holds.
    current: Option<(Ordinal, Edited)>,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(suite: &'a CargoSuite, job: usize) -> Self {
        Self { suite, job, edit_builder: None, current: None }
    }

    pub(in crate::suite) fn run(
        &mut self,
        test: &Test,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let mut outcome = Outcome { reached: Some(vec![mutant]), ..Outcome::of(Status::Passed) };
        if let Err((status, said)) = self.try_run(test, mutant, allowance, &mut outcome)? {
            (outcome.status, outcome.output) = (status, said.into_bytes());
            self.current = None;
        }
        Ok(outcome)
    }

    fn try_run(
        &mut self,
        test: &Test,
        mutant: Ordinal,
        allowance: Allowance,
        outcome: &mut Outcome,
    ) -> Result<Result<(), Refusal>, LanguageError> {
        let (suite, switched_target) = (self.suite, self.suite.context.state.join("target"));
        let edit_builder = match &mut self.edit_builder {
            Some(edit_builder) => edit_builder,
            none => none.insert(EditBuilder::open(&suite.edits, &switched_target, self.job)?),
        };
        let edited = match self.current.take().filter(|(current, _)| *current == mutant) {
            Some((_, edited)) => edited,
            None => match edit_builder.build(&suite.edits.mutants[mutant.index()], allowance)? {
                Ok(edited) => edited,
                Err(refusal) => return Ok(Err(refusal)),
            },
        };
        let (_, edited) = self.current.insert((mutant, edited));

        let target = edit_builder.builder.target();
        let commands: Option<Vec<Command>> = if suite.needs_the_doctests(test) {
            if edited.doctests.is_none() {
                match edit_builder.compile_doctests(&edited.root, suite.doctest_count())? {
                    Ok(doctests) => edited.doctests = Some(doctests),
                    Err(refusal) => return Ok(Err(refusal)),
                }
            }
            let calls = edited.doctests.as_ref().and_then(|doctests| doctests.get(&test.name));
            let none = (test.name == DOCTESTS_COMPILE).then(Vec::new);
            calls.map(|calls| calls.iter().map(|call| call.command()).collect()).or(none)
        } else {
            let moves = [(suite.build_tree.root(), &*edited.root), (&switched_target, &target)];
            let program =
                |call: &Call| edited.executables.get(suite.edits.targets.get(&call.program)?);
            let command = |call: &Arc<Call>| Some(moved(call, program(call)?, &moves).command());
            test.calls.iter().map(command).collect()
        };
        let Some(commands) = commands else {
            return Ok(Err((Status::Unreadable, "the edited project has no such test".to_owned())));
        };

        // With a `build.target`, Cargo's folder for tests is one level further down.
        let of_cargo = suite.scratch.as_ref().and_then(|it| it.strip_prefix(&switched_target).ok());
        let of_cargo = target.join(of_cargo.unwrap_or("tmp".into()));
        let scratch = [edit_builder.builder.context.state.join("tmp"), of_cargo];
        for mut command in commands {
            for folder in scratch.iter().filter(|folder| !is_empty(folder)) {
                empty_folder(folder)?;
            }
            command.args(&test.arguments).env("TMPDIR", &scratch[0]);
            let finished = edit_builder.builder.run_in_tree(&mut command, allowance)?;
            (outcome.status, outcome.output) =
                (status_of(finished.end, test.expectation), finished.output);
            outcome.elapsed += finished.elapsed;
            if outcome.status != Status::Passed {
                break;
            }
        }
        Ok(Ok(()))
    }
}

/// The call that Cargo would make of `program`, in another copy with another target folder.
fn moved(call: &Call, program: &Utf8Path, moves: &[(&Utf8Path, &Utf8Path)]) -> Call {
    let to_there = |value: &OsStr| -> OsString {
        let replace = |text: String, (from, to): &(&Utf8Path, &Utf8Path)| {
            text.replace(from.as_str(), to.as_str())
        };
        value
            .to_str()
            .map_or_else(|| value.into(), |text| moves.iter().fold(text.into(), replace).into())
    };
    Call {
        program: program.into(),
        folder: to_there(call.folder.as_os_str()).into(),
        variables: call
            .variables
            .iter()
            .map(|(name, value)| (name.clone(), to_there(value)))
            .collect(),
    }
}
