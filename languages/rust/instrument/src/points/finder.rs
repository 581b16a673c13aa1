//! The walk through one function's statements and arms.

use std::collections::{HashMap, HashSet};

use mutare_language::points::{Cell, FunctionPoints, SimplePoint};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Arm, Attribute, BinOp, Block, Expr, FieldValue, Item, Macro, Pat, Stmt};

use super::{Mark, Points, Shape, first_evaluated};
use crate::macro_arguments::MacroArguments;
use crate::syntax::fragments::Fragment;
use crate::syntax::{
    InsertionPoint, Span, attributes, last_name, span_of, span_of_call, span_with_attributes,
    token_span,
};

#[derive(Clone, Copy)]
pub(crate) enum Code<'a> {
    /// With the span of the whole function.
    Function(Span, &'a Block),
    ClosureBody(&'a Expr),
}

/// Where a body stands in its file, and where its points go.
pub(crate) struct Context<'a> {
    pub(crate) text: &'a str,
    pub(crate) macros: &'a MacroArguments<'a>,
    pub(crate) points: &'a mut Points,
    /// The file's distinct runs of `#[cfg]` attributes.
    pub(crate) conditions: &'a mut Vec<String>,
    /// The run that the code stands under.
    pub(crate) condition: usize,
    pub(crate) body: Option<usize>,
    pub(crate) needs_a_switch: bool,
    pub(crate) is_a_template: bool,
}

impl Context<'_> {
    pub(crate) fn find(self, item: String, code: Code) {
        let found = FunctionPoints { item, ..FunctionPoints::default() };
        let span = match code {
            Code::Function(span, _) => span,
            Code::ClosureBody(body) => span_of(body),
        };
        let mut walk = PointFinder {
            may_have_attributes: span.text(self.text).contains('#'),
            started: HashMap::new(),
            uncoerced: HashSet::new(),
            context: self,
            found,
            statements: HashMap::new(),
            call: None,
            may_be_matched: false,
        };
        match code {
            Code::Function(span, block) => {
                walk.visit_block(block);
                walk.found.function = Some(SimplePoint { span, cell: walk.entry_from(block, 0) });
            }
            Code::ClosureBody(body) => _ = walk.branch(body),
        }
        walk.context.points.found.push(walk.found);
    }
}

pub(super) struct PointFinder<'a> {
    context: Context<'a>,
    pub(super) found: FunctionPoints,
    /// The statements so far that have no `cfg` of their own.
    statements: HashMap<*const Stmt, Cell>,
    /// The expressions that start exactly when a cell is hit.
    pub(super) started: HashMap<*const Expr, Cell>,
    /// Under `&` or a sign, the type that is expected of an expression is only a hint.
    pub(super) uncoerced: HashSet<*const Expr>,
    pub(super) may_have_attributes: bool,
    /// The outermost call of an unknown macro that the walk is in.
    call: Option<Span>,
    /// Whether the code is no part of a block there, so that other tokens may choose another rule.
    may_be_matched: bool,
}

impl PointFinder<'_> {
    pub(super) fn mark(&mut self, span: Span, cells: u32, shape: Shape) -> Cell {
        let Context { ref mut points, condition, body, needs_a_switch, .. } = self.context;
        let cell = Cell(points.cells);
        points.cells += cells;
        let (call, shape) =
            (self.call, if self.may_be_matched { Shape::Impossible } else { shape });
        points.marks.push(Mark { cell, cells, body, needs_a_switch, condition, call, span, shape });
        cell
    }

    pub(super) fn entry(
        &mut self,
        spot: InsertionPoint,
        attributes: String,
        leads: Vec<Span>,
    ) -> Cell {
        self.mark(spot.span(), 1, Shape::Entry { spot, attributes, leads })
    }

    /// The cell that shows that a walked block came to its statement at `position`, or to its end.
    pub(super) fn entry_from(&mut self, block: &Block, position: usize) -> Cell {
        let first = block.stmts[position..].iter().find(|statement| does_something(statement));
        match first.and_then(|first| self.statements.get(&std::ptr::from_ref(first))) {
            Some(&cell) => cell,
            None => {
                self.entry(InsertionPoint::in_block(block, position), String::new(), Vec::new())
            }
        }
    }

    /// The cell that shows that a walked arm, closure or `else` was entered.
    pub(super) fn expression_entry(&mut self, expr: &Expr) -> Cell {
        match expr {
            Expr::Block(inner) => self.entry_from(&inner.block, 0),
            _ => {
                let leads = first_evaluated::of_expression(expr);
                self.entry(InsertionPoint::Expression(span_of(expr)), String::new(), leads)
            }
        }
    }

    /// The body of an arm or a closure, which counts as a statement when it has no braces.
    fn branch(&mut self, body: &Expr) -> Cell {
        if let Expr::Block(_) = body {
            self.visit_expr(body);
            return self.expression_entry(body);
        }
        let cell = self.expression_entry(body);
        self.found.statements.push(SimplePoint { span: span_of(body), cell });
        self.starts(body, cell);
        self.visit_expr(body);
        cell
    }

    fn statement(&mut self, statement: &Stmt) {
        let whole = span_with_attributes(statement);
        let attributes = match whole.text(self.context.text).starts_with(['#', '/']) {
            true => outer_attributes(statement),
            false => Vec::new(),
        };
        self.under(&attributes, |walk| {
            let span = if attributes.is_empty() { whole } else { token_span(statement) };
            let leads = first_evaluated::of_statement(statement, span);
            let conditions = attributes.iter().filter_map(attributes::condition).collect();
            let cell = walk.entry(InsertionPoint::Statements(whole), conditions, leads);
            walk.found.statements.push(SimplePoint { span, cell });
            if !attributes::is_conditional(&attributes) {
                walk.statements.insert(statement, cell);
            }
            first_evaluated::value_of(statement).inspect(|value| walk.starts(value, cell));
            if let Stmt::Macro(call) = statement {
                walk.macro_trap(&call.mac, Some(cell));
            }
            walk.visit_stmt(statement);
        });
    }

    /// Walks what the attributes stand on, unless it is test code.
    fn under(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.context.condition;
        // What a macro makes of a `cfg` is its own affair.
        let is_unknown = self.call.is_some() && attributes::is_conditional(attributes);
        if !is_unknown && !attributes.iter().any(attributes::marks_test_code) {
            attributes.iter().for_each(|attribute| self.visit_attribute(attribute));
            visit(self);
        }
        self.context.condition = outer;
    }
}

impl<'ast> Visit<'ast> for PointFinder<'_> {
    fn visit_block(&mut self, block: &'ast Block) {
        let outer = std::mem::take(&mut self.may_be_matched);
        let statements = || block.stmts.iter().enumerate().filter(|(_, it)| does_something(it));
        statements().for_each(|(_, statement)| self.statement(statement));
        for (position, statement) in statements() {
            if let Stmt::Local(local) = statement {
                self.under(&local.attrs, |walk| walk.let_else(local, block, position));
            }
        }
        self.may_be_matched = outer;
    }

    fn visit_arm(&mut self, arm: &'ast Arm) {
        self.under(&arm.attrs, |walk| {
            if let Pat::Guard(guarded) = &arm.pat {
                walk.decision(&guarded.guard);
            }
            let cell = walk.branch(&arm.body);
            let span = token_span(&arm.pat).join(span_of(&arm.body));
            walk.found.arms.push(SimplePoint { span, cell });
        });
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        // An attribute on the expression holds until here.
        self.under(&[], |walk| match expr {
            Expr::If(choice) => walk.under(&choice.attrs, |walk| walk.branching(choice)),
            Expr::While(repeat) => walk.under(&repeat.attrs, |walk| walk.looping(repeat)),
            Expr::Closure(closure) => walk.under(&closure.attrs, |it| _ = it.branch(&closure.body)),
            Expr::Repeat(array) => walk.visit_expr(&array.expr),
            Expr::Const(_) => {}
            // `&&` and `||` are decisions wherever they stand.
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                walk.decision(expr)
            }
            _ => walk.under(own_attributes(expr), |walk| {
                walk.call_or_trap(expr);
                visit::visit_expr(walk, expr);
            }),
        });
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        let Some(arguments) = self.context.macros.get(call) else { return };
        arguments.plain.iter().for_each(|argument| self.visit_expr(argument));
        let (outer, fragments) = ((self.call, self.may_be_matched), &arguments.fragments);
        // A library keeps the tokens of its templates, so a mark there would pass for quoted.
        if fragments.is_empty() || self.context.is_a_template {
            return;
        }
        self.call = self.call.or(Some(span_of_call(call)));
        // Among other syntax, what looks like a statement may stand where only a value can.
        let is_a_block = Block::parse_within.parse2(call.tokens.clone()).is_ok_and(|it| {
            it.len() == fragments.len() && !matches!(it[..], [Stmt::Expr(_, None)])
        });
        self.may_be_matched = !is_a_block && last_name(&call.path).is_none_or(|it| it != "ensure");
        for fragment in fragments {
            match fragment {
                Fragment::Statement(it) if is_a_block && does_something(it) => self.statement(it),
                Fragment::Statement(_) | Fragment::Expression(_) => fragment.show_to(self),
                Fragment::Static(_) => {}
            }
        }
        (self.call, self.may_be_matched) = outer;
    }

    fn visit_field_value(&mut self, field: &'ast FieldValue) {
        self.under(&field.attrs, |walk| walk.visit_expr(&field.expr));
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        let Context { conditions, condition, .. } = &mut self.context;
        let added = attributes::condition(attribute).filter(|_| self.call.is_none());
        let added = added.unwrap_or_default();
        if !conditions[*condition].contains(&added) {
            *condition = attributes::intern(conditions, conditions[*condition].clone() + &added);
        }
    }

    // An item inside a function has a walk of its own, and the rest is no code that runs.
    fn visit_item(&mut self, _: &'ast Item) {}
    fn visit_pat(&mut self, _: &'ast Pat) {}
    fn visit_type(&mut self, _: &'ast syn::Type) {}
    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}
}

/// Of an expression that may be a call or a trap, whose mark stands under them too.
fn own_attributes(expr: &Expr) -> &[Attribute] {
    match expr {
        Expr::Call(it) => &it.attrs,
        Expr::Macro(it) => &it.attrs,
        Expr::MethodCall(it) => &it.attrs,
        Expr::Try(it) => &it.attrs,
        _ => &[],
    }
}

fn does_something(statement: &Stmt) -> bool {
    match statement {
        Stmt::Local(local) => local.init.is_some(),
        Stmt::Expr(Expr::Verbatim(tokens), _) => !tokens.is_empty(),
        Stmt::Expr(..) | Stmt::Macro(_) => true,
        Stmt::Item(_) => false,
    }
}

/// Parses the attributes again, since where the tree keeps them depends on the kind of expression.
fn outer_attributes(statement: &Stmt) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    leading.parse2(statement.to_token_stream()).unwrap_or_default()
}
