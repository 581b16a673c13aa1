//! The walk through Ecto's queries.

use super::walk::{Walk, WalkPosition};
use crate::operators::{Context, OperatorInput};
use crate::syntax::{Call, Node};

const MACROS: &str = "distinct dynamic from group_by having limit offset or_having or_where \
    order_by preload prepend_order_by select_merge where windows with_cte";
/// Other libraries have functions of these names.
const COMMON_NAMES: [&str; 4] = ["join", "lock", "select", "update"];

impl<'a> Walk<'a> {
    pub(super) fn is_a_query(&self, call: &Call<'a>) -> bool {
        let name = call.name.text();
        let has_bindings = || call.written.iter().rev().skip(1).any(|it| is_bindings(*it));
        self.macros.has_queries
            && call.receiver.is_none_or(|it| ["Ecto.Query", "Query"].contains(&it.text()))
            && (MACROS.split(' ').any(|it| it == name)
                || COMMON_NAMES.contains(&name) && has_bindings())
    }

    /// These macros bind no variable, so a switch goes around the call.
    pub(super) fn query(&mut self, call: &Call<'a>, outer: WalkPosition) {
        // Later stages count on the binding that a join adds.
        if !call.is_local(&["join"]) {
            self.offer(OperatorInput::Call(call), outer);
        }
        let (code, spot) =
            (outer.within(Context::Expression).read(), outer.within(Context::Query).read());
        let (name, arguments) = (call.name.text(), call.arguments());
        for (position, &argument) in arguments.iter().enumerate() {
            match (name, position, argument.binary()) {
                ("from" | "join", _, Some((_, "in", source))) => self.source(source, spot),
                ("from", 1.., _) if argument.kind() == "keywords" => {
                    self.query_clauses(call.written.iter().rev().nth(1).copied(), argument, spot);
                }
                (_, 0, _) if name != "dynamic" => self.code(argument, code),
                _ => self.code(argument, spot),
            }
        }
    }

    fn query_clauses(&mut self, mut before: Option<Node<'a>>, all: Node<'a>, spot: WalkPosition) {
        for clause in all.children() {
            if let Some(before) = before.replace(clause) {
                self.offer(OperatorInput::QueryClause { before, clause }, spot);
            }
            match clause.pair().map(|(key, value)| (key, value.binary())) {
                Some((key, Some((_, "in", source)))) if key.ends_with("join") => {
                    self.offer(OperatorInput::Term(clause), spot);
                    self.source(source, spot);
                }
                _ => self.code(clause, spot),
            }
        }
    }

    /// A table's name is not to be changed, but a subquery is.
    fn source(&mut self, source: Node<'a>, spot: WalkPosition) {
        if source.kind() != "string" {
            self.code(source, spot);
        }
    }
}

fn is_bindings(argument: Node) -> bool {
    let is_binding = |it: &Node| matches!(it.kind(), "identifier" | "keywords" | "tuple");
    argument.kind() == "list" && argument.children().iter().all(is_binding)
}
