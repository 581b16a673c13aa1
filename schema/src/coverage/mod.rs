//! Points, which tests can be seen to reach, and what was seen of them.

mod decision;
mod point;
mod routine;
mod sighting;
mod tally;

pub use decision::{Condition, Decision, Evaluation, Next, Witness};
pub use point::{Dimension, Place, Point};
pub use routine::{Routine, Trap};
pub use sighting::Sighting;
pub(crate) use sighting::check_sightings;
pub use tally::{Coverage, Tally};
