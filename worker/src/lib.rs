//! Checks a checkout against a manifest, takes shards, runs attempts and publishes partials.

mod assignment;
mod attempt;
mod audit;
mod batch;
mod error;
mod identity;
mod killer_cache;
mod killer_file;
mod publisher;
mod run_search;
mod worker;

pub use assignment::Assignment;
pub use audit::measure;
pub use error::WorkError;
pub use identity::check_out_matching;
pub use publisher::WorkSummary;
pub use run_search::RunSearch;
pub use worker::Worker;
