//! How the commands treat one file, found by putting nonsense in its place.

use camino::Utf8Path;
use mutare_language::{LanguageError, Status};
use mutare_sandbox::{Conditions, End, Mirror};
use mutare_schema::{Cause, RelPath};

use crate::Edit;
use crate::job::{Base, CommandJob};
use crate::run::CommandRun;

/// A syntax error in any language. PHP looks for none before its tag.
pub(super) const NONSENSE: &str = "<?php )]} mutare broke this file on purpose {[(\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileBehaviour {
    /// `Bare` for a file that an incremental build overlooks, such as an undeclared header.
    base: Base,
    pub(super) syntax_error: SyntaxError,
}

/// What becomes of a syntax error in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SyntaxError {
    /// The output names the error.
    Named,
    /// The output does not, but the language's parser finds it.
    Parsed,
    /// The error looks like a failed test, in a run that ends like this.
    LooksLikeFailure { end: End, passed: u64 },
    /// The commands pass.
    Unnoticed,
}

impl FileBehaviour {
    pub(super) fn learn(
        file: &RelPath,
        job: &mut CommandJob,
        mirror: &Mirror,
    ) -> Result<Self, LanguageError> {
        let edit = Edit { file: file.clone(), content: NONSENSE.into() };
        let mut base = Base::Built;
        let mut run = job.run_edit(&edit, base)?;
        if run.status == Status::Passed && job.has_a_build() {
            run = job.run_edit(&edit, Base::Bare)?;
            base = if run.status == Status::Passed { Base::Built } else { Base::Bare };
        }
        let syntax_error = match run.status {
            Status::Passed => SyntaxError::Unnoticed,
            Status::Unviable => SyntaxError::Named,
            _ if does_not_parse(file, job, mirror)? => SyntaxError::Parsed,
            Status::Failed(_) => SyntaxError::LooksLikeFailure { end: run.end, passed: run.passed },
            // The broken file gave no readable result, and such a result never kills.
            _ => SyntaxError::Named,
        };
        Ok(Self { base, syntax_error })
    }

    pub(super) fn try_edit(
        self,
        edit: &Edit,
        job: &mut CommandJob,
        mirror: &Mirror,
    ) -> Result<CommandRun, LanguageError> {
        let mut run = job.run_edit(edit, self.base)?;
        let is_in_doubt = matches!(run.status, Status::Failed(Cause::Failed) | Status::Unreadable)
            && (self.syntax_error == SyntaxError::Parsed || run.output.contains("SyntaxError"));
        if is_in_doubt && does_not_parse(&edit.file, job, mirror)? {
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
    job: &mut CommandJob,
    mirror: &Mirror,
) -> Result<bool, LanguageError> {
    let parser = |root: &Utf8Path| job.commands.parser(&root.join(file.as_str()));
    let [Some(on_edit), Some(on_original)] = [job.dir.root(), mirror.root()].map(parser) else {
        return Ok(false);
    };
    let limits = job.allowance.limits();
    let mut end_of = |parser| job.run(parser, limits, Conditions::default()).map(|it| it.end);
    Ok(matches!(end_of(on_edit)?, End::Exited(1..)) && end_of(on_original)?.is_success())
}
