//! Checks a checkout against a manifest, takes shards, runs attempts and publishes partials.

mod assignment;
mod attempt;
mod batch;
mod error;
mod hearing;
mod identity;
mod killers;
mod ledger;
mod likeness;
mod measuring;
mod memory;
mod ranking;
mod scouting;
mod shift;
mod trust;

pub use assignment::Assignment;
pub use error::WorkError;
pub use identity::check_out_matching;
pub use ledger::Account;
pub use measuring::measure;
pub use scouting::scout;
pub use shift::Shift;
