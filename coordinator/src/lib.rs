//! From a folder to a manifest and a plan: find mutants, build, probe, split into shards.

mod access_warnings;
mod baseline;
mod checkout;
mod empty_plan;
mod error;
mod filter;
mod job_pool;
mod outside_inputs;
mod permissions;
mod planning;
mod probe;
mod progress;
mod quarantine;
mod reach;
mod repeats;
mod scope;
mod sharding;
mod sources;

pub use checkout::{Checkout, Host, Located};
pub use error::PlanError;
pub use job_pool::JobPool;

pub use filter::Skips;
pub use outside_inputs::OutsideInputs;
pub use planning::{Planned, plan};
pub use progress::Progress;
pub use sharding::{PastTimes, Shards, reshard};
