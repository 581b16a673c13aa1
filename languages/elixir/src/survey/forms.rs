//! The walk through blocks, clauses and the forms that hold them.

use super::SwitchPlacement;
use super::walk::{Walk, WalkPosition};
use crate::operators::{Context, OperatorInput};
use crate::syntax::{Call, Node, Section};

impl<'a> Walk<'a> {
    /// Walks the call if it is one of Kernel's forms. Returns whether it is.
    pub(super) fn form(&mut self, call: &Call<'a>, spot: WalkPosition) -> bool {
        let name = call.name.text();
        let forms = ["if", "unless", "case", "cond", "with", "for", "try", "receive", "match?"];
        if !forms.contains(&name) {
            return false;
        }
        for (position, operand) in call.operands().into_iter().enumerate() {
            let operator = operand.binary().map(|(_, operator, _)| operator);
            match (name, operator) {
                ("match?", _) if position == 0 => self.head(operand, spot),
                ("if" | "unless", _) if position == 0 => self.condition(operand, spot),
                ("with", Some("<-")) => {
                    self.offer(OperatorInput::Step(operand), spot);
                    self.code(operand, spot);
                }
                // Options, and generators of bits.
                ("for", _) if matches!(operand.kind(), "pair" | "bitstring") => {
                    self.code(operand, spot.sealed());
                }
                ("for", _) if operator != Some("<-") => self.condition(operand, spot),
                _ => self.code(operand, spot),
            }
        }
        for section in call.sections() {
            match (name, section.label) {
                ("cond", _) => self.clauses(&section.parts, "cond", spot),
                _ => self.section(&section, spot),
            }
        }
        true
    }

    pub(super) fn section(&mut self, section: &Section<'a>, spot: WalkPosition) {
        match section.parts.first().map(|first| first.kind()) {
            Some("stab_clause") => self.clauses(&section.parts, section.label, spot),
            _ => self.body(&section.parts, spot),
        }
    }

    /// Walks statements whose variables no later code can see.
    pub(super) fn body(&mut self, statements: &[Node<'a>], outer: WalkPosition) {
        let Some((&last, earlier)) = statements.split_last() else { return };
        if !outer.is_sealed {
            self.points.statements(statements);
        }
        let tail = |from: Node| SwitchPlacement::Tail(from.span().join(last.span()));
        let wide = outer.wide.or((!outer.is_sealed).then(|| tail(statements[0])));
        let outer = WalkPosition { wide, ..outer };
        for &statement in earlier {
            let spot = self.at(statement, outer.placed(tail(statement)));
            self.offer(OperatorInput::Statement(statement), self.noting_logs(statement, spot));
            self.code(statement, spot);
        }
        self.code(last, outer.placed(tail(last)));
    }

    pub(super) fn clauses(&mut self, clauses: &[Node<'a>], label: &str, spot: WalkPosition) {
        for &clause in clauses {
            if clauses.len() > 1 {
                self.offer(OperatorInput::Clause(clause), spot);
            }
            if let Some(left) = clause.field("left") {
                match (label, &left.children()[..]) {
                    ("cond", &[condition]) => self.condition(condition, spot),
                    ("after", &[timeout]) => self.code(timeout, spot),
                    ("rescue", &[types]) => self.offer(OperatorInput::Rescued(types), spot),
                    _ => self.head(left, spot),
                }
            }
            self.body(&clause.field("right").map(Node::children).unwrap_or_default(), spot);
            if !spot.is_sealed && (clauses.len() > 1 || label != "do") {
                self.points.arm(clause);
            }
        }
    }

    /// Walks patterns, and any guard after them.
    pub(super) fn head(&mut self, node: Node<'a>, spot: WalkPosition) {
        match node.binary() {
            Some((patterns, "when", guard)) => {
                self.head(patterns, spot);
                self.guard(guard, spot);
            }
            _ => self.patterns(&[node], spot),
        }
    }

    pub(super) fn patterns(&mut self, patterns: &[Node<'a>], spot: WalkPosition) {
        let spot = spot.within(Context::Pattern);
        self.offer(OperatorInput::Patterns(patterns), spot);
        patterns.iter().for_each(|&pattern| self.code(pattern, spot));
    }

    pub(super) fn guard(&mut self, node: Node<'a>, spot: WalkPosition) {
        if let Some((one, "when", others)) = node.binary() {
            self.guard(one, spot);
            return self.guard(others, spot);
        }
        let spot = spot.within(Context::Guard);
        self.offer(OperatorInput::Guard(node), spot);
        let mut rest = node;
        while let Some((left, "and", right)) = rest.binary() {
            [left, right].into_iter().for_each(|it| self.offer(OperatorInput::Conjunct(it), spot));
            rest = left;
        }
        self.code(node, spot);
    }

    fn condition(&mut self, node: Node<'a>, spot: WalkPosition) {
        self.offer(OperatorInput::Condition(node), self.at(node, spot));
        if !spot.is_sealed {
            self.points.decision(node, &self.names);
        }
        self.code(node, spot);
    }
}
