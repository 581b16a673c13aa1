//! The source with its mutants behind switches, and the search for one that compiles.

mod blame;
mod builder;
mod compiler;
mod macros;
mod marks;
mod recovery;
mod render;
#[cfg(test)]
mod tests;
mod trials;
mod unmarking;

pub(super) use builder::{Builder, Built};
pub(super) use recovery::{find_layout, switchable, unswitched};
