//! The copies of a project inside a sandbox: one pristine mirror, and working trees made from it.

mod checkpoint;
mod mirror;
mod products;
mod replica;
mod tree;
mod working_copy;

pub use checkpoint::Checkpoint;
pub use mirror::Mirror;
pub use tree::{Links, Overlay, Tree};
pub use working_copy::WorkingCopy;
