//! Checks a checkout against a manifest, takes shards, runs attempts and publishes partials.

mod attempt;
mod error;
mod identity;
mod killers;
mod ledger;
mod measuring;
mod memory;
mod ranking;
mod scouting;
mod shift;

pub use error::WorkError;
pub use identity::check_out_matching;
pub use ledger::Account;
pub use measuring::measure;
pub use scouting::scout;
pub use shift::{Assignment, Shift};
