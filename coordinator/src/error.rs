//! Why there is no plan, and with which exit code.

use mutare_language::LanguageError;
use mutare_schema::Exit;
use mutare_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("the project has no tests, so nothing could notice a mutant")]
    NoTests,
    #[error("`{test}` fails with no mutant on ({how}):\n{output}")]
    RedBaseline { test: String, how: String, output: String },
    #[error("switching a mutant on had no effect on `{0}`, which reaches it")]
    SwitchIsDead(String),
    #[error(
        "{place} holds the value of {name}, and the bundle would publish it; unset the variable for the planner, or plan without --bundle"
    )]
    SecretInBundle { name: String, place: String },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Language(#[from] LanguageError),
}

impl PlanError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::NoTests | Self::RedBaseline { .. } => Exit::Baseline,
            Self::SwitchIsDead(_) => Exit::Machine,
            Self::SecretInBundle { .. } => Exit::Usage,
            Self::Store(error) => error.exit(),
            Self::Language(error) => error.exit(),
        }
    }
}
