//! From a checkout to a plan: build, probe, reuse, scout and split into shards.

mod access_warnings;
mod baseline;
mod bundling;
mod costs;
mod empty_plan;
mod error;
mod nearest;
mod planning;
mod probe;
mod quarantine;
mod reach;
mod reuse;
mod routing;
mod scouting;
mod sharding;
mod sharing;

pub use bundling::publish_bundle;
pub use costs::{CostlyItem, costly_items};
pub use error::PlanError;
pub use planning::{Planned, plan};
pub use reuse::{EarlierRun, LATEST_RUNS, PlanRecord, Variables};
pub use scouting::scout;
pub use sharding::{PastTimes, Shards, past_times, reshard};
