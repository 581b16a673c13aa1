//! One pass over a file's tree that shows every node to every operator.

mod code;
mod items;
mod macros;

use std::collections::{BTreeSet, HashSet};

use mutare_schema::Reason;
use syn::visit::Visit;
use syn::{Attribute, Expr};

use super::inference::ConcreteFunctions;
use super::placing::Surroundings;
use super::pure::PureExpressions;
use super::uses::{Definition, FileUses};
use super::{
    Body, Constant, Edit, File, MacroItem, associated, constant_uses, constants, separation,
};
use crate::macro_arguments::MacroArguments;
use crate::operators::{DefaultExclusions, FAMILIES, Node, NodeContext, OwnNames, changes_nothing};
use crate::points::Points;
use crate::syntax::templates::{self, METAVARIABLE, Repetition};
use crate::syntax::{Source, Span, attributes};

pub(super) fn file(source: Source, tree: &syn::File, own: &OwnNames) -> File {
    let exclusions = DefaultExclusions::new(&source.text, own);
    let (macros, functions) = (MacroArguments::of(tree, &exclusions), ConcreteFunctions::of(tree));
    let mut walk = Walk {
        text: &source.text,
        knows_its_lines: ["line!", "Location"].iter().any(|word| source.text.contains(word)),
        exclusions: &exclusions,
        macros: &macros,
        functions: &functions,
        moved_types: &constants::moved_types(tree),
        pure: PureExpressions::of(tree, &source.text),
        names: Vec::new(),
        attrs: Vec::new(),
        returned: HashSet::new(),
        around: Surroundings::default(),
        bodies: Vec::new(),
        constants: constant_uses::anonymous(tree),
        definitions: Vec::new(),
        imports: Vec::new(),
        variants: Vec::new(),
        macro_names: Vec::new(),
        repetitions: Vec::new(),
        macro_items: Vec::new(),
        edits: Vec::new(),
        conditions: Vec::new(),
        points: Points::default(),
    };
    walk.attributes(&tree.attrs);
    tree.items.iter().for_each(|item| walk.visit_item(item));
    let Walk {
        macro_names,
        bodies,
        constants,
        definitions,
        imports,
        variants,
        macro_items,
        edits,
        points,
        conditions,
        ..
    } = walk;
    let watches = separation::count(&edits);
    let path_uses = associated::uses(tree, &source.text);
    File {
        macro_names,
        path_uses,
        uses: FileUses::of(tree, &source.text, definitions),
        watches,
        source,
        bodies,
        constants,
        imports,
        variants,
        macro_items,
        edits,
        points,
        conditions,
    }
}

struct Walk<'a> {
    text: &'a str,
    /// Whether the code may notice a moved line, which is a change that no switch would make.
    knows_its_lines: bool,
    exclusions: &'a DefaultExclusions<'a>,
    macros: &'a MacroArguments<'a>,
    functions: &'a ConcreteFunctions,
    moved_types: &'a BTreeSet<String>,
    pure: PureExpressions,
    /// The path of the item that the walk is in.
    names: Vec<String>,
    attrs: Vec<Attr>,
    /// The expressions whose value the function returns.
    returned: HashSet<*const Expr>,
    around: Surroundings<'a>,
    bodies: Vec<Body>,
    constants: Vec<Constant>,
    definitions: Vec<Definition>,
    imports: Vec<Span>,
    variants: Vec<Span>,
    macro_names: Vec<(String, BTreeSet<String>)>,
    /// Those of the `macro_rules!` that the walk is in.
    repetitions: Vec<Repetition>,
    macro_items: Vec<MacroItem>,
    edits: Vec<Edit>,
    conditions: Vec<String>,
    points: Points,
}

/// What an attribute or a macro says about the code that the walk is in.
#[derive(PartialEq, Eq)]
enum Attr {
    Test,
    Condition(String),
    MayRewrite,
    /// In this call or definition of a macro that mutare does not know.
    InMacro(Span),
    /// In a rule of a `macro_rules!`.
    Template,
}

impl<'a> Walk<'a> {
    fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            if attributes::marks_test_code(attribute) {
                self.attrs.push(Attr::Test);
            } else if let Some(condition) = attributes::condition(attribute) {
                // What a macro quotes may be compiled elsewhere, or never.
                self.attrs.extend((!self.around.is_quoted).then_some(Attr::Condition(condition)));
            } else if attributes::may_rewrite(attribute) {
                self.attrs.push(Attr::MayRewrite);
            }
        }
    }

    /// Visits a node that can have attributes, which end with it.
    fn attributed(&mut self, visit: impl FnOnce(&mut Self)) {
        let depth = self.attrs.len();
        visit(self);
        self.attrs.truncate(depth);
    }

    fn within(&mut self, around: Surroundings<'a>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.around, around);
        visit(self);
        self.around = outer;
    }

    /// Runs after a node's children are visited, when its attributes are known.
    fn propose(&mut self, node: Node) {
        if self.attrs.contains(&Attr::Test) {
            return;
        }
        let Surroundings { parent, signature, .. } = self.around;
        let place = NodeContext { text: self.text, exclusions: self.exclusions, parent, signature };
        for proposal in FAMILIES.iter().flat_map(|family| (family.propose)(node, &place)) {
            let mut spans = proposal.changes.iter().map(|it| it.span).chain([proposal.span]);
            if !spans.all(|span| self.is_whole(span))
                || self.repetitions.iter().any(|it| it.is_emptied_by(&proposal.changes))
            {
                continue;
            }
            let placement = self.around.place(self.text, node, &proposal);
            let separation = separation::of(node, &proposal, self.text, &self.pure);
            let equivalent = changes_nothing(node, &proposal, &place).then_some(Reason::Equivalent);
            let condition = self.condition();
            let changes = proposal.changes.into_iter().map(|change| match self.knows_its_lines {
                true => change.keeping_lines(self.text),
                false => change,
            });
            self.edits.push(Edit {
                operator: proposal.operator,
                item: self.item_path(),
                span: proposal.span,
                changes: changes.collect(),
                condition,
                left_out: self.around.left_out.or(equivalent),
                is_in_a_macro: self.outermost_macro().is_some(),
                placement,
                separation,
            });
        }
    }

    fn item_path(&self) -> String {
        self.names.join("::").replace(METAVARIABLE, "$")
    }

    fn outermost_macro(&self) -> Option<Span> {
        self.attrs.iter().find_map(|attr| match attr {
            Attr::InMacro(tokens) => Some(*tokens),
            _ => None,
        })
    }

    fn is_whole(&self, code: Span) -> bool {
        !self.attrs.contains(&Attr::Template) || templates::is_whole(code.text(self.text))
    }

    fn has_a_repetition(&self, code: Span) -> bool {
        self.attrs.contains(&Attr::Template)
            && (templates::has_a_repetition(code.text(self.text)) || !self.is_whole(code))
    }

    /// The position among the file's conditions of the `#[cfg]` attributes now in force.
    fn condition(&mut self) -> usize {
        let run = self.attrs.iter().filter_map(|attr| match attr {
            Attr::Condition(text) => Some(text.as_str()),
            _ => None,
        });
        attributes::intern(&mut self.conditions, run.collect())
    }
}
