//! From a folder to a manifest: a project's files, its scope and its mutants.

mod bundled;
mod checkout;
mod context;
mod error;
mod filter;
mod permissions;
mod scope;
mod sources;

pub use bundled::BundledCheckout;
pub use checkout::{Checkout, DetectedProject, Languages, chosen_by};
pub use context::{BuildUse, CONFINEMENT, Host};
pub use error::CheckoutError;
pub use filter::Skips;
