//! The source with every mutant built in behind a switch.

mod blame;
mod blueprint;
mod recovery;
mod render;
mod search;
mod splice;

pub(super) use blueprint::{Blueprint, Wiring};
pub(super) use render::MARKER_LINT;
#[cfg(test)]
pub(super) use render::file as render_file;
pub(super) use search::{build_as_planned, find_layout};
