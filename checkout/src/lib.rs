//! From a folder to a manifest: a project's files, its scope and its mutants.

mod checkout;
mod error;
mod filter;
mod permissions;
mod scope;
mod sources;

pub use checkout::{Checkout, DetectedProject, Host, Languages, chosen_by};
pub use error::CheckoutError;
pub use filter::Skips;
