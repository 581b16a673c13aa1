//! What to change. A family is one file and one line in [`FAMILIES`]. None knows of switches.

mod binary;
mod clause;
mod collection;
mod condition;
mod date;
mod dropped_call;
mod equivalence;
mod gen_server;
mod literal;
mod operand_swap;
mod paired_call;
mod pin;
mod query;
mod rescue_type;
mod return_value;
mod statement;
mod unary;

use std::sync::LazyLock;

use mutare_language::span::Span;

pub(super) use self::equivalence::changes_nothing;
pub(super) use self::literal::OTHER_ATOM;
use super::syntax::{Call, Names, Node};

/// When two families make the same edit, the earlier one names it.
const FAMILIES: &[Family] = &[
    (binary::NAMES, binary::propose),
    (&["arithmetic", "bitwise", "logical"], unary::propose),
    (&["operand_swap"], operand_swap::propose),
    (&["atom", "boolean", "float", "integer", "regex", "string"], literal::propose),
    (&["date"], date::propose),
    (&["pin"], pin::propose),
    (&["query"], query::propose),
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
    /// One side of an `and` in a guard.
    Conjunct(Node<'a>),
    /// The patterns of one clause.
    Patterns(&'a [Node<'a>]),
    /// A keyword of an Ecto query, and the argument or keyword before it.
    QueryClause {
        before: Node<'a>,
        clause: Node<'a>,
    },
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
    /// The language of Ecto's queries, which looks like Elixir but has fewer forms.
    Query,
    /// An expression in a HEEx template, whose text and classes are no logic.
    Template,
}

impl Context {
    fn allows(self, operator: &str) -> bool {
        let is_logic = ["arithmetic", "boolean", "float", "integer", "logical", "relational"]
            .contains(&operator);
        match self {
            Self::Expression | Self::Pattern | Self::Guard => true,
            Self::Query => is_logic || operator == "query",
            Self::Template => is_logic || ["condition", "paired_call"].contains(&operator),
        }
    }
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
    FAMILIES.iter().flat_map(of_family).filter(|it| scope.context.allows(it.operator)).collect()
}
