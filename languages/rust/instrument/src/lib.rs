//! Finds the mutants and the coverage points of Rust source, and writes them in behind switches.
//!
//! This crate starts no program: the search for a metamutant that compiles asks a [`Compiler`].

mod compiler;
mod macro_arguments;
mod metamutant;
mod operators;
mod parts;
pub mod paths;
mod points;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;

pub use compiler::{AT_START, CompileResult, Compiler, Goal, IN_A_BINARY, Quoted, read_marker};
pub use metamutant::{
    Blueprint, DoctestConstants, GETTER, KeptConstant, SearchResult, build_as_planned,
    evidently_unswitched, find_layout, rejections,
};
pub use operators::NAMES as OPERATORS;
pub use parts::{CompiledCrate, CrateKind, ReadFile, SourceParts};
pub use survey::{Catalog, CrateRoot, Role};
