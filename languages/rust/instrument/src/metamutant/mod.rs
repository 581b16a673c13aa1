//! The source with every mutant built in behind a switch.

mod blame;
mod blueprint;
mod marks;
mod recovery;
pub mod rejections;
mod render;
mod search;
mod splice;
mod stand_in;
mod thaw;
mod unmarking;
mod watches;

pub use blueprint::Blueprint;
#[cfg(test)]
pub(super) use render::files as render_files;
pub use search::{Found, build_as_planned, find_layout};
pub use thaw::Needs;
