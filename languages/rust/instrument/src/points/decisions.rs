//! Decisions, each with the cheapest marks that show how it went.

use mutare_language::points::{Cell, DecisionCells, Diagram, Logic, Operand};
use syn::visit::Visit;
use syn::{BinOp, Block, Expr, ExprIf, ExprWhile, Local, UnOp};

use super::finder::PointFinder;
use super::{Leaf, Shape, WayRecord};
use crate::syntax::{InsertionPoint, Span, braces, else_of, span_of, token_span};

impl PointFinder<'_> {
    pub(super) fn branching(&mut self, choice: &ExprIf) {
        let otherwise = else_of(choice);
        self.visit_block(&choice.then_branch);
        otherwise.into_iter().for_each(|otherwise| self.visit_expr(otherwise));
        let block = braces(&choice.then_branch);
        match self.read(&choice.cond) {
            Some(parts) if parts.leaves.len() == 1 => {
                let if_false = match otherwise {
                    Some(otherwise) => self.expression_entry(otherwise),
                    None => self.mark(block, 1, Shape::Else),
                };
                let if_true = self.entry_from(&choice.then_branch, 0);
                self.single(parts.span, [if_true, if_false]);
            }
            Some(parts) => {
                let around = || WayRecord::AroundIf {
                    whole: token_span(choice),
                    then: InsertionPoint::in_block(&choice.then_branch, 0),
                    block,
                    otherwise: otherwise.map(span_of),
                };
                let around = parts.has_let().then(around);
                self.compound(parts, around);
            }
            None => {}
        }
    }

    pub(super) fn looping(&mut self, repeat: &ExprWhile) {
        self.visit_block(&repeat.body);
        let (then, block) = (InsertionPoint::in_block(&repeat.body, 0), braces(&repeat.body));
        match self.read(&repeat.cond) {
            Some(parts) if parts.leaves.len() == 1 && parts.has_let() => {
                let if_false = self.mark(parts.span.join(block), 1, Shape::LoopExit);
                let if_true = self.entry_from(&repeat.body, 0);
                self.single(parts.span, [if_true, if_false]);
            }
            Some(parts) => self.compound(parts, Some(WayRecord::AroundWhile { then, block })),
            None => {}
        }
    }

    pub(super) fn decision(&mut self, expr: &Expr) {
        if let Some(parts) = self.read(expr) {
            self.compound(parts, None);
        }
    }

    /// The whole block must have been walked.
    pub(super) fn let_else(&mut self, local: &Local, block: &Block, position: usize) {
        if let Some(init) = &local.init
            && let Some((_, otherwise)) = &init.diverge
        {
            let cells = [self.entry_from(block, position + 1), self.expression_entry(otherwise)];
            self.single(token_span(&local.let_token).join(span_of(&init.expr)), cells);
        }
    }

    /// Splits a decision into conditions and walks them. `None` for a constant.
    fn read<'e>(&mut self, decision: &'e Expr) -> Option<Parts<'e>> {
        let (diagram, leaves) = Diagram::of(decision, &logic);
        leaves.iter().for_each(|leaf| self.visit_expr(leaf));
        let parts = Parts { span: span_of(decision), diagram, leaves };
        (!parts.leaves.iter().all(|leaf| is_constant(leaf))).then_some(parts)
    }

    fn single(&mut self, span: Span, cells: [Cell; 2]) {
        let (diagram, _) = Diagram::of((), &|()| None);
        let operands = vec![Operand { span, cells }];
        self.found.decisions.push(DecisionCells { span, diagram, operands, ways: None });
    }

    /// `around` is how to record the way taken if the decision has a `let`.
    fn compound(&mut self, parts: Parts, around: Option<WayRecord>) {
        let (ways, has_let) = (parts.diagram.way_count(), parts.has_let());
        let Parts { span, diagram, leaves } = parts;
        let record = match has_let {
            true => around.filter(|_| ways.is_some()),
            false if diagram.is_a_tree() || ways.is_none() => Some(WayRecord::Nowhere),
            false => Some(WayRecord::InTheDecision),
        };
        let ways = ways.filter(|_| !matches!(record, None | Some(WayRecord::Nowhere)));
        let leaf = |(position, leaf): (usize, &&Expr)| Leaf {
            span: span_of(leaf),
            is_let: matches!(leaf, Expr::Let(_)),
            weight: diagram.weight(position),
        };
        let leaves: Vec<_> = leaves.iter().enumerate().map(leaf).collect();
        let spans: Vec<_> = leaves.iter().map(|leaf| leaf.span).collect();
        let edges = 2 * leaves.len() as u32;
        let shape = record.map_or(Shape::Impossible, |record| Shape::Conditions(leaves, record));
        let first = self.mark(span, edges + ways.unwrap_or(0), shape);
        self.found.decisions.push(DecisionCells::consecutive(
            span,
            diagram,
            &spans,
            first,
            ways.is_some(),
        ));
    }
}

struct Parts<'e> {
    span: Span,
    diagram: Diagram,
    leaves: Vec<&'e Expr>,
}

impl Parts<'_> {
    fn has_let(&self) -> bool {
        self.leaves.iter().any(|leaf| matches!(leaf, Expr::Let(_)))
    }
}

fn logic(expr: &Expr) -> Option<Logic<&Expr>> {
    match expr {
        Expr::Binary(it) if let BinOp::And(_) = it.op => Some(Logic::And(&it.left, &it.right)),
        Expr::Binary(it) if let BinOp::Or(_) = it.op => Some(Logic::Or(&it.left, &it.right)),
        Expr::Unary(unary) if let UnOp::Not(_) = unary.op => Some(Logic::Not(&unary.expr)),
        Expr::Paren(group) => Some(Logic::Group(&group.expr)),
        _ => None,
    }
}

fn is_constant(condition: &Expr) -> bool {
    match (condition, logic(condition)) {
        (Expr::Macro(call), _) => call.mac.path.is_ident("cfg"),
        (_, Some(Logic::Not(inner) | Logic::Group(inner))) => is_constant(inner),
        _ => matches!(condition, Expr::Lit(_)),
    }
}
