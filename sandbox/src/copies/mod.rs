//! The copies of a project inside a sandbox: one pristine mirror, and working trees made from it.

mod checkpoint;
mod disk;
mod error;
mod layout;
mod mirror;
mod products;
mod replica;
mod tree;
mod watch;
mod workbench;

pub use checkpoint::Checkpoint;
pub use disk::empty_folder;
pub(crate) use disk::{digest_of, remove};
pub use error::MirrorError;
pub(crate) use layout::Layout;
pub use mirror::Mirror;
pub use tree::{Links, Overlay, Tree};
pub use workbench::Workbench;
