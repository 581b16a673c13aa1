//! Elixir source, as tree-sitter sees it.

mod call;
mod node;
mod source;

pub(super) use call::{Call, Section};
pub(super) use node::{Node, precedence};
pub(super) use source::Source;
