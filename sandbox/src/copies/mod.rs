//! The copies of a project inside a sandbox: one pristine mirror, and working trees made from it.

mod change_log;
mod checkpoint;
mod checkpoints;
mod mirror;
mod open_log;
mod products;
mod replica;
mod tree;

pub use checkpoint::Checkpoint;
pub use checkpoints::Checkpoints;
pub use mirror::Mirror;
pub use open_log::{Opened, Reader};
pub use tree::{Links, Overlay, Tree};
