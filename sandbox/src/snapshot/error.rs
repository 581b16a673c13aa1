//! Why a project could not be surveyed, or is not the one expected.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Exit, RelPath};

use crate::MirrorError;

const DIFFERENCES_SHOWN: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("the project {0:?} is not a folder")]
    NoProject(Utf8PathBuf),
    #[error("the project needs {0:?}, which does not exist")]
    NoSuchOutside(Utf8PathBuf),
    #[error("the include pattern is not valid: {0}")]
    Include(globset::Error),
    #[error("the link {0:?} leads to more than {1} files outside the project; have git ignore it")]
    TooMuchBehind(Utf8PathBuf, usize),
    #[error("cannot read {path:?}")]
    Read { path: Utf8PathBuf, source: io::Error },
    #[error("this checkout differs from the manifest:{}", list(.0))]
    Mismatch(Vec<(RelPath, Difference)>),
    #[error("these files cannot be mirrored together: {0}")]
    TreeSpec(MirrorError),
}

impl SnapshotError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::NoProject(_)
            | Self::NoSuchOutside(_)
            | Self::Include(_)
            | Self::TooMuchBehind(..) => Exit::Usage,
            Self::Read { .. } => Exit::Machine,
            Self::Mismatch(_) | Self::TreeSpec(_) => Exit::Rejected,
        }
    }

    pub(super) fn reading(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }
}

/// How a file in a checkout differs from the manifest's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Difference {
    #[strum(to_string = "is missing")]
    Missing,
    #[strum(to_string = "was not measured")]
    Added,
    #[strum(to_string = "has other content")]
    Content,
    #[strum(to_string = "should not be executable")]
    Executable,
    #[strum(to_string = "should be executable")]
    NotExecutable,
    #[strum(to_string = "links to another target")]
    LinkTarget,
    #[strum(to_string = "should be a symbolic link")]
    NotALink,
    #[strum(to_string = "should be a regular file")]
    NotAFile,
}

fn list(differences: &[(RelPath, Difference)]) -> String {
    let shown = differences.iter().take(DIFFERENCES_SHOWN);
    let mut text: String =
        shown.map(|(path, how)| format!("\n  {} {how}", path.as_str().escape_debug())).collect();
    if differences.len() > DIFFERENCES_SHOWN {
        text += &format!("\n  and {} more", differences.len() - DIFFERENCES_SHOWN);
    }
    text
}
