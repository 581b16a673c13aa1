//! From what an operator proposes at a node to an edit with a placement.

use std::rc::Rc;

use mutare_schema::Reason;
use syn::{Expr, Signature};

use super::inference::{Numbers, OpenVariables};
use super::{Narrow, Placement, anchor};
use crate::operators::{Node, Proposal, Risk, SwitchTarget};
use crate::syntax::{InsertionPoint, Span, span_of, token_span, words};

/// What the walk knows about the code around the node that it is at.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a> {
    pub(super) signature: Option<&'a Signature>,
    /// `None` in code that the compiler evaluates.
    pub(super) body: Option<usize>,
    /// Whether the body is constant code that must be thawed to hold a switch.
    pub(super) is_const: bool,
    /// Whether the code is in a function whose copies may hold edits of its constants.
    pub(super) can_copy_constants: bool,
    /// `None` where no type is evident.
    pub(super) open_variables: Option<Rc<OpenVariables>>,
    pub(super) numbers: Rc<Numbers>,
    pub(super) closure: Closure,
    pub(super) left_out: Option<Reason>,
    /// Whether nothing can be put around the node, as when a macro reads its text.
    pub(super) is_quoted: bool,
    pub(super) switches: Switches,
    pub(super) entry: Option<InsertionPoint>,
    pub(super) reach_point: Option<InsertionPoint>,
    /// Whether the node's temporaries are dropped after the variables of its block, as those of a
    /// last expression are before edition 2024.
    pub(super) outlives_locals: bool,
    /// Whether, without this statement, the one before it would be such a last expression.
    pub(super) hides_a_tail: bool,
    pub(super) parent: Option<&'a Expr>,
    /// The expressions that share their temporaries with the node, outermost first.
    pub(super) ancestors: Vec<&'a Expr>,
}

/// Which edits go in a copy of the whole body, which needs no trial.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Switches {
    #[default]
    Narrowest,
    /// The body has no name for a renamed copy, so each trial would take a build of its own.
    WideForATrial,
    /// The body is a template, whose types differ from one expansion to the next.
    Wide,
}

/// The closures and async blocks around a node.
#[derive(Clone, Copy, Default)]
pub(super) enum Closure {
    #[default]
    Outside,
    Borrowing(Span),
    /// The span of the innermost `move` closure or block.
    Moving(Span),
}

impl Surroundings<'_> {
    pub(super) fn enter_closure(&mut self, capture: Option<syn::Token![move]>, span: Span) {
        self.closure = match (capture, self.closure) {
            (Some(_), _) => Closure::Moving(span),
            (None, moving @ Closure::Moving(_)) => moving,
            (None, _) => Closure::Borrowing(span),
        };
    }

    /// For a constant that is declared here and cannot thaw. A copy of the function holds all its
    /// uses too.
    pub(super) fn of_a_local_constant(&self) -> Option<Self> {
        (self.body.is_some() && self.can_copy_constants).then(|| Self {
            body: self.body,
            open_variables: self.open_variables.clone(),
            is_quoted: true,
            switches: self.switches,
            entry: self.entry,
            reach_point: self.entry,
            ..Self::default()
        })
    }

    pub(super) fn place(&self, text: &str, node: Node, proposal: &Proposal) -> Option<Placement> {
        let (body, reach_point) = (self.body?, self.reach_point?);
        let changes_captures = self.changes_captures(text, node, proposal);
        let gone = proposal.changes.iter().map(|change| change.span);
        let retyped = gone.filter_map(|gone| self.numbers.typed_by(gone, text)).min();
        // Even a copy of the whole body would learn the number's type, from the opaque return type.
        if retyped.is_some() && self.open_variables.is_none() {
            return None;
        }
        let is_wide = self.is_quoted || self.switches == Switches::Wide;
        let narrow = match changes_captures || retyped.is_some() || is_wide {
            true => None,
            false => self.narrow(node, proposal),
        };
        let needs_trial = match (proposal.risk, &self.open_variables, narrow) {
            // Thawed code takes edits that constant code would not, but its operands are primitive.
            (Risk::None, ..) if self.is_const => {
                !matches!(node, Node::Expression(Expr::Binary(_) | Expr::Lit(_) | Expr::Unary(_)))
            }
            _ if self.is_const => true,
            (Risk::Unknown, ..) => true,
            (risk, None, _) => risk != Risk::None || narrow.is_none(),
            // A closure that captures less, or now only borrows, may not live or travel as far.
            (Risk::Drops(gone), Some(open), Some(_)) => {
                !matches!(self.closure, Closure::Outside) || open.are_named_in(gone)
            }
            // A copy of the whole body is checked just as the plain edit would be.
            (Risk::Drops(_), _, None) | (Risk::None, ..) => false,
        };
        let alters_flow = matches!(
            node,
            Node::Statement(_) | Node::Expression(Expr::Break(_) | Expr::Continue(_))
        );
        if needs_trial && self.switches != Switches::Narrowest && !self.is_const {
            let (narrow, reach_point) = (None, self.entry?);
            return Some(Placement { body, narrow, reach_point, needs_trial: false, alters_flow });
        }
        // What a closure owns and what type a number has can show without the edit being reached.
        let reach_point = match changes_captures {
            true => self.entry?,
            false => retyped.map_or(reach_point, InsertionPoint::Statements),
        };
        Some(Placement { body, narrow, reach_point, needs_trial, alters_flow })
    }

    fn narrow(&self, node: Node, proposal: &Proposal) -> Option<Narrow> {
        let expr = match (proposal.target, node) {
            (SwitchTarget::Body, _) | (_, Node::Function(_)) => return None,
            (SwitchTarget::Guard(pattern), _) => return Some(Narrow::Guard(pattern)),
            (_, Node::Statement(_)) if self.hides_a_tail => return None,
            (_, Node::Statement(_)) => return Some(Narrow::Statement(proposal.span)),
            (_, Node::Expression(expr) | Node::Condition(expr) | Node::Returned(expr)) => expr,
        };
        let anchor = anchor::find(expr, &self.ancestors);
        let outlives_locals = self.outlives_locals && !matches!(node, Node::Condition(_));
        match anchor {
            _ if outlives_locals && anchor::holds_temporaries(anchor) => None,
            Expr::Block(_)
            | Expr::ForLoop(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::Unsafe(_)
            | Expr::While(_) => Some(Narrow::Block(span_of(anchor))),
            _ => Some(Narrow::Expression(span_of(anchor))),
        }
    }

    /// Whether the edit may change what a closure owns, which no switch inside it can undo. A `move`
    /// closure owns all that it names; another owns only what it gives away, as a statement may.
    fn changes_captures(&self, text: &str, node: Node, proposal: &Proposal) -> bool {
        let mut gone = proposal.changes.iter().map(|change| change.span);
        match (self.closure, node) {
            (Closure::Moving(closure), _) => {
                gone.any(|gone| is_last_mention(text, gone, closure, &['!', ':']))
            }
            (Closure::Borrowing(closure), Node::Statement(_)) => gone.any(|gone| {
                self.gives_away(text, gone, closure)
                    || is_last_mention(text, gone, closure, &['!', ':', '('])
            }),
            _ => false,
        }
    }

    /// Whether `gone` may move a variable from outside `closure` into a call.
    fn gives_away(&self, text: &str, gone: Span, closure: Span) -> bool {
        let start = self.signature.map_or(closure.start, |it| token_span(&it.ident).end);
        let before = text.get(start..closure.start).unwrap_or_default();
        let arguments = gone.text(text).split(['(', ',']).skip(1);
        let mut names = arguments.filter_map(|it| it.split(')').next()).map(str::trim);
        gone.text(text).contains("drop(")
            || names.any(|name| {
                name.starts_with(char::is_lowercase) && words(before).any(|earlier| earlier == name)
            })
    }
}

/// Whether `gone` names a variable that the rest of `closure` does not.
fn is_last_mention(text: &str, gone: Span, closure: Span, after_other_names: &[char]) -> bool {
    let rest =
        || words(&text[closure.start..gone.start]).chain(words(&text[gone.end..closure.end]));
    let code = gone.text(text);
    words(code).any(|word| {
        let start = word.as_ptr().addr() - code.as_ptr().addr();
        let (before, after) = (&text[..gone.start + start], &code[start + word.len()..]);
        let is_a_member = before.ends_with('.') && !before.ends_with("..");
        let is_a_variable = !word.starts_with(char::is_uppercase)
            && !is_a_member
            && !after.starts_with(after_other_names)
            && (word == "self" || syn::parse_str::<syn::Ident>(word).is_ok());
        is_a_variable && rest().all(|other| other != word)
    })
}
