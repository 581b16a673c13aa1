//! The source with every mutant built in behind a switch.

mod blueprint;
mod diagnose;
pub mod rejections;
mod render;
mod search;

pub use blueprint::Blueprint;
#[cfg(test)]
pub(super) use render::files as render_files;
pub use search::thaw::Needs;
pub use search::{Found, build_as_planned, find_layout};
