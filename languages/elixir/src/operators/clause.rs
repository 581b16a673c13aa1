//! One clause of several left out.

use mutare_language::span::Span;

use super::{OperatorInput, Proposal, Surroundings};
use crate::syntax::Node;

pub(super) fn propose(site: OperatorInput, _: &Surroundings) -> Vec<Proposal> {
    match site {
        OperatorInput::Clause(node) => {
            let span = node.span();
            let has_semicolon =
                node.kind() == "stab_clause" && node.file[span.end..].starts_with(';');
            let span = Span::new(span.start, span.end + usize::from(has_semicolon));
            vec![Proposal::new("clause", span, "")]
        }
        OperatorInput::Step(node)
            if !node.binds() && node.field("left").is_some_and(names_nothing) =>
        {
            vec![Proposal::instead_of("clause", node, "nil")]
        }
        _ => Vec::new(),
    }
}

fn names_nothing(pattern: Node) -> bool {
    !pattern.holds(&|it| it.kind() == "identifier" && !it.text().starts_with('_'))
}
