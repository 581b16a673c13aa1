//! Why a mirror or a tree could not be written or read.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Exit;

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    #[error("{0:?} changed while it was being mirrored")]
    Changed(Utf8PathBuf),
    #[error("{0:?} lies outside the mirrored files")]
    Outside(Utf8PathBuf),
    #[error("{path:?} lies below {blocker:?}, which is a link or a file and not a folder")]
    Blocked { path: Utf8PathBuf, blocker: Utf8PathBuf },
    #[error("{0:?} is listed twice, or as both a file and a folder")]
    Clash(Utf8PathBuf),
    #[error("{0:?} cannot name a tree: it is not a plain folder name")]
    TreeName(String),
    #[error("cannot read {path:?}")]
    Read { path: Utf8PathBuf, source: io::Error },
    #[error("cannot write {path:?}")]
    Write { path: Utf8PathBuf, source: io::Error },
}

impl MirrorError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Outside(_) | Self::Blocked { .. } | Self::Clash(_) | Self::TreeName(_) => {
                Exit::Usage
            }
            Self::Changed(_) | Self::Read { .. } | Self::Write { .. } => Exit::Machine,
        }
    }

    pub(crate) fn reading(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }

    pub(crate) fn writing(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }
}
