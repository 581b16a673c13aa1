//! The walk through expressions, patterns and guards.

use mutare_schema::Reason;

use super::logging::only_logs;
use super::walk::{Walk, WalkPosition};
use crate::operators::{Context, OperatorInput};
use crate::syntax::{Call, Node};

/// Calls whose arguments are not code that runs here.
pub(super) const NOT_CODE: &[&str] = &[
    "quote",
    "unquote",
    "unquote_splicing",
    "alias",
    "import",
    "require",
    "use",
    "var!",
    "binding",
    "defmodule",
    "defimpl",
    "defprotocol",
];
/// Kernel's macros that read their arguments as syntax.
const SYNTAX_MACROS: &[&str] =
    &["put_in", "update_in", "get_in", "pop_in", "get_and_update_in", "destructure", "dbg"];

impl<'a> Walk<'a> {
    pub(super) fn code(&mut self, node: Node<'a>, spot: WalkPosition) {
        match node.kind() {
            "keywords" | "map_content" | "arguments" | "interpolation" => self.inside(node, spot),
            "pair" => {
                self.offer(OperatorInput::Term(node), spot);
                node.field("value").into_iter().for_each(|value| self.code(value, spot));
            }
            "dot" => node.field("left").into_iter().for_each(|left| self.code(left, spot)),
            "binary_operator" => self.binary(node, spot),
            "stab_clause" => self.clauses(&[node], "do", spot.sealed()),
            _ => self.term(node, self.at(node, self.noting_logs(node, spot))),
        }
    }

    pub(super) fn noting_logs(&self, node: Node<'a>, spot: WalkPosition) -> WalkPosition {
        let logging = || only_logs(node, &self.names).then_some(Reason::Logging);
        WalkPosition { left_out: spot.left_out.or_else(logging), ..spot }
    }

    fn inside(&mut self, node: Node<'a>, spot: WalkPosition) {
        node.children().into_iter().for_each(|child| self.code(child, spot));
    }

    fn term(&mut self, node: Node<'a>, spot: WalkPosition) {
        self.offer(OperatorInput::Term(node), spot);
        match node.kind() {
            "call" => match Call::of(node) {
                Some(call) => self.call(&call, spot),
                None => self.inside(node, spot),
            },
            "unary_operator" => self.unary(node, spot),
            "anonymous_function" => self.clauses(&node.children(), "do", spot),
            "list" | "tuple" | "map" | "block" | "access_call" => self.inside(node, spot),
            // In `<<"x">>`, the segment is a binary only because it is a literal.
            "bitstring" | "string" => self.inside(node, spot.sealed()),
            "sigil" if let Some(text) = node.template() => self.inline_template(node, text, spot),
            _ => {}
        }
    }

    fn unary(&mut self, node: Node<'a>, spot: WalkPosition) {
        match node.unary() {
            Some(("@", name)) if !spot.is_in_a_template => self.read_attribute(node, name, spot),
            Some(("^", value)) if spot.context == Context::Query => {
                self.code(value, spot.within(Context::Expression));
            }
            None | Some(("@" | "^", _)) => {}
            Some(("&", operand)) => self.capture(operand, spot),
            Some((operator, operand)) => {
                self.trust(operator, node);
                self.code(operand, spot);
            }
        }
    }

    fn capture(&mut self, operand: Node<'a>, spot: WalkPosition) {
        let placeholders = |text: &str| text.matches("&1").count() + text.matches("&2").count();
        // Neither `&1` nor `&name/2` holds code.
        if operand.holds(&|it| matches!(it.unary(), Some(("&", _)))) {
            let first = self.edits.len();
            self.code(operand, spot.sealed());
            // Without its arguments, a capture does not compile.
            let found = self.edits.split_off(first).into_iter();
            self.edits.extend(found.filter(|edit| {
                placeholders(&edit.replacement) == placeholders(edit.span.text(operand.file))
            }));
        }
    }

    fn binary(&mut self, node: Node<'a>, outer: WalkPosition) {
        let Some((left, operator, right)) = node.binary() else { return };
        let spot = match operator {
            // These operators are parts of a larger form, so no switch can go around one.
            "|" | "=>" | "::" | "<-" | "when" | "\\\\" => outer,
            _ => self.at(node, outer),
        };
        let is_pattern = spot.context == Context::Pattern;
        match operator {
            "::" => return self.code(left, spot),
            "=" if !is_pattern => return self.code(right, spot),
            "\\\\" if is_pattern => return self.code(left, spot),
            "<-" => {
                self.head(left, spot);
                return self.code(right, spot);
            }
            // Elixir reads `not a in b` as `not (a in b)`.
            "in" if matches!(left.unary(), Some(("not" | "!", _))) => return,
            _ => {}
        }
        let is_kernel = self.names.is_kernel(operator);
        if is_kernel {
            self.trust(operator, node);
        }
        if !spot.is_sealed {
            self.points.operator(node, &self.names);
        }
        if let Some(call) = Call::of(node).filter(|_| is_kernel) {
            return self.call(&call, spot);
        }
        self.offer(OperatorInput::Term(node), spot);
        let reads_syntax = !is_kernel || matches!(operator, "|>" | ".." | "//");
        self.inside(node, if reads_syntax { spot.sealed() } else { spot });
    }

    fn call(&mut self, call: &Call<'a>, spot: WalkPosition) {
        let name = call.name.text();
        if call.is_local(NOT_CODE) {
            return;
        }
        if self.is_a_query(call) {
            return self.query(call, spot);
        }
        self.offer(OperatorInput::Call(call), spot);
        if call.receiver.is_none() && self.names.is_kernel(name) && self.form(call, spot) {
            return self.trust(name, call.whole);
        }
        let is_logger = call.receiver.is_some_and(|module| module.text() == "Logger");
        let is_macro = is_logger || self.is_own_macro(call) || call.is_local(SYNTAX_MACROS);
        if !is_macro && !self.macros.guards.contains(name) {
            self.trust(name, call.whole);
        }
        let sections = call.sections();
        let inner = if is_macro || !sections.is_empty() { spot.read() } else { spot };
        if !inner.is_sealed {
            self.points.call(call, &self.names);
        }
        call.receiver.into_iter().chain(call.operands()).for_each(|it| self.code(it, inner));
        sections.iter().for_each(|section| self.section(section, inner));
    }
}
