//! Numbers, booleans, strings, atoms, and regular expressions.

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::Node;

const OPPOSITES: [(&str, &str); 4] =
    [(":ok", ":error"), (":gt", ":lt"), (":asc", ":desc"), (":cont", ":halt")];
pub(crate) const OTHER_ATOM: &str = ":mutare";

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    let one = |text: &str| vec![text.to_owned()];
    let (family, others) = match (node.kind(), node.text()) {
        ("integer", _) => ("integer", neighbours(node)),
        ("float", text) if text.trim_matches(['0', '.', '_']).is_empty() => ("float", one("1.0")),
        ("float", _) => ("float", one("0.0")),
        ("boolean", "true") => ("boolean", one("false")),
        ("boolean", _) => ("boolean", one("true")),
        ("string", "\"\"") => ("string", one("\"mutare\"")),
        ("string", _) if !node.binds() => ("string", one("\"\"")),
        ("atom", text) if node.parent().is_none_or(|it| it.kind() != "dot") => {
            let mut pairs = OPPOSITES.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
            let opposite = pairs.find(|(old, _)| *old == text);
            ("atom", one(opposite.map_or(OTHER_ATOM, |(_, new)| new)))
        }
        ("sigil", text) if text.starts_with("~r") && scope.context == Context::Expression => {
            // The first matches everywhere, and the second nowhere.
            ("regex", vec!["~r//".to_owned(), "~r/(?!)/".to_owned()])
        }
        _ => return Vec::new(),
    };
    others.into_iter().map(|other| Proposal::new(family, node.span(), other)).collect()
}

fn neighbours(node: Node) -> Vec<String> {
    let digits = node.text().replace('_', "");
    let value = match digits.split_at_checked(2) {
        Some(("0x", rest)) => u128::from_str_radix(rest, 16),
        Some(("0o", rest)) => u128::from_str_radix(rest, 8),
        Some(("0b", rest)) => u128::from_str_radix(rest, 2),
        _ => digits.parse(),
    };
    let Ok(value) = value else { return vec!["0".to_owned()] };
    // A range with a step of 0 does not compile.
    let outer =
        node.parent().and_then(|it| if it.unary().is_some() { it.parent() } else { Some(it) });
    let is_step = matches!(outer.and_then(Node::binary), Some((_, "//", _)));
    let below = value.checked_sub(1).filter(|&below| below > 0 || !is_step);
    [value.checked_add(1), below].into_iter().flatten().map(|it| it.to_string()).collect()
}
