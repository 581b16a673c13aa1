//! A call, a pipe's stage or a default left out.

use mutare_language::span::Span;

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::Call;

/// Functions whose result is of the same kind as their first argument.
const REFINERS: &[(&str, &[&str])] = &[
    ("Enum", &["sort", "sort_by", "reverse", "uniq", "uniq_by", "dedup", "shuffle", "slice"]),
    ("Enum", &["filter", "reject", "take", "drop", "take_while", "drop_while"]),
    ("List", &["flatten", "delete", "delete_at", "insert_at", "replace_at", "wrap"]),
    ("Map", &["put", "put_new", "delete", "merge", "update", "update!", "take", "drop"]),
    ("Keyword", &["put", "put_new", "delete", "merge", "update", "update!", "take", "drop"]),
    ("MapSet", &["put", "delete", "union", "intersection", "difference"]),
    ("String", &["trim", "trim_leading", "trim_trailing", "upcase", "downcase", "capitalize"]),
    ("String", &["reverse", "replace", "pad_leading", "pad_trailing", "slice"]),
    ("Kernel", &["abs", "min", "max"]),
];

/// Functions whose last argument, at this arity, is a default for `nil`.
const DEFAULTS: &[(&str, &str, usize)] = &[
    ("Map", "get", 3),
    ("Map", "pop", 3),
    ("Keyword", "get", 3),
    ("Keyword", "pop", 3),
    ("Enum", "at", 3),
    ("List", "first", 2),
    ("List", "last", 2),
    ("Application", "get_env", 3),
    ("System", "get_env", 2),
];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Call(call) = site else { return Vec::new() };
    if scope.context == Context::Pattern || call.written.iter().any(|it| it.binds()) {
        return Vec::new();
    }
    let (module, name) = scope.names.standard(call).unwrap_or_default();
    let refines = REFINERS.iter().any(|(owner, names)| *owner == module && names.contains(&name));
    let skipped = match (call.piped, call.written.first()) {
        (Some(left), _) => {
            let stage = Span::new(left.span().end, call.whole.span().end);
            Some(Proposal::new(if refines { "call" } else { "pipe_stage" }, stage, ""))
        }
        (None, Some(first)) if refines && first.kind() != "keywords" => {
            Some(Proposal::instead_of("call", call.whole, &first.grouped()))
        }
        _ => None,
    };
    let has_default = DEFAULTS.contains(&(module, name, call.arguments().len()));
    skipped.into_iter().chain(without_default(call).filter(|_| has_default)).collect()
}

fn without_default(call: &Call) -> Option<Proposal> {
    let (last, others) = call.written.split_last().filter(|(last, _)| last.kind() != "nil")?;
    let start = others.last().map_or(last.span().start, |before| before.span().end);
    Some(Proposal::new("default_argument", Span::new(start, last.span().end), ""))
}
