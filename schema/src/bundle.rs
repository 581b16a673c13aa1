//! What a worker needs to run a plan's tests without building them.

use serde::{Deserialize, Serialize};

use crate::{Digest, Document, FieldError, Kind, Layout, RelPath, RunId, canonical};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    pub git: GitUse,
    pub run: RunId,
    /// The last folders of the project's path, which the built code may hold.
    pub nest: RelPath,
    /// [`Layout::digest`] of the plans that the bundle is for.
    pub layout: Digest,
    /// Sorted by path. None lies inside another.
    pub archives: Vec<Archive>,
}

/// Whether tests may look at the repository around the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitUse {
    None,
    Possible,
}

/// One file or folder of a build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Archive {
    /// From the folder of the language's state.
    pub path: RelPath,
    /// Joined, they are a compressed tar file.
    pub blobs: Vec<Digest>,
}

impl Document for Bundle {
    const KIND: Kind = Kind::Bundle;

    fn validate(&self) -> Result<(), FieldError> {
        let stays_inside = |path: &RelPath| !path.as_str().starts_with("../");
        FieldError::unless(stays_inside(&self.nest), "nest", "leaves its folder")?;
        let paths = Vec::from_iter(self.archives.iter().map(|it| it.path.as_str()));
        let sorted = paths.is_sorted_by(|one, other| one < other);
        FieldError::unless(sorted, "archives", "is out of order or repeats a path")?;
        let inside = self.archives.iter().all(|it| stays_inside(&it.path));
        FieldError::unless(inside, "archives", "holds a path that leaves its folder")?;
        // Otherwise one archive could leave a link for another to write through.
        let is_nested = |path: &&str| {
            path.match_indices('/').any(|(end, _)| paths.binary_search(&&path[..end]).is_ok())
        };
        FieldError::unless(!paths.iter().any(is_nested), "archives", "holds one inside another")
    }
}

impl Layout {
    pub fn digest(&self) -> Digest {
        canonical::hash("mutare 1 layout", self)
    }
}
