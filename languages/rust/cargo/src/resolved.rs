//! What Cargo and rustc said of the project in its sandbox.

use camino::Utf8PathBuf;

use crate::tools::Tools;
use crate::units::Units;

pub(crate) struct Resolved {
    pub(crate) tools: Tools,
    pub(crate) units: Units,
    /// The copy of the project that the units' paths lead to.
    pub(crate) root: Utf8PathBuf,
}
