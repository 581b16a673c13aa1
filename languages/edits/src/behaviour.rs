//! How the commands treat one file, found by putting nonsense in its place.

use mutare_language::{Allowance, LanguageError, Status};
use mutare_sandbox::{Conditions, End, Mirror};
use mutare_schema::{Cause, RelPath};

use super::command_job::{CommandJob, Start};
use super::run::CommandRun;
use super::{Commands, Edit};

/// A syntax error in any language. PHP looks for none before its tag.
pub(super) const NONSENSE: &str = "<?php )]} mutare broke this file on purpose {[(\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileBehaviour {
    /// `Bare` for a file that an incremental build overlooks, such as an undeclared header.
    start: Start,
    pub(super) syntax_error: SyntaxError,
}

/// What becomes of a syntax error in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SyntaxError {
    /// The output names it.
    Named,
    /// The output does not, but the language's parser finds it.
    Parsed,
    /// It looks like a failed test, in a run that ends like this.
    LooksLikeFailure { end: End, passed: u64 },
    /// The commands pass.
    Unnoticed,
}

/// What it takes to try an edit.
pub(super) struct EditContext<'a> {
    pub(super) commands: &'a dyn Commands,
    pub(super) mirror: &'a Mirror,
    pub(super) allowance: Allowance,
}

impl FileBehaviour {
    pub(super) fn learn(
        file: &RelPath,
        command_job: &mut CommandJob,
        context: &EditContext,
    ) -> Result<Self, LanguageError> {
        let edit = Edit { file: file.clone(), content: NONSENSE.into() };
        let mut start = Start::Built;
        let mut run = command_job.run_edit(context.commands, context.allowance, &edit, start)?;
        if run.status == Status::Passed && command_job.has_a_build() {
            run = command_job.run_edit(context.commands, context.allowance, &edit, Start::Bare)?;
            start = if run.status == Status::Passed { Start::Built } else { Start::Bare };
        }
        let syntax_error = match run.status {
            Status::Passed => SyntaxError::Unnoticed,
            Status::Unviable => SyntaxError::Named,
            _ if does_not_parse(file, command_job, context)? => SyntaxError::Parsed,
            Status::Failed(_) => SyntaxError::LooksLikeFailure { end: run.end, passed: run.passed },
            // Nothing is concluded from such a run, so there is nothing to guard against.
            _ => SyntaxError::Named,
        };
        Ok(Self { start, syntax_error })
    }

    pub(super) fn try_edit(
        self,
        edit: &Edit,
        command_job: &mut CommandJob,
        context: &EditContext,
    ) -> Result<CommandRun, LanguageError> {
        let mut run =
            command_job.run_edit(context.commands, context.allowance, edit, self.start)?;
        let is_in_doubt = matches!(run.status, Status::Failed(Cause::Failed) | Status::Unreadable)
            && (self.syntax_error == SyntaxError::Parsed || run.output.contains("SyntaxError"));
        if is_in_doubt && does_not_parse(&edit.file, command_job, context)? {
            run.status = Status::Unviable;
        }
        // A failure shows that the file parsed only if it differs from that of a broken file.
        if let SyntaxError::LooksLikeFailure { end, passed } = self.syntax_error
            && run.status == Status::Failed(Cause::Failed)
            && run.end == end
            && run.passed <= passed
        {
            run.status = Status::MayNotParse;
        }
        Ok(run)
    }
}

/// A parser that is missing, or that refuses the original too, says nothing about the edit.
fn does_not_parse(
    file: &RelPath,
    command_job: &mut CommandJob,
    EditContext { commands, mirror, allowance }: &EditContext,
) -> Result<bool, LanguageError> {
    let [edited, original] =
        [command_job.root(), mirror.root()].map(|root| root.join(file.as_str()));
    let (Some(on_edit), Some(on_original)) = (commands.parser(&edited), commands.parser(&original))
    else {
        return Ok(false);
    };
    let mut end_of = |parser| {
        command_job.run(parser, allowance.limits(), Conditions::default()).map(|it| it.end)
    };
    Ok(matches!(end_of(on_edit)?, End::Exited(1..)) && end_of(on_original)?.is_success())
}
