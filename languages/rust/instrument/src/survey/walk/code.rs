//! The walk through statements and expressions.

use mutare_schema::Reason;
use syn::visit::{self, Visit};
use syn::{Arm, Attribute, BinOp, Block, Expr, ExprClosure, FieldValue, Item, Pat, Stmt};

use super::{Attr, Walk};
use crate::operators::{Node, binds};
use crate::points::Code;
use crate::survey::placing::{Closure, Surroundings, Switches};
use crate::survey::{Returns, anchor};
use crate::syntax::{InsertionPoint, else_of, span_of, span_with_attributes, tail_of, token_span};

impl<'a> Visit<'a> for Walk<'a> {
    fn visit_item(&mut self, item: &'a Item) {
        self.item(item);
    }

    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        self.attributes(std::slice::from_ref(attribute));
    }

    fn visit_block(&mut self, block: &'a Block) {
        let has_locals = block.stmts.iter().any(|statement| matches!(statement, Stmt::Local(_)));
        self.statements(&block.stmts, has_locals);
    }

    fn visit_arm(&mut self, arm: &'a Arm) {
        self.attributed(|walk| {
            walk.attributes(&arm.attrs);
            if let Pat::Guard(guarded) = &arm.pat {
                walk.visit_condition(&guarded.guard);
            }
            walk.part(InsertionPoint::Expression(span_of(&arm.body)));
            walk.scoped(&arm.body);
        });
    }

    fn visit_field_value(&mut self, field: &'a FieldValue) {
        self.attributed(|walk| visit::visit_field_value(walk, field));
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.macro_in_code(call);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let depth = self.attrs.len();
        let parent = self.around.parent.replace(expr);
        self.around.ancestors.push(expr);
        self.children(expr);
        self.around.ancestors.pop();
        self.around.parent = parent;
        if self.returned.contains(&std::ptr::from_ref(expr)) {
            self.propose(Node::Returned(expr));
        }
        self.propose(Node::Expression(expr));
        // Elsewhere an attribute on an expression is that of the whole statement.
        if let Some(Expr::Array(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::Tuple(_)) = parent
        {
            self.attrs.truncate(depth);
        }
    }

    // Patterns and types hold expressions, but no code that runs.
    fn visit_pat(&mut self, _: &'a Pat) {}
    fn visit_type(&mut self, _: &'a syn::Type) {}
    fn visit_generic_argument(&mut self, _: &'a syn::GenericArgument) {}
}

impl<'a> Walk<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt], has_locals: bool) {
        for (position, statement) in (1..).zip(statements) {
            let is_last = position == statements.len();
            let outlives_locals = has_locals && is_last && matches!(statement, Stmt::Expr(_, None));
            let hides_a_tail = is_last
                && matches!(statements, [.., before, _] if anchor::keeps_temporaries_as_a_tail(before));
            let left_out = self.around.left_out.or_else(|| self.exclusions.of_statement(statement));
            // A macro may declare an item, which the statements before it can use too.
            let may_declare = self.may_declare(statement);
            let reached = if may_declare { &statements[0] } else { statement };
            let spot = InsertionPoint::Statements(span_with_attributes(reached));
            // A call would stay where a `cfg` drops the statement, and so follow the block's value.
            let has_attributes = spot.span().text(self.text).starts_with('#');
            if !may_declare && !has_attributes && !matches!(statement, Stmt::Item(_)) {
                self.part(spot);
            }
            let scope = self.own_scope(spot);
            let around = Surroundings { outlives_locals, hides_a_tail, left_out, ..scope };
            self.attributed(|walk| {
                walk.within(around, |walk| {
                    walk.visit_stmt(statement);
                    walk.propose(Node::Statement(statement));
                });
            });
        }
    }

    fn children(&mut self, expr: &'a Expr) {
        match expr {
            Expr::If(choice) => {
                self.attributes(&choice.attrs);
                self.visit_condition(&choice.cond);
                self.visit_block(&choice.then_branch);
                else_of(choice).into_iter().for_each(|otherwise| self.visit_expr(otherwise));
            }
            Expr::While(repeat) => {
                self.attributes(&repeat.attrs);
                self.visit_condition(&repeat.cond);
                self.repeats(InsertionPoint::in_block(&repeat.body, 0));
                self.visit_block(&repeat.body);
            }
            Expr::Loop(syn::ExprLoop { body, .. })
            | Expr::ForLoop(syn::ExprForLoop { body, .. }) => {
                self.repeats(InsertionPoint::in_block(body, 0));
                visit::visit_expr(self, expr);
            }
            Expr::Binary(lazy) if matches!(lazy.op, BinOp::And(_) | BinOp::Or(_)) => {
                // Braces here could be taken for a statement, so the reach point stays outside.
                let mut around = Surroundings { outlives_locals: false, ..self.around.clone() };
                if !binds(&lazy.left) {
                    around.ancestors.clear();
                }
                self.within(around, |walk| walk.visit_expr(&lazy.left));
                self.scoped(&lazy.right);
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            Expr::Return(jump) => {
                if let (Some(value), Closure::Outside) = (&jump.expr, self.around.closure) {
                    self.mark_returned(value);
                }
                visit::visit_expr(self, expr);
            }
            Expr::Async(block) => {
                self.visit_with(expr, |around| around.enter_closure(block.capture, span_of(expr)))
            }
            Expr::Const(_) => self.visit_with(expr, |around| around.body = None),
            Expr::Unsafe(_) => {
                self.visit_with(expr, |around| around.left_out = Some(Reason::Unsafe))
            }
            Expr::MethodCall(call) if let Some(reason) = self.exclusions.of_arguments(expr) => {
                self.attributes(&call.attrs);
                self.visit_expr(&call.receiver);
                self.left_out(Some(reason), |walk| {
                    call.args.iter().for_each(|text| walk.visit_expr(text))
                });
            }
            _ if let Some(reason) = self.exclusions.of_arguments(expr) => {
                self.left_out(Some(reason), |walk| visit::visit_expr(walk, expr));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    /// Visits the parts of `expr` in surroundings that `change` has altered.
    fn visit_with(&mut self, expr: &'a Expr, change: impl FnOnce(&mut Surroundings<'a>)) {
        let mut around = self.around.clone();
        change(&mut around);
        self.within(around, |walk| visit::visit_expr(walk, expr));
    }

    pub(super) fn left_out(&mut self, reason: Option<Reason>, visit: impl FnOnce(&mut Self)) {
        let left_out = self.around.left_out.or(reason);
        self.within(Surroundings { left_out, ..self.around.clone() }, visit);
    }

    /// The surroundings of code that drops its own temporaries.
    fn own_scope(&self, spot: InsertionPoint) -> Surroundings<'a> {
        let reach_point = if self.around.is_quoted { self.around.reach_point } else { Some(spot) };
        let ancestors = Vec::new();
        Surroundings { reach_point, ancestors, outlives_locals: false, ..self.around.clone() }
    }

    fn scoped(&mut self, expr: &'a Expr) {
        if binds(expr) {
            return self.visit_expr(expr);
        }
        self.within(self.own_scope(InsertionPoint::Expression(span_of(expr))), |walk| {
            walk.visit_expr(expr)
        });
    }

    fn visit_condition(&mut self, condition: &'a Expr) {
        self.scoped(condition);
        let around = self.own_scope(InsertionPoint::Expression(span_of(condition)));
        self.within(around, |walk| walk.propose(Node::Condition(condition)));
    }

    fn closure(&mut self, closure: &'a ExprClosure) {
        self.attributes(&closure.attrs);
        let entry = InsertionPoint::in_value(&closure.body);
        self.repeats(entry);
        self.within(self.own_scope(entry), |walk| {
            // The closure of a constant runs at run time all the same.
            if walk.around.body.is_none() && !walk.around.is_quoted {
                walk.open_body(token_span(closure), None, entry, Returns::Named);
                walk.around.switches = Switches::WideForATrial;
                walk.find_points(Code::ClosureBody(&closure.body));
            }
            walk.around.enter_closure(closure.capture, token_span(closure));
            walk.visit_expr(&closure.body);
        });
    }

    fn repeats(&mut self, spot: InsertionPoint) {
        if let Some(body) = self.around.body.filter(|_| !self.around.is_quoted) {
            self.bodies[body].repeats.push(spot);
        }
    }

    fn part(&mut self, spot: InsertionPoint) {
        let is_plain = !self.around.is_quoted && !self.attrs.contains(&Attr::Template);
        if let Some(body) = self.around.body.filter(|_| is_plain) {
            self.bodies[body].parts.push(spot);
        }
    }

    pub(super) fn mark_tail(&mut self, block: &Block) {
        if let Some(tail) = tail_of(block) {
            self.mark_returned(tail);
        }
    }

    fn mark_returned(&mut self, expr: &Expr) {
        self.returned.insert(expr);
        match expr {
            Expr::Block(block) => self.mark_tail(&block.block),
            Expr::If(choice) => {
                self.mark_tail(&choice.then_branch);
                else_of(choice).into_iter().for_each(|otherwise| self.mark_returned(otherwise));
            }
            Expr::Match(choice) => choice.arms.iter().for_each(|arm| self.mark_returned(&arm.body)),
            _ => {}
        }
    }
}
