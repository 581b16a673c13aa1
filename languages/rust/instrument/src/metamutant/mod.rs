//! The source with every mutant built in behind a switch.
//!
//! A `blueprint` says what a build holds, `render` writes it, `diagnose` reads the compiler's
//! errors, and `search` picks the next blueprint. Each uses only the ones before it.

mod blueprint;
mod constant_graph;
mod diagnose;
mod item_markers;
mod readers;
pub mod rejections;
mod render;
mod search;
mod thawed;
mod versions;

pub use blueprint::Blueprint;
pub use render::GETTER;
#[cfg(test)]
pub(super) use render::files as render_files;
pub use search::{
    DoctestConstants, KeptConstant, SearchResult, build_as_planned, evidently_unswitched,
    find_layout,
};
