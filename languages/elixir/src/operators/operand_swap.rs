//! The operands of an operation whose order matters, the other way round.

use mutare_language::span::Span;

use super::{Context, Family, Proposal, Scope, Site};

pub(super) const FAMILY: Family = Family { names: &["operand_swap"], propose };

const OPERATORS: [&str; 8] = ["-", "/", "**", "++", "--", "<>", "<<<", ">>>"];
const FUNCTIONS: [(&str, &str); 6] = [
    ("Kernel", "div"),
    ("Kernel", "rem"),
    ("Map", "merge"),
    ("Keyword", "merge"),
    ("MapSet", "difference"),
    ("MapSet", "subset?"),
];

fn propose(site: Site, scope: &Scope) -> Vec<Proposal> {
    let swapped = match site {
        _ if scope.context == Context::Pattern => None,
        Site::Term(node) => node
            .binary()
            .filter(|(_, operator, _)| OPERATORS.contains(operator))
            .filter(|(_, operator, _)| scope.names.is_kernel(operator))
            .map(|(left, _, right)| (left, right)),
        Site::Call(call) => match (scope.names.standard(call), &call.arguments()[..]) {
            (Some(function), &[left, right]) if FUNCTIONS.contains(&function) => {
                Some((left, right))
            }
            _ => None,
        },
        _ => None,
    };
    let swapped = swapped.filter(|(_, right)| right.kind() != "keywords");
    let Some((left, right)) = swapped else { return Vec::new() };
    let between = Span::new(left.span().end, right.span().start).text(left.file);
    let text = format!("{}{between}{}", right.grouped(), left.grouped());
    let differ = left.text() != right.text();
    let span = left.span().join(right.span());
    differ.then(|| Proposal::new("operand_swap", span, text)).into_iter().collect()
}
