use std::io;

use mutare_schema::Exit;

/// A child could not be run to its end.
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
            | Self::Supervise(_) => Exit::Machine,
        }
    }
}
