//! Why a test could not be checked.

use mutare_language::LanguageError;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A test does not do here what it did for the planner.
    #[error("{0}")]
    Mismatch(String),
    #[error(transparent)]
    Language(#[from] LanguageError),
}
