//! Why a child could not be run to its end.

use std::io::{self, ErrorKind};
use std::process::Command;

use mutare_schema::Exit;

use crate::users::LockedOut;

#[derive(Debug, thiserror::Error)]
pub enum ChildError {
    #[error("interrupted")]
    Interrupted,
    #[error("the program {program:?} was not found")]
    NotFound { program: String },
    #[error("cannot run {program:?} in {folder:?}, which is not a folder")]
    NoFolder { program: String, folder: String },
    #[error("cannot start {program:?}")]
    Start { program: String, source: io::Error },
    #[error("{program:?} printed more than {limit_mib} MiB")]
    TooMuchOutput { program: String, limit_mib: usize },
    #[error("give `--sandbox` a folder that other users can enter")]
    LockedOut(#[from] LockedOut),
    #[error("cannot supervise child processes")]
    Supervise(#[from] io::Error),
}

impl ChildError {
    pub fn is_interrupted(&self) -> bool {
        matches!(self, Self::Interrupted)
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Interrupted => Exit::Interrupted,
            Self::NotFound { .. } => Exit::Usage,
            Self::NoFolder { .. }
            | Self::Start { .. }
            | Self::TooMuchOutput { .. }
            | Self::LockedOut(_)
            | Self::Supervise(_) => Exit::Machine,
        }
    }
}

pub(super) fn start_error(command: &Command, source: io::Error) -> ChildError {
    let program = program(command);
    match command.get_current_dir() {
        Some(folder) if !folder.is_dir() => {
            ChildError::NoFolder { program, folder: folder.display().to_string() }
        }
        _ if source.kind() == ErrorKind::NotFound => ChildError::NotFound { program },
        _ => ChildError::Start { program, source },
    }
}

pub(super) fn program(command: &Command) -> String {
    command.get_program().to_string_lossy().into_owned()
}
