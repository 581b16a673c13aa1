//! Why a store or an input cannot be used, and the exit code for that.

use std::error::Error;
use std::io;

use mutare_schema::{DocumentError, Exit, RunId};

use crate::Failure;

/// Holds only text that is safe to print, and no source error that might not be.
#[derive(Clone, Debug, thiserror::Error)]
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
    #[error("the bundle's blob {name} {problem} `mutare plan --bundle` again")]
    BadBlob { name: String, problem: &'static str },
}

impl StoreError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Unusable { .. } | Self::NoSuchRun { .. } => Exit::Usage,
            Self::Failed { failure: Failure::PlainHttp, .. } => Exit::Usage,
            Self::Failed { .. } => Exit::Machine,
            Self::Refused { .. } | Self::Damaged { .. } | Self::BadBlob { .. } => Exit::Rejected,
        }
    }

    /// The one that a blob's reader or writer has given, however often it was wrapped since.
    pub fn within(error: &(dyn Error + 'static)) -> Option<Self> {
        let inner = match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            Some(wrapped) => Some(wrapped as _),
            None => error.source(),
        };
        error.downcast_ref().cloned().or_else(|| Self::within(inner?))
    }

    pub(crate) fn unusable(location: impl ToString, why: impl ToString) -> Self {
        Self::Unusable { location: location.to_string(), why: why.to_string() }
    }
}
