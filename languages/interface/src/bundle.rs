//! A build that is made on one machine and run on others.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Layout, Manifest};

use crate::{Build, BuildContext, LanguageError, Sources};

pub struct Bundles {
    pub open: fn(&Unpacked) -> Result<Build, LanguageError>,
    /// The program that plain edits need, if a bundle's tests can run without it.
    pub compiler: Option<&'static str>,
}

/// What a bundle is to hold of a build.
pub struct Packed {
    /// Files and folders below [`BuildContext::state`]. Each becomes an archive of its own, so what
    /// seldom changes should stand apart.
    pub paths: Vec<Utf8PathBuf>,
    /// The values of the variables that the compiler has read.
    pub compiled_in: String,
}

/// A sandbox whose state holds the [`Packed`] paths again.
pub struct Unpacked<'a> {
    pub context: &'a BuildContext,
    pub manifest: &'a Manifest,
    pub layout: &'a Layout,
    /// The root of the user's own copy.
    pub root: &'a Utf8Path,
    pub sources: &'a dyn Sources,
}
