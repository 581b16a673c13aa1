//! Elixir source, as tree-sitter sees it.

mod call;
mod names;
mod node;
mod source;

pub(super) use call::{Call, Section};
pub(super) use names::{Macros, Names, signature};
pub(super) use node::{Node, precedence};
pub(super) use source::Source;
