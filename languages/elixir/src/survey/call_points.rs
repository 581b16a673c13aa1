//! Calls and traps. A call that nothing can keep from being made shares the cell of its statement.

use mutare_language::points::{Cell, SimplePoint, TrapCells};
use mutare_language::span::Span;

use super::Shape;
use super::code::NOT_CODE;
use super::point_finder::PointFinder;
use crate::syntax::{Call, Names, Node};

impl PointFinder {
    /// Notes that `cell` is hit exactly when `node` starts, and so when its first operands do.
    pub(super) fn starts(&mut self, node: Node, cell: Cell) {
        self.started.insert(node.span(), cell);
        let operands = match (node.binary(), Call::of(node)) {
            (_, Some(call)) if call.is_local(&["if", "unless", "case"]) => {
                call.operands().into_iter().take(1).collect()
            }
            // It may prove to be a macro, which need not evaluate its arguments.
            (_, Some(_)) => Vec::new(),
            (Some((_, "=", value)), _) => vec![value],
            (Some((left, ..)), None) => vec![left],
            _ if matches!(node.kind(), "list" | "tuple") => node.children(),
            _ => Vec::new(),
        };
        for operand in operands {
            self.starts(operand, cell);
            if may_stop(operand) {
                break;
            }
        }
    }

    /// Takes what is not known to be a macro. It is made once its last operand has its value.
    pub(super) fn call(&mut self, call: &Call, names: &Names) {
        let Some(clause) = self.clause else { return };
        let whole = call.whole.span();
        let is_a_trap =
            matches!(names.standard(call), Some(("Kernel", "raise" | "reraise" | "throw")));
        let is_a_field = call.receiver.is_some_and(|it| !matches!(it.kind(), "alias" | "atom"))
            && call.name.span().end == whole.end;
        if is_a_field && call.piped.is_none() {
            return;
        }
        let last = operands_of(call).into_iter().rfind(|&it| may_stop(it));
        let cell = match (last, self.started.get(&whole)) {
            (Some(last), _) => self.mark(clause, last.span(), 1, Shape::After),
            (None, Some(&cell)) => cell,
            (None, None) => self.mark(clause, whole, 1, Shape::Before),
        };
        let span = Span::new(call.receiver.unwrap_or(call.name).span().start, whole.end);
        match is_a_trap {
            true => self.found().traps.push(TrapCells::raising(span, cell)),
            false => self.found().calls.push(SimplePoint { span, cell }),
        }
    }
}

/// In the order in which they are evaluated, with each keyword's value on its own.
fn operands_of<'a>(call: &Call<'a>) -> Vec<Node<'a>> {
    let value = |it: Node<'a>| it.field("value").filter(|_| it.kind() == "pair").unwrap_or(it);
    call.receiver.into_iter().chain(call.operands().into_iter().map(value)).collect()
}

/// Whether control may enter the code and never leave it with a value.
fn may_stop(node: Node) -> bool {
    match node.kind() {
        "call" => !Call::of(node).is_some_and(|call| call.is_local(NOT_CODE)),
        "access_call" | "binary_operator" | "bitstring" | "interpolation" => true,
        "anonymous_function" => false,
        "unary_operator" if matches!(node.unary(), Some(("&" | "@", _))) => false,
        "unary_operator" => !node.children().into_iter().all(Node::is_literal),
        _ => node.children().into_iter().any(may_stop),
    }
}
