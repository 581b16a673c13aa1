//! Documents in a folder or in object storage, behind a blocking interface.
//!
//! A name follows from its content and is never overwritten, so writers need no coordination.

mod backend;
mod cloud;
mod download;
mod error;
mod failure;
mod history;
mod input;
mod layout;
mod location;
mod outbox;
mod redact;
mod retry;
mod store;

pub use error::StoreError;
pub use failure::Failure;
pub use input::{read_file, read_input};
pub use layout::FOLDERS;
pub use redact::{secret_in, without_credentials, without_variables};
pub use store::{Seen, Store};
