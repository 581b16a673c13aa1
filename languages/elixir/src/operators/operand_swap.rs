//! The operands of an operation whose order matters, the other way round.

use mutare_language::span::Span;

use super::{Context, OperatorInput, Proposal, Surroundings};

const OPERATORS: [&str; 8] = ["-", "/", "**", "++", "--", "<>", "<<<", ">>>"];
const FUNCTIONS: [(&str, &str); 6] = [
    ("Kernel", "div"),
    ("Kernel", "rem"),
    ("Map", "merge"),
    ("Keyword", "merge"),
    ("MapSet", "difference"),
    ("MapSet", "subset?"),
];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let is_operator = |it| OPERATORS.contains(&it) && scope.names.is_kernel(it);
    let is_function = |it| scope.names.standard(it).is_some_and(|it| FUNCTIONS.contains(&it));
    let operands = match site {
        _ if scope.context == Context::Pattern => None,
        OperatorInput::Term(node) => {
            node.binary().filter(|it| is_operator(it.1)).map(|it| [it.0, it.2])
        }
        OperatorInput::Call(call) if is_function(call) => call.arguments().try_into().ok(),
        _ => None,
    };
    let Some([left, right]) = operands else { return Vec::new() };
    if right.kind() == "keywords" || left.text() == right.text() {
        return Vec::new();
    }
    let between = Span::new(left.span().end, right.span().start).text(left.file);
    let text = format!("{}{between}{}", right.grouped(), left.grouped());
    vec![Proposal::new("operand_swap", left.span().join(right.span()), text)]
}
