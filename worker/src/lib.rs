//! Checks a checkout against a manifest, takes shards, runs attempts and publishes partials.

mod assignment;
mod attempt;
mod audit;
mod batch;
mod claims;
mod error;
mod identity;
mod killer_cache;
mod killer_file;
mod publisher;
mod run_search;
mod test_source;
mod worker;

pub use assignment::Assignment;
pub use attempt::Left;
pub use audit::measure;
pub use batch::{LOOK_EVERY, PUBLISH_EVERY};
pub use claims::CLAIM_WINDOW;
pub use error::WorkError;
pub use identity::{check_for_a_bundle, check_out_matching};
pub use publisher::WorkSummary;
pub use run_search::RunSearch;
pub use test_source::{BundleSource, TestSource};
pub use worker::Worker;
