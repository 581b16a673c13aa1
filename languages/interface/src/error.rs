//! Why a project cannot be read, built or tested, and with which exit code.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{ChildError, MirrorError};
use mutare_schema::{Exit, RelPath};

#[derive(Debug, thiserror::Error)]
pub enum LanguageError {
    #[error("cannot read the project:\n{0}")]
    BadProject(String),
    #[error("after `--`, {0}")]
    BadTestArguments(String),
    #[error("{file}:{line}:{column} does not parse: {cause}")]
    Syntax { file: RelPath, line: u32, column: u32, cause: String },
    #[error("the unmutated project does not build:\n{0}")]
    Broken(String),
    #[error("the unmutated project's tests fail:\n{0}")]
    Red(String),
    #[error("{0}")]
    BadSettings(String),
    #[error("{command} cannot be run:\n{output}")]
    CannotRun { command: &'static str, output: String },
    #[error(
        "the unmutated test command does not show that tests ran and passed:\n{output}\nhint: {advice}"
    )]
    NoResult { output: String, advice: String },
    #[error(
        "the tests pass whichever of the files is broken, so every mutant would survive\n\
         hint: they must load the copy in the folder where they run; an installed package, an \
         editable install or an absolute path in PYTHONPATH leads elsewhere, and a command such as \
         `PYTHONPATH=src pytest` mends that"
    )]
    Unnoticed,
    #[error("the metamutant that the plan describes does not build here:\n{0}")]
    PlanDoesNotBuild(String),
    #[error("this checkout has no test named `{0}`, which the plan has")]
    UnknownTest(String),
    /// A test does not do here what it did for the planner.
    #[error("this machine does not match the run:\n  {0}")]
    TestDiffers(String),
    #[error("the bundle cannot be used here: {0}")]
    BadBundle(String),
    /// A failure may be the switch's, so that only the plain edit can tell.
    #[error("only a build of the mutant can tell, and a bundle has no compiler")]
    NeedsCompiler,
    #[error("{tool} failed:\n{output}")]
    Tool { tool: String, output: String },
    #[error(
        "the unedited project no longer builds, so a failed build says nothing of an edit:\n{0}"
    )]
    StoppedBuilding(String),
    #[error("the build ran out of {0}")]
    Overrun(&'static str),
    #[error("cannot use {path}")]
    Io { path: Utf8PathBuf, source: io::Error },
    #[error(transparent)]
    Child(#[from] ChildError),
    #[error(transparent)]
    Mirror(#[from] MirrorError),
}

impl LanguageError {
    pub fn io(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::BadProject(_) | Self::BadTestArguments(_) | Self::CannotRun { .. } => Exit::Usage,
            Self::BadSettings(_) => Exit::Usage,
            Self::NoResult { .. } | Self::Unnoticed => Exit::Baseline,
            Self::Syntax { .. } | Self::Broken(_) | Self::Red(_) => Exit::Baseline,
            Self::PlanDoesNotBuild(_)
            | Self::UnknownTest(_)
            | Self::TestDiffers(_)
            | Self::BadBundle(_) => Exit::Rejected,
            Self::Tool { .. } | Self::StoppedBuilding(_) | Self::Overrun(_) | Self::Io { .. } => {
                Exit::Machine
            }
            Self::NeedsCompiler => Exit::Incomplete,
            Self::Child(error) => error.exit(),
            Self::Mirror(error) => error.exit(),
        }
    }
}
