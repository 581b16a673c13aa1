//! Why a worker stops, and with which exit code.

use mutare_checkout::CheckoutError;
use mutare_language::LanguageError;
use mutare_schema::{Exit, FieldError};
use mutare_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum WorkError {
    #[error("this machine does not match the run:\n  {}", .0.join("\n  "))]
    Mismatch(Vec<String>),
    #[error("the plan does not fit its manifest")]
    BadPlan(#[from] FieldError),
    #[error("{0} holds no bundle for this plan; make one with `mutare plan --bundle`")]
    NoBundle(String),
    #[error(
        "cannot publish; {kept} verdicts are kept in {outbox}, and the next run publishes them"
    )]
    Unpublished { kept: usize, outbox: String, source: StoreError },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Checkout(#[from] CheckoutError),
    #[error(transparent)]
    Language(#[from] LanguageError),
}

impl WorkError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Mismatch(_) | Self::BadPlan(_) => Exit::Rejected,
            Self::NoBundle(_) => Exit::Usage,
            Self::Unpublished { source: error, .. } | Self::Store(error) => error.exit(),
            Self::Checkout(error) => error.exit(),
            Self::Language(error) => error.exit(),
        }
    }
}
