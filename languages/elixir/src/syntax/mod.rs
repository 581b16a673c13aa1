//! Elixir source, as tree-sitter sees it.

mod call;
mod names;
mod node;
mod source;
mod template;

pub(super) use call::{Call, Section};
pub(super) use names::{Macros, Names, signature};
pub(super) use node::{Node, precedence};
pub(super) use source::{Fragment, Source, Trees};
pub(super) use template::Role;

/// The code as a string literal, which takes up one line.
pub(super) fn quoted(code: &str) -> String {
    let escapes = [('\\', "\\\\"), ('"', "\\\""), ('#', "\\#"), ('\n', "\\n"), ('\r', "\\r")];
    let escaped = escapes.iter().fold(code.to_owned(), |code, (from, to)| code.replace(*from, to));
    format!("\"{escaped}\"")
}
