//! What to change. A family is one file and one line in [`FAMILIES`]. None knows of switches.

mod binary;
mod clause;
mod collection;
mod condition;
mod dropped_call;
mod gen_server;
mod literal;
mod operand_swap;
mod paired_call;
mod rescue_type;
mod return_value;
mod statement;
mod unary;

use std::sync::LazyLock;

use mutare_language::span::Span;

use super::syntax::{Call, Names, Node};

/// When two families make the same edit, the earlier one names it.
const FAMILIES: &[Family] = &[
    (binary::NAMES, binary::propose),
    (&["arithmetic", "bitwise", "logical"], unary::propose),
    (&["operand_swap"], operand_swap::propose),
    (&["atom", "boolean", "float", "integer", "regex", "string"], literal::propose),
    (&["list", "map"], collection::propose),
    (&["condition", "guard"], condition::propose),
    (&["paired_call"], paired_call::propose),
    (&["call", "default_argument", "pipe_stage"], dropped_call::propose),
    (&["gen_server"], gen_server::propose),
    (&["rescue_type"], rescue_type::propose),
    (&["clause"], clause::propose),
    (&["statement"], statement::propose),
    (&["return_value"], return_value::propose),
];

pub(super) static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| FAMILIES.iter().flat_map(|(names, _)| *names).copied().collect());

/// The names that a policy has for the family's operators, and what the family proposes.
type Family = (&'static [&'static str], fn(OperatorInput, &Surroundings) -> Vec<Proposal>);

/// A piece of code, by the part that it plays.
#[derive(Clone, Copy)]
pub(super) enum OperatorInput<'a> {
    Term(Node<'a>),
    Call(&'a Call<'a>),
    Condition(Node<'a>),
    Guard(Node<'a>),
    /// A statement whose value is not used.
    Statement(Node<'a>),
    /// The last statement of a function.
    Result(Node<'a>),
    /// A clause that has siblings.
    Clause(Node<'a>),
    /// A `<-` of `with`.
    Step(Node<'a>),
    /// What stands before the `->` of a `rescue` clause.
    Rescued(Node<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Expression,
    Pattern,
    Guard,
}

pub(super) struct Surroundings<'a> {
    pub(super) context: Context,
    pub(super) names: &'a Names,
    /// The name of the enclosing function.
    pub(super) function: &'a str,
}

pub(super) struct Proposal {
    pub(super) operator: &'static str,
    pub(super) span: Span,
    pub(super) replacement: String,
}

impl Proposal {
    fn new(operator: &'static str, span: Span, replacement: impl Into<String>) -> Self {
        Self { operator, span, replacement: replacement.into() }
    }

    /// Adds a space where the replacement would join the word before it, as in `if(x)` or `not(x)`.
    fn instead_of(operator: &'static str, node: Node, replacement: &str) -> Self {
        let span = node.span();
        let gap = if node.file[..span.start].ends_with(char::is_alphanumeric) { " " } else { "" };
        Self::new(operator, span, format!("{gap}{replacement}"))
    }
}

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let of_family = |(names, propose): &Family| {
        let proposals = propose(site, scope);
        debug_assert!(proposals.iter().all(|it| names.contains(&it.operator)));
        proposals
    };
    FAMILIES.iter().flat_map(of_family).collect()
}
