//! The ways in which Rust code is changed. A family is one file and one line in [`FAMILIES`].
//!
//! `survey/separation.rs` knows the edits of some operators by name, to skip tests for them. A new
//! edit under one of those names needs its rule there.

mod binary;
mod condition;
mod default_exclusions;
mod equivalence;
mod function_body;
mod literal;
mod logical;
mod loop_control;
mod match_arm;
mod paired_method;
mod precedence;
mod range;
mod result;
mod statement;
mod struct_field;
mod unary;
mod values;

use std::sync::LazyLock;

pub(super) use default_exclusions::{DefaultExclusions, OwnNames};
pub(super) use equivalence::changes_nothing;
use syn::{Block, Expr, Signature, Stmt};
pub(super) use values::is_an_opaque_iterator;

use super::syntax::{Change, Span};

/// When two families make the same edit, the earlier one names it.
pub(super) const FAMILIES: &[Family] = &[
    binary::FAMILY,
    logical::FAMILY,
    unary::FAMILY,
    literal::FAMILY,
    condition::FAMILY,
    match_arm::FAMILY,
    statement::FAMILY,
    range::FAMILY,
    loop_control::FAMILY,
    result::FAMILY,
    struct_field::FAMILY,
    paired_method::FAMILY,
    function_body::FAMILY,
];

pub static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| FAMILIES.iter().flat_map(|family| family.names).copied().collect());

pub(super) struct Family {
    /// The names by which a policy selects the family's operators.
    names: &'static [&'static str],
    pub(super) propose: fn(Node, &NodeContext) -> Vec<Proposal>,
}

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Function(&'a Block),
    Statement(&'a Stmt),
    Expression(&'a Expr),
    /// The test of an `if`, a `while` or a match guard, which is also shown as an `Expression`.
    Condition(&'a Expr),
    /// What the function returns, which is also shown as an `Expression`.
    Returned(&'a Expr),
}

/// What surrounds a node.
pub(super) struct NodeContext<'a> {
    pub(super) text: &'a str,
    pub(super) exclusions: &'a DefaultExclusions<'a>,
    pub(super) parent: Option<&'a Expr>,
    pub(super) signature: Option<&'a Signature>,
}

/// One edit, and what the family knows about running it.
pub(super) struct Proposal {
    pub(super) operator: &'static str,
    /// What the mutant reports as replaced, which covers all of `changes`.
    pub(super) span: Span,
    /// In the order of the source.
    pub(super) changes: Vec<Change>,
    pub(super) target: SwitchTarget,
    pub(super) risk: Risk,
}

/// Where the edit's switch goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SwitchTarget {
    /// Around the node.
    Node,
    /// After the arm's pattern that stands here.
    Guard(Span),
    /// Around the function's body, because the edit changes a type.
    Body,
}

/// Why the plain edit might not compile even though its switch does, or the reverse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Risk {
    None,
    /// The edit takes this code away, which behind a switch would still inform type inference.
    Drops(Span),
    /// Only the compiler can tell.
    Unknown,
}

impl Proposal {
    fn new(operator: &'static str, span: Span, text: impl Into<String>) -> Self {
        Self::of_changes(operator, span, vec![Change::new(span, text)])
    }

    fn of_changes(operator: &'static str, span: Span, changes: Vec<Change>) -> Self {
        Self { operator, span, changes, target: SwitchTarget::Node, risk: Risk::None }
    }

    fn switched(self, target: SwitchTarget) -> Self {
        Self { target, ..self }
    }

    fn risking(self, risk: Risk) -> Self {
        Self { risk, ..self }
    }
}

/// Whether a condition binds names, which taking it away would leave undefined.
pub(super) fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) => binds(&chain.left) || binds(&chain.right),
        _ => false,
    }
}
