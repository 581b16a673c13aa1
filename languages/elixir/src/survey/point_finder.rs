//! Collecting a file's coverage points as the walk comes to them.

use std::collections::{HashMap, HashSet};

use mutare_language::points::{Cell, DecisionCells, Diagram, FunctionPoints, Logic, SimplePoint};
use mutare_language::span::Span;

use super::{Mark, Points, Shape};
use crate::syntax::{Call, Names, Node, Section};

const DIRECTIVES: &[&str] = &["alias", "import", "require"];
/// Kernel has an `is_` guard for each.
const TYPE_CHECKS: &str = "atom binary bitstring boolean exception float function integer list \
    map map_key nil number pid port reference struct tuple";

#[derive(Default)]
pub(crate) struct PointFinder {
    points: Points,
    /// Indexes into `points.found`.
    by_item: HashMap<String, usize>,
    /// The index of the function that the walk is in.
    routine: usize,
    /// `None` outside a clause's body, as in a default argument, where there are no points.
    pub(super) clause: Option<Span>,
    /// For each function, its clauses so far.
    clauses: Vec<Vec<SimplePoint>>,
    /// Indexes into `points.marks`.
    statements: HashMap<Span, usize>,
    /// The operators that are part of a decision already.
    combined: HashSet<Span>,
    /// The code that starts exactly when a cell is hit.
    pub(super) started: HashMap<Span, Cell>,
}

impl PointFinder {
    pub(crate) fn enter(&mut self, item: &str, clause: Node) {
        self.clause = Some(clause.span());
        self.routine = *self.by_item.entry(item.to_owned()).or_insert_with(|| {
            self.points
                .found
                .push(FunctionPoints { item: item.to_owned(), ..FunctionPoints::default() });
            self.clauses.push(Vec::new());
            self.clauses.len() - 1
        });
    }

    /// The clause's sections must have been walked.
    pub(crate) fn leave(&mut self, sections: &[Section]) {
        let Some(span) = self.clause.take() else { return };
        let body = sections.iter().find(|it| it.label == "do").map_or(&[][..], |it| &it.parts);
        let known = self.found().function;
        let mut function = known.unwrap_or_else(|| SimplePoint { span, cell: self.cells(1) });
        function.span = function.span.join(span);
        self.found().function = Some(function);
        if let Some(&mark) = body.first().and_then(|first| self.statements.get(&first.span())) {
            self.points.marks[mark].shape = Shape::Clause { function: function.cell };
        }
        let cell = self.entry(body);
        self.points.clauses.push((function.cell, cell));
        self.clauses[self.routine].push(SimplePoint { span, cell });
    }

    /// Takes no points until [`Self::resume`] gets the result.
    pub(crate) fn pause(&mut self) -> Option<Span> {
        self.clause.take()
    }

    pub(crate) fn resume(&mut self, clause: Option<Span>) {
        self.clause = clause;
    }

    pub(crate) fn statements(&mut self, statements: &[Node]) {
        let Some(clause) = self.clause else { return };
        for &statement in statements {
            let span = statement.span();
            self.statements.insert(span, self.points.marks.len());
            let cell = self.mark(clause, span, 1, Shape::Statement { starts: starts(statement) });
            self.starts(statement, cell);
            if !Call::of(statement).is_some_and(|call| call.is_local(DIRECTIVES)) {
                self.found().statements.push(SimplePoint { span, cell });
            }
        }
    }

    /// The arm's body must have been walked.
    pub(crate) fn arm(&mut self, arm: Node) {
        if self.clause.is_some() {
            let cell = self.entry(&arm.field("right").map(Node::children).unwrap_or_default());
            self.found().arms.push(SimplePoint { span: arm.span(), cell });
        }
    }

    /// Takes the condition of `if`, `unless` or `cond`, or a filter of `for`.
    pub(crate) fn decision(&mut self, node: Node, names: &Names) {
        let Some(clause) = self.clause else { return };
        let (diagram, conditions) = Diagram::of(node, &|it| logic(it, names));
        self.combine(node, names);
        let decides_nothing = |it: &Node| it.is_literal() || matches!(it.kind(), "atom" | "nil");
        if conditions.iter().all(decides_nothing) {
            return;
        }
        let ways = diagram.way_count().filter(|_| !diagram.is_a_tree());
        let leaf = |(position, it): (usize, &Node)| (it.span(), diagram.weight(position));
        let leaves = conditions.iter().enumerate().map(leaf).collect();
        let (span, edges) = (node.span(), 2 * conditions.len() as u32);
        let shape = Shape::Conditions { leaves, has_ways: ways.is_some() };
        let first = self.mark(clause, span, edges + ways.unwrap_or(0), shape);
        let spans: Vec<_> = conditions.iter().map(|it| it.span()).collect();
        self.found().decisions.push(DecisionCells::consecutive(
            span,
            diagram,
            &spans,
            first,
            ways.is_some(),
        ));
    }

    /// Takes any operator. The last operand of `&&` and `||` is a value, and a call there may be a
    /// tail call, so then the decision is what stands before it.
    pub(crate) fn operator(&mut self, node: Node, names: &Names) {
        let Some(Logic::And(left, _) | Logic::Or(left, _)) = logic(node, names) else { return };
        if !self.combined.contains(&node.span()) {
            self.decision(if ends_in_a_condition(node, names) { node } else { left }, names);
        }
    }

    pub(crate) fn finish(mut self) -> Points {
        for (found, clauses) in self.points.found.iter_mut().zip(self.clauses) {
            if clauses.len() > 1 {
                found.arms.extend(clauses);
            }
        }
        self.points
    }

    fn combine(&mut self, node: Node, names: &Names) {
        match logic(node, names) {
            Some(Logic::And(left, right) | Logic::Or(left, right)) => {
                self.combined.insert(node.span());
                [left, right].into_iter().for_each(|side| self.combine(side, names));
            }
            Some(Logic::Not(inner) | Logic::Group(inner)) => self.combine(inner, names),
            None => {}
        }
    }

    /// The cell of the first statement. An empty body gets a cell that nothing records.
    fn entry(&mut self, body: &[Node]) -> Cell {
        match body.first().and_then(|first| self.statements.get(&first.span())) {
            Some(&mark) => self.points.marks[mark].cell,
            None => self.cells(1),
        }
    }

    pub(super) fn found(&mut self) -> &mut FunctionPoints {
        &mut self.points.found[self.routine]
    }

    fn cells(&mut self, count: u32) -> Cell {
        self.points.cells += count;
        Cell(self.points.cells - count)
    }

    pub(super) fn mark(&mut self, clause: Span, span: Span, cells: u32, shape: Shape) -> Cell {
        let cell = self.cells(cells);
        self.points.marks.push(Mark { cell, cells, span, clause, shape });
        cell
    }
}

fn logic<'a>(node: Node<'a>, names: &Names) -> Option<Logic<Node<'a>>> {
    let is_kernel = |operator| names.is_kernel(operator);
    match (node.binary().filter(|it| is_kernel(it.1)), node.unary().filter(|it| is_kernel(it.0))) {
        (Some((left, "and" | "&&", right)), _) => Some(Logic::And(left, right)),
        (Some((left, "or" | "||", right)), _) => Some(Logic::Or(left, right)),
        (_, Some(("not" | "!", inner))) => Some(Logic::Not(inner)),
        _ if node.kind() != "block" => None,
        _ => node.children().try_into().ok().map(|[inner]: [_; 1]| Logic::Group(inner)),
    }
}

fn ends_in_a_condition(node: Node, names: &Names) -> bool {
    match (logic(node, names), node.binary()) {
        (_, Some((_, "&&" | "||" | "|>", _))) => false,
        (Some(Logic::And(_, last) | Logic::Or(_, last) | Logic::Group(last)), _) => {
            ends_in_a_condition(last, names)
        }
        _ if node.kind() == "call" => Call::of(node).is_some_and(|call| {
            let kind = call.name.text().strip_prefix("is_").filter(|_| call.receiver.is_none());
            TYPE_CHECKS.split(' ').any(|known| kind == Some(known))
        }),
        _ => node.kind() != "block",
    }
}

/// The offsets that are reached whenever the statement is: in `x = f(a)`, those of `x` and `f`.
fn starts(statement: Node) -> Vec<usize> {
    let first = match (statement.binary(), Call::of(statement)) {
        (Some((_, "=", value)), _) => Some(value),
        (_, Some(call)) if call.is_local(&["if", "unless", "case"]) => {
            call.operands().first().copied()
        }
        _ => None,
    };
    std::iter::once(statement).chain(first).map(|node| node.span().start).collect()
}
