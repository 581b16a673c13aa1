//! Rust source as text, tokens and trees.

pub(super) mod attributes;
pub(super) mod branches;
mod expression_span;
mod folds;
pub(super) mod fragments;
pub(super) mod modules;
mod names;
mod old_editions;
pub(super) mod skips;
mod source;
mod span;
pub(super) mod templates;
mod tree;

pub(super) use expression_span::{span_of, starts_with_an_attribute};
pub(super) use names::{identifiers, identifiers_where, impl_name, is_among, last_name, words};
pub(super) use source::Source;
pub(super) use span::{
    Change, InsertionPoint, Span, around, braces, bytes_of, is_punct, span_of_call,
    span_with_attributes, token_span,
};
pub(super) use tree::{any_expr, else_of, tail_of};
