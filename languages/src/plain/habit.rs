//! How the commands treat one file, found by putting nonsense in its place.

use mutare_sandbox::{Conditions, End, Mirror};
use mutare_schema::{Cause, RelPath};

use super::desk::{Desk, Start};
use super::trial::Trial;
use super::{Commands, Edit};
use crate::{Allowance, LanguageError, Status};

/// A syntax error in any language. PHP looks for none before its tag.
pub(super) const NONSENSE: &str = "<?php )]} mutare broke this file on purpose {[(\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Habit {
    /// `Bare` for a file that an incremental build overlooks, such as an undeclared header.
    start: Start,
    pub(super) breakage: Breakage,
}

/// What becomes of a syntax error in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breakage {
    /// The output names it.
    Named,
    /// The output does not, but the language's parser finds it.
    Parsed,
    /// It looks like a failed test, in a run that ends like this.
    Mistaken { end: End, passed: u64 },
    /// The commands pass.
    Unnoticed,
}

/// What it takes to try an edit.
pub(super) struct Setting<'a> {
    pub(super) commands: &'a dyn Commands,
    pub(super) mirror: &'a Mirror,
    pub(super) allowance: Allowance,
}

impl Habit {
    pub(super) fn learn(
        file: &RelPath,
        desk: &mut Desk,
        setting: &Setting,
    ) -> Result<Self, LanguageError> {
        let edit = Edit { file: file.clone(), content: NONSENSE.into() };
        let mut start = Start::Built;
        let mut trial = desk.run_edit(setting.commands, setting.allowance, &edit, start)?;
        if trial.status == Status::Passed && desk.has_a_build() {
            trial = desk.run_edit(setting.commands, setting.allowance, &edit, Start::Bare)?;
            start = if trial.status == Status::Passed { Start::Built } else { Start::Bare };
        }
        let breakage = match trial.status {
            Status::Passed => Breakage::Unnoticed,
            Status::Unviable => Breakage::Named,
            _ if does_not_parse(file, desk, setting)? => Breakage::Parsed,
            Status::Failed(_) => Breakage::Mistaken { end: trial.end, passed: trial.passed },
            // Nothing is concluded from such a run, so there is nothing to guard against.
            _ => Breakage::Named,
        };
        Ok(Self { start, breakage })
    }

    pub(super) fn try_edit(
        self,
        edit: &Edit,
        desk: &mut Desk,
        setting: &Setting,
    ) -> Result<Trial, LanguageError> {
        let mut trial = desk.run_edit(setting.commands, setting.allowance, edit, self.start)?;
        let is_in_doubt =
            matches!(trial.status, Status::Failed(Cause::Failed) | Status::Unreadable)
                && (self.breakage == Breakage::Parsed || trial.output.contains("SyntaxError"));
        if is_in_doubt && does_not_parse(&edit.file, desk, setting)? {
            trial.status = Status::Unviable;
        }
        // A failure shows that the file parsed only if it differs from that of a broken file.
        if let Breakage::Mistaken { end, passed } = self.breakage
            && trial.status == Status::Failed(Cause::Failed)
            && trial.end == end
            && trial.passed <= passed
        {
            trial.status = Status::MayNotParse;
        }
        Ok(trial)
    }
}

/// A parser that is missing, or that refuses the original too, says nothing about the edit.
fn does_not_parse(
    file: &RelPath,
    desk: &mut Desk,
    Setting { commands, mirror, allowance }: &Setting,
) -> Result<bool, LanguageError> {
    let [edited, original] = [desk.root(), mirror.root()].map(|root| root.join(file.as_str()));
    let (Some(on_edit), Some(on_original)) = (commands.parser(&edited), commands.parser(&original))
    else {
        return Ok(false);
    };
    let mut end_of =
        |parser| desk.run(parser, allowance.limits(), Conditions::default()).map(|it| it.end);
    Ok(matches!(end_of(on_edit)?, End::Exited(1..)) && end_of(on_original)?.is_success())
}
