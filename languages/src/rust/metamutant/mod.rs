//! The source with every mutant built in behind a switch.

mod blame;
mod blueprint;
mod recovery;
mod render;
mod search;
mod splice;

pub(super) use blueprint::{Blueprint, Wiring};
pub(super) use render::MARKER_LINT;
pub(super) use search::{build_as_planned, find_layout};
