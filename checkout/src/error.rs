//! Why a project could not be found, surveyed or checked out.

use camino::Utf8PathBuf;
use mutare_language::{LanguageError, SkipError};
use mutare_sandbox::{MirrorError, SandboxError, SnapshotError};
use mutare_schema::{Exit, GlobError, MAX_MUTANTS, RelPath};

#[derive(Debug, thiserror::Error)]
pub enum CheckoutError {
    #[error(
        "{0} is a file, where a project's folder is expected; choose files with `--file`, and quote a glob"
    )]
    NotAFolder(Utf8PathBuf),
    #[error("cannot open the folder {dir}")]
    NoFolder { dir: Utf8PathBuf, source: std::io::Error },
    #[error(
        "no {markers} in {dir} or any folder above it; for another language, give --test-command"
    )]
    NoProject { dir: Utf8PathBuf, markers: String },
    #[error(transparent)]
    BadGlob(#[from] GlobError),
    #[error("`{glob}`, under `{key}` in the settings, matches no file of the project")]
    SettingMatchesNothing { key: String, glob: String },
    #[error("the settings name the operator `{name}`, and this language has only {known}")]
    UnknownOperator { name: String, known: String },
    #[error("{file}:{line}")]
    BadSkip { file: RelPath, line: u32, source: SkipError },
    #[error(
        "the filter `{0}` matches no source file that can be mutated, in the chosen packages and from the project's root"
    )]
    FilterMatchesNothing(String),
    #[error("the project has no source file to mutate, or the filters leave none")]
    NothingInScope,
    #[error("the project has {0} mutants, and one run holds at most {MAX_MUTANTS}")]
    TooManyMutants(usize),
    #[error(transparent)]
    Language(#[from] LanguageError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Mirror(#[from] MirrorError),
}

impl CheckoutError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::NotAFolder(_)
            | Self::NoFolder { .. }
            | Self::NoProject { .. }
            | Self::BadGlob(_)
            | Self::SettingMatchesNothing { .. }
            | Self::UnknownOperator { .. }
            | Self::BadSkip { .. }
            | Self::FilterMatchesNothing(_)
            | Self::NothingInScope
            | Self::TooManyMutants(_) => Exit::Usage,
            Self::Language(error) => error.exit(),
            Self::Snapshot(error) => error.exit(),
            Self::Sandbox(error) => error.exit(),
            Self::Mirror(error) => error.exit(),
        }
    }
}
