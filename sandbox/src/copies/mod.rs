//! The copies of a project inside a sandbox: one pristine mirror, and working trees made from it.

mod checkpoint;
mod disk;
mod error;
mod mirror;
mod products;
mod replica;
mod spec;
mod tree;
mod watch;
mod working_copy;

pub use checkpoint::Checkpoint;
pub use disk::empty_folder;
pub(crate) use disk::{digest_of, remove};
pub use error::MirrorError;
pub use mirror::Mirror;
pub(crate) use spec::TreeSpec;
pub use tree::{Links, Overlay, Tree};
pub use working_copy::Checkpoints;
