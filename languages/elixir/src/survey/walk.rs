//! The state of a walk through one file.

use std::collections::HashMap;

use mutare_language::span::Span;
use mutare_schema::Reason;

use super::attribute::ModuleAttributes;
use super::edit::Site;
use super::point_finder::PointFinder;
use super::{Attribute, Definition, Edit, SwitchPlacement};
use crate::operators::{self, Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::{Call, Fragment, Macros, Names, Node};

/// Kernel's macros that bind variables in their caller.
const BINDERS: [&str; 2] = ["destructure", "var!"];

pub(super) struct Walk<'a> {
    pub(super) text: &'a str,
    pub(super) macros: &'a Macros,
    pub(super) fragments: &'a [Fragment],
    pub(super) names: Names,
    pub(super) modules: Vec<&'a str>,
    pub(super) function: Function<'a>,
    /// How many clauses each function has.
    pub(super) clause_counts: HashMap<String, usize>,
    pub(super) module_attributes: ModuleAttributes<'a>,
    pub(super) edits: Vec<Edit>,
    pub(super) definitions: Vec<Definition>,
    pub(super) attributes: Vec<Attribute>,
    pub(super) templates: Vec<Span>,
    pub(super) points: PointFinder,
    pub(super) trusted: Vec<(String, Span)>,
}

#[derive(Default)]
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) item: String,
    /// The clause, if it has `unquote` fragments, which are filled in before a switch inside the
    /// clause could read its mutants.
    pub(super) templated: Option<Span>,
}

/// Where the walk stands.
#[derive(Clone, Copy)]
pub(super) struct WalkPosition {
    pub(super) context: Context,
    /// The nearest place for a switch around this code.
    pub(super) placement: Option<SwitchPlacement>,
    pub(super) wide: Option<SwitchPlacement>,
    /// Whether something reads this code as syntax, so that no switch may go inside.
    pub(super) is_sealed: bool,
    /// Whether that is a macro, and not one of Kernel's.
    pub(super) is_read: bool,
    /// There, `@name` is no attribute.
    pub(super) is_in_a_template: bool,
    pub(super) left_out: Option<Reason>,
}

impl WalkPosition {
    pub(super) const OPEN: Self = Self {
        context: Context::Expression,
        placement: None,
        wide: None,
        is_sealed: false,
        is_read: false,
        is_in_a_template: false,
        left_out: None,
    };

    pub(super) fn sealed(self) -> Self {
        Self { is_sealed: true, ..self }
    }

    pub(super) fn read(self) -> Self {
        Self { is_read: true, ..self.sealed() }
    }

    pub(super) fn within(self, context: Context) -> Self {
        Self { context, ..self.sealed() }
    }

    pub(super) fn placed(self, placement: SwitchPlacement) -> Self {
        if self.is_sealed { self } else { Self { placement: Some(placement), ..self } }
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(root: Node<'a>, fragments: &'a [Fragment], macros: &'a Macros) -> Self {
        let mut names = Names::default();
        names.learn(root);
        Self {
            text: root.file,
            macros,
            fragments,
            names,
            modules: Vec::new(),
            function: Function::default(),
            clause_counts: HashMap::new(),
            module_attributes: ModuleAttributes::default(),
            edits: Vec::new(),
            definitions: Vec::new(),
            attributes: Vec::new(),
            templates: Vec::new(),
            points: PointFinder::default(),
            trusted: Vec::new(),
        }
    }

    /// A switch goes around `node` unless that would trap a variable.
    pub(super) fn at(&self, node: Node, spot: WalkPosition) -> WalkPosition {
        let has_switch = spot.placement.is_some_and(|placement| placement.span() == node.span());
        let may_bind = |call: &Call| call.is_local(&BINDERS) || self.is_own_macro(call);
        if spot.is_sealed || has_switch || node.leaks(&may_bind) {
            return spot;
        }
        spot.placed(SwitchPlacement::Expression(node.span()))
    }

    pub(super) fn is_own_macro(&self, call: &Call) -> bool {
        let is_on_a_value = call.receiver.is_some_and(|it| it.kind() != "alias");
        !is_on_a_value && self.macros.ordinary.contains(call.name.text())
    }

    pub(super) fn trust(&mut self, name: &str, node: Node) {
        self.trusted.push((name.to_owned(), node.span()));
    }

    /// Adds the edits that the operators propose for `site`.
    pub(super) fn offer(&mut self, site: OperatorInput, spot: WalkPosition) {
        let scope = Surroundings {
            context: spot.context,
            names: &self.names,
            function: self.function.name,
        };
        for Proposal { operator, span, replacement } in operators::propose(site, &scope) {
            let equivalent =
                operators::changes_nothing(site, operator).then_some(Reason::Equivalent);
            self.edits.push(Edit {
                operator,
                item: self.function.item.clone(),
                span,
                replacement,
                sites: Vec::from_iter(self.site(span, spot)),
                edited_value: None,
                left_out: spot.left_out.or(equivalent),
                conditional: None,
            });
        }
    }

    /// `None` where no switch can go.
    pub(super) fn site(&self, span: Span, spot: WalkPosition) -> Option<Site> {
        let usable = |placement: SwitchPlacement| match self.function.templated {
            Some(clause) if placement.span().text(self.text).contains("unquote") => {
                SwitchPlacement::Clause(clause)
            }
            _ => placement,
        };
        let (narrow, wide) = (usable(spot.placement?), spot.wide.map(usable));
        Some(Site { span, narrow, wide, is_read: spot.is_read })
    }
}
