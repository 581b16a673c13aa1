//! The source with every mutant built in behind a switch.

mod blame;
mod blueprint;
mod marks;
mod recovery;
pub(super) mod rejections;
mod render;
mod search;
mod splice;
mod stand_in;
mod thaw;
mod unmarking;
mod watches;

#[cfg(test)]
pub(super) use blueprint::Blueprint;
pub(super) use blueprint::Wiring;

#[cfg(test)]
pub(super) use render::files as render_files;
pub(super) use search::{Found, build_as_planned, find_layout};
pub(super) use thaw::Needs;
pub(super) use watches::Separations;
