//! A function of the standard library in place of its opposite.

use std::ops::RangeInclusive;

use super::{Context, OperatorInput, Proposal, Surroundings};

/// The module, the two names, and the arities that both have.
const PAIRS: &[(&str, &str, &str, RangeInclusive<usize>)] = &[
    ("Enum", "filter", "reject", 2..=2),
    ("Enum", "all?", "any?", 1..=2),
    ("Enum", "min", "max", 1..=3),
    ("Enum", "min_by", "max_by", 2..=4),
    ("Enum", "take", "drop", 2..=2),
    ("Enum", "take_while", "drop_while", 2..=2),
    ("Enum", "take_every", "drop_every", 2..=2),
    ("Enum", "sum", "product", 1..=1),
    ("Map", "put", "put_new", 3..=3),
    ("Map", "take", "drop", 2..=2),
    ("Map", "keys", "values", 1..=1),
    ("Map", "filter", "reject", 2..=2),
    ("Keyword", "put", "put_new", 3..=3),
    ("Keyword", "take", "drop", 2..=2),
    ("Keyword", "keys", "values", 1..=1),
    ("Keyword", "filter", "reject", 2..=2),
    ("String", "upcase", "downcase", 1..=2),
    ("String", "starts_with?", "ends_with?", 2..=2),
    ("String", "trim_leading", "trim_trailing", 1..=2),
    ("String", "pad_leading", "pad_trailing", 2..=3),
    ("String", "replace_prefix", "replace_suffix", 3..=3),
    ("String", "replace_leading", "replace_trailing", 3..=3),
    ("String", "first", "last", 1..=1),
    ("MapSet", "union", "intersection", 2..=2),
    ("MapSet", "put", "delete", 2..=2),
    ("MapSet", "filter", "reject", 2..=2),
    ("List", "first", "last", 1..=2),
    ("Date", "after?", "before?", 2..=2),
    ("Time", "after?", "before?", 2..=2),
    ("DateTime", "after?", "before?", 2..=2),
    ("NaiveDateTime", "after?", "before?", 2..=2),
    ("Kernel", "min", "max", 2..=2),
    ("Kernel", "div", "rem", 2..=2),
    ("Kernel", "floor", "ceil", 1..=1),
    ("Kernel", "round", "trunc", 1..=1),
    ("Bitwise", "band", "bor", 2..=2),
    ("Bitwise", "bsl", "bsr", 2..=2),
];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Call(call) = site else { return Vec::new() };
    let function = scope.names.standard(call).filter(|_| scope.context != Context::Pattern);
    let Some((module, name)) = function else { return Vec::new() };
    let arity = call.arguments().len();
    PAIRS
        .iter()
        .filter(|(owner, _, _, arities)| *owner == module && arities.contains(&arity))
        .flat_map(|&(_, one, other, _)| [(one, other), (other, one)])
        .filter(|&(old, _)| old == name)
        .filter(|&(_, new)| call.receiver.is_some() || scope.names.is_kernel(new))
        .map(|(_, new)| Proposal::new("paired_call", call.name.span(), new))
        .collect()
}
