//! What Cargo and rustc said of the project in its sandbox.

use crate::tools::Tools;
use crate::units::Units;

pub(crate) struct Resolved {
    pub(crate) tools: Tools,
    pub(crate) units: Units,
}
