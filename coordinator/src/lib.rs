//! From a checkout to a plan: build, probe, scout and split into shards.

mod access_warnings;
mod baseline;
mod costs;
mod empty_plan;
mod error;
mod outside_inputs;
mod planning;
mod probe;
mod quarantine;
mod reach;
mod routing;
mod scouting;
mod sharding;
mod sharing;

pub use costs::{CostlyItem, costly_items};
pub use error::PlanError;
pub use outside_inputs::OutsideInputs;
pub use planning::{Planned, plan};
pub use scouting::scout;
pub use sharding::{PastTimes, Shards, past_times, reshard};
