//! Integer, float, boolean, character and string literals.

use proc_macro2::Literal;
use syn::{Expr, Lit, LitInt};

use super::precedence::symbol;
use super::values::SOME_TEXT;
use super::{Family, Node, NodeContext, Proposal};
use crate::syntax::{Span, span_of, token_span};

pub(super) const FAMILY: Family =
    Family { names: &["boolean", "char", "float", "integer", "string"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(Expr::Lit(literal)) = node else { return Vec::new() };
    let span = token_span(&literal.lit);
    let (operator, replacements) = match &literal.lit {
        Lit::Int(int) => ("integer", integers(int, span, place)),
        Lit::Float(float) => ("float", floats(float.base10_parse().ok(), float.suffix())),
        Lit::Bool(flag) => ("boolean", vec![(!flag.value).to_string()]),
        Lit::Char(letter) => {
            let next = char::from_u32(u32::from(letter.value()) + 1).unwrap_or('a');
            ("char", vec![Literal::character(next).to_string()])
        }
        Lit::Byte(byte) => {
            ("char", vec![Literal::byte_character(byte.value().wrapping_add(1)).to_string()])
        }
        Lit::Str(text) if text.value().is_empty() => ("string", vec![SOME_TEXT.into()]),
        Lit::Str(_) => ("string", vec!["\"\"".into()]),
        Lit::ByteStr(bytes) => ("string", byte_strings(bytes.value())),
        _ => return Vec::new(),
    };
    replacements.into_iter().map(|text| Proposal::new(operator, span, text)).collect()
}

/// A neighbour and zero, short of what the compiler's lints reject.
fn integers(int: &LitInt, span: Span, place: &NodeContext) -> Vec<String> {
    let Ok(value) = int.base10_parse::<u128>() else { return Vec::new() };
    let parent_symbol = match place.parent {
        Some(Expr::Binary(parent)) if span_of(&parent.right) == span => symbol(parent, place),
        _ => "",
    };
    let is_negated = matches!(place.parent, Some(Expr::Unary(_)));
    let is_a_shift = parent_symbol.starts_with("<<") || parent_symbol.starts_with(">>");
    let is_a_limit = [8_u32, 16, 32, 64, 128].into_iter().any(|bits| {
        let largest = u128::MAX >> (128 - bits);
        value == largest
            || value == largest >> 1
            || is_negated && value == (largest >> 1) + 1
            || is_a_shift && value == u128::from(bits - 1)
    });
    let neighbour = if is_a_limit { value - 1 } else { value + 1 };
    let zero = (value != 0 && !parent_symbol.starts_with(['/', '%'])).then_some(0);

    let suffix = int.suffix();
    let write = |value: u128| match span.text(place.text).get(..2) {
        Some("0x") => format!("{value:#x}{suffix}"),
        Some("0o") => format!("{value:#o}{suffix}"),
        Some("0b") => format!("{value:#b}{suffix}"),
        _ => format!("{value}{suffix}"),
    };
    std::iter::once(neighbour).chain(zero).map(write).collect()
}

fn floats(value: Option<f64>, suffix: &str) -> Vec<String> {
    let others = value.into_iter().flat_map(|value| {
        [value + 1.0, 0.0].into_iter().filter(move |other| *other != value && other.is_finite())
    });
    others.map(|other| format!("{other:?}{suffix}")).collect()
}

/// A byte string's length is part of its type, so only the first byte changes.
fn byte_strings(mut bytes: Vec<u8>) -> Vec<String> {
    let Some(first) = bytes.first_mut() else { return Vec::new() };
    *first = first.wrapping_add(1);
    vec![Literal::byte_string(&bytes).to_string()]
}
