//! Why a store or an input cannot be used, and the exit code for that.

use mutare_schema::{DocumentError, Exit, RunId};

use crate::Failure;

/// Holds only text that is safe to print, and no source error that might not be.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {location}: {why}")]
    Unusable { location: String, why: String },
    #[error("cannot {action} {name}: {failure}")]
    Failed { action: &'static str, name: String, failure: Failure },
    #[error("{store} holds no run {}", run.short())]
    NoSuchRun { store: String, run: RunId },
    #[error("{name}: {why}")]
    Refused { name: String, why: DocumentError },
    #[error("{name}: {why}; delete that file and run the command again")]
    Damaged { name: String, why: String },
}

impl StoreError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Unusable { .. } | Self::NoSuchRun { .. } => Exit::Usage,
            Self::Failed { failure: Failure::PlainHttp, .. } => Exit::Usage,
            Self::Failed { .. } => Exit::Machine,
            Self::Refused { .. } | Self::Damaged { .. } => Exit::Rejected,
        }
    }

    pub(crate) fn unusable(location: impl ToString, why: impl ToString) -> Self {
        Self::Unusable { location: location.to_string(), why: why.to_string() }
    }
}
