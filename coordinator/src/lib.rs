//! From a folder to a manifest and a plan: find mutants, build, probe, split into shards.

mod baseline;
mod checkout;
mod error;
mod floor;
mod idle;
mod listed;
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
mod sieve;
mod unmet;

pub use checkout::{Checkout, Host, Located};
pub use error::PlanError;
pub use floor::Floor;

pub use outside_inputs::OutsideInputs;
pub use planning::{Planned, plan};
pub use progress::Progress;
pub use sharding::{PastTimes, Shards, reshard};
pub use sieve::Skips;
