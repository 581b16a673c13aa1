//! Rust source as text, tokens and trees.

pub(super) mod attributes;
pub(super) mod branches;
mod folds;
pub(super) mod modules;
mod names;
mod old_editions;
pub(super) mod skips;
mod source;
mod span;
mod tree;

pub(super) use names::{impl_name, is_among, last_name, words};
pub(super) use source::Source;
pub(super) use span::{
    Change, InsertionPoint, Span, braces, bytes_of, span_of, span_with_attributes,
};
pub(super) use tree::{any_expr, else_of, tail_of};
