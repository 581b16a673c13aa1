//! Documents in a folder or in object storage, behind a blocking interface.
//!
//! A name follows from its content and is never overwritten, so writers need no coordination.

mod backend;
mod blobs;
mod cloud;
mod credentials;
mod download;
mod error;
mod failure;
mod folder;
mod history;
mod input;
mod layout;
mod location;
mod outbox;
mod receipts;
mod redact;
mod retry;
mod store;

pub use blobs::{BlobReader, BlobWriter};
pub use error::StoreError;
pub use failure::Failure;
pub use input::{read_file, read_input};
pub use layout::folders;
pub use receipts::{Receipt, SplitSurvey};
pub use redact::{secret_in, secret_variables, without_credentials, without_variables};
pub use store::{Seen, Store};
