//! Whether a process that a command starts can reach mutare's control files.

use std::process::Command;

use mutare_language::{BuildContext, LanguageError, tool};
use mutare_sandbox::ProcessGroup;

use crate::control::{self, Control};
use crate::control_folder;

pub struct ContactCheck(Control);

impl ContactCheck {
    /// The program that `command` is to start.
    pub const PROGRAM: &str = "fn main() { __mutare::reach(0) }";

    /// The program finds the file as a test would: by a variable, or else by its process group.
    pub fn prepare(
        context: &BuildContext,
        group: &ProcessGroup,
        command: &mut Command,
    ) -> Result<Self, LanguageError> {
        let (folder, name) = (control_folder(context), group.group_id().to_string());
        tool::empty_folder(&folder)?;
        command.env(control::VARIABLE, &name);
        Control::create(&folder, &name, 1).map(Self)
    }

    pub fn has_made_contact(&self) -> bool {
        self.0.hits() == Some(vec![1])
    }
}
