//! Finding every edit of a workspace, and where its switch can go.

mod anchor;
mod associated;
mod catalog;
mod constant_uses;
mod constants;
mod copying;
mod crawl;
mod inference;
mod mentions;
mod placing;
mod pure;
mod separation;
mod table;
mod uses;
mod walk;

use std::collections::BTreeSet;

pub(super) use associated::PathUse;
pub use catalog::Catalog;
pub(super) use catalog::{BodyId, ConstantId, MacroId, on_a_large_stack};
pub(super) use constants::{Constant, Form, Users, Value};
pub(super) use copying::{gives_an_impl_to_a_macro, has_outside_impl, returns};
pub use crawl::{CrateRoot, Role};
use mutare_schema::Reason;
pub(super) use separation::Comparison;
pub(super) use table::{BorrowedArray, Table};
pub(super) use uses::{Definition, DefinitionId, Name, Shape, Uses};

use super::points::Points;
use super::syntax::{Change, InsertionPoint, Source, Span, words};

/// One source file and what was found in it.
pub(super) struct File {
    pub(super) source: Source,
    pub(super) bodies: Vec<Body>,
    pub(super) constants: Vec<Constant>,
    pub(super) path_uses: Vec<PathUse>,
    pub(super) uses: uses::FileUses,
    /// Each `macro_rules!`, with the identifiers in it, until the catalog has taken them.
    macro_names: Vec<(String, BTreeSet<String>)>,
    /// Each `use` item.
    pub(super) imports: Vec<Span>,
    /// The name of each variant of an `enum`.
    variants: Vec<Span>,
    /// In order, and none inside another.
    pub(super) macro_items: Vec<MacroItem>,
    pub(super) edits: Vec<Edit>,
    pub(super) points: Points,
    /// Each distinct run of `#[cfg]` attributes that an edit stands under.
    pub(super) conditions: Vec<String>,
    /// How many distinct comparisons the edits' separations name.
    pub(super) watches: u32,
}

/// Their code names nothing that their input does not.
const PLAIN_DERIVES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd \
    serde Deserialize Serialize thiserror Error clap Args Parser Subcommand ValueEnum";

impl File {
    /// The compiler does not list the uses of a deprecated item that a derive has written.
    pub(super) fn may_hide_uses(&self) -> bool {
        let lists = self.source.text.split("derive(").skip(1).filter_map(|it| it.split(')').next());
        lists
            .flat_map(words)
            .any(|name| !name.is_empty() && words(PLAIN_DERIVES).all(|it| it != name))
    }

    pub(super) fn text(&self, span: Span) -> &str {
        span.text(&self.source.text)
    }
}

/// A function or a constant among a macro's tokens. The macro may drop it, or refuse added text.
pub(super) struct MacroItem {
    /// Its body or value.
    pub(super) code: InsertionPoint,
    /// The outermost call or definition that it is in.
    pub(super) tokens: Span,
}

/// Code that runs at run time, and that the compiler checks as one piece.
pub(super) struct Body {
    /// The whole function, attributes included.
    pub(super) item: Span,
    /// The function's name, if a renamed copy can stand beside it.
    pub(super) name: Option<Span>,
    /// All the code inside the body.
    pub(super) entry: InsertionPoint,
    /// The bodies of its loops and closures.
    pub(super) repeats: Vec<InsertionPoint>,
    /// Statements and match arms that a call may precede, in the order of their starts.
    pub(super) parts: Vec<InsertionPoint>,
    /// Whether an attribute may hand the body to a macro.
    pub(super) may_be_rewritten: bool,
    /// A `const fn` or a computed value must be thawed before it can hold a switch.
    pub(super) is_const: bool,
    pub(super) returns: Returns,
    /// A template's return type, if a caller could make an `impl Trait` of it.
    pub(super) given_type: Option<Span>,
}

/// Whether copies of a body have the type that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returns {
    Named,
    /// An `impl Iterator` from its last expression, so each copy can be a side of an `Either`.
    Iterator,
    /// Some other `impl Trait`.
    Opaque,
}

pub(super) struct Edit {
    pub(super) operator: &'static str,
    pub(super) item: String,
    pub(super) span: Span,
    pub(super) changes: Vec<Change>,
    /// A position in [`File::conditions`].
    pub(super) condition: usize,
    /// Why the edit is left out unless the policy asks for it.
    pub(super) left_out: Option<Reason>,
    pub(super) is_in_a_macro: bool,
    /// `None` in code that the compiler evaluates.
    pub(super) placement: Option<Placement>,
    /// The edit changes nothing unless one of these comparisons shows one of its orders. Empty if
    /// that is not known.
    pub(super) separation: Vec<(Comparison, separation::Orders)>,
}

/// How an edit sits behind a switch.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// A position in [`File::bodies`].
    pub(super) body: usize,
    /// `None` when only a switch around the whole body will do.
    pub(super) narrow: Option<Narrow>,
    /// Where the edit counts as reached when its switch is around the whole body.
    pub(super) reach_point: InsertionPoint,
    /// Whether the plain edit must be seen to compile before the switch is trusted.
    pub(super) needs_trial: bool,
    /// Whether the switch can cause an error far away, by skipping a move, an assignment or a jump.
    pub(super) alters_flow: bool,
}

/// A switch around no more code than it must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Narrow {
    Statement(Span),
    Expression(Span),
    /// An expression that ends in a block, and so may have no `;` or `,` after it.
    Block(Span),
    /// A guard after this pattern.
    Guard(Span),
}

impl Narrow {
    pub(super) fn span(self) -> Span {
        let (Self::Statement(span)
        | Self::Expression(span)
        | Self::Block(span)
        | Self::Guard(span)) = self;
        span
    }
}
