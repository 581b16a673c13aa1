//! Changes to an Ecto query that leave it one which a database can run.

use mutare_language::span::Span;

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::{Call, Node};

/// The clauses that nothing else in a query rests on.
const OPTIONAL: &str =
    "distinct having limit lock offset or_having or_where order_by preload where";
const KEYS: [(&str, &str); 5] = [
    ("asc", "desc"),
    ("asc_nulls_first", "desc_nulls_last"),
    ("asc_nulls_last", "desc_nulls_first"),
    ("join", "left_join"),
    ("left_join", "inner_join"),
];
const FUNCTIONS: [(&str, &str); 4] =
    [("ilike", "like"), ("min", "max"), ("sum", "max"), ("ago", "from_now")];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let edits = match site {
        _ if scope.context != Context::Query => return Vec::new(),
        OperatorInput::QueryClause { before, clause } => vec![left_out(before, clause)],
        OperatorInput::Term(node) if node.kind() == "pair" => vec![other_key(node)],
        OperatorInput::Term(node) if node.kind() == "string" => vec![emptied(node)],
        OperatorInput::Call(call) => vec![other_function(call), negated(call)],
        _ => return Vec::new(),
    };
    edits.into_iter().flatten().map(|(span, new)| Proposal::new("query", span, new)).collect()
}

fn left_out(before: Node, clause: Node) -> Option<(Span, String)> {
    let (key, _) = clause.pair()?;
    let span = Span::new(before.span().end, clause.span().end);
    OPTIONAL.split(' ').any(|it| it == key).then(|| (span, String::new()))
}

fn other_key(pair: Node) -> Option<(Span, String)> {
    let ((key, _), start) = (pair.pair()?, pair.span().start);
    Some((Span::new(start, start + key.len()), other(&KEYS, key)?))
}

/// Elsewhere a string is a table, a unit or SQL.
fn emptied(string: Node) -> Option<(Span, String)> {
    let is_compared = matches!(string.parent()?.binary(), Some((_, "==" | "!=", _)));
    let other = if string.text() == "\"\"" { "\"mutare\"" } else { "\"\"" };
    is_compared.then(|| (string.span(), other.to_owned()))
}

fn other_function(call: &Call) -> Option<(Span, String)> {
    let new = other(&FUNCTIONS, call.name.text()).filter(|_| call.receiver.is_none())?;
    Some((call.name.span(), new))
}

fn negated(call: &Call) -> Option<(Span, String)> {
    let is_negated = call.whole.parent()?.unary().is_some();
    let new = format!("(not {})", call.whole.text());
    (call.is_local(&["is_nil", "exists"]) && !is_negated).then(|| (call.whole.span(), new))
}

/// The first pair that has the name gives the other.
fn other(pairs: &[(&str, &str)], name: &str) -> Option<String> {
    let forward = pairs.iter().find(|it| it.0 == name).map(|it| it.1);
    forward.or_else(|| pairs.iter().find(|it| it.1 == name).map(|it| it.0)).map(str::to_owned)
}
