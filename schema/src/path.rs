//! Paths that mean the same on every machine.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A normalised, `/`-separated path from the project's root. Only its first components may be
/// `..`, for local dependencies outside the root. Ordered by bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(Arc<str>);

#[derive(Debug, thiserror::Error)]
#[error("the path {path:?} {problem}")]
pub struct PathError {
    path: String,
    problem: &'static str,
}

impl RelPath {
    /// Drops empty and `.` components.
    pub fn new(path: &str) -> Result<Self, PathError> {
        if path.starts_with('/') {
            return Err(PathError { path: path.to_owned(), problem: "is absolute" });
        }
        let components: Vec<_> =
            path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        Self::try_from(components.join("/"))
            .map_err(|error| PathError { path: path.to_owned(), ..error })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Unlike [`RelPath::new`], demands a path that is already normal.
impl TryFrom<String> for RelPath {
    type Error = PathError;

    fn try_from(path: String) -> Result<Self, PathError> {
        let inside = path.trim_start_matches("../");
        let problem = match inside.split('/').find(|name| matches!(*name, "" | "." | "..")) {
            _ if path.starts_with('/') => "is absolute",
            _ if matches!(inside, "" | "..") => "names no file",
            _ if path.contains('\0') => "holds a NUL character",
            Some("..") => "has `..` after its start",
            Some(_) => "has an empty or `.` component",
            None => return Ok(Self(path.into())),
        };
        Err(PathError { path, problem })
    }
}

impl AsRef<str> for RelPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
