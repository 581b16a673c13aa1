//! The uses of associated constants. No variable can stand in for one, so each use is rewritten.

use mutare_language::Sources;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, ExprPath, Token};

use super::mentions::{Mentions, qualified_names};
use super::{Constant, File, Form, Users};
use crate::syntax::{Span, attributes, is_among, last_name, token_span};

/// They do not read their arguments as text.
pub(super) const EVALUATING: &[&str] = &[
    "assert_eq",
    "assert_ne",
    "eprintln",
    "format",
    "panic",
    "print",
    "println",
    "vec",
    "write",
    "writeln",
];

/// `Owner::NAME` as a value, in code that runs at run time. Test code counts.
pub(crate) struct PathUse {
    pub(crate) span: Span,
    pub(crate) owner: String,
    pub(crate) name: String,
}

pub(super) fn uses(tree: &syn::File, text: &str) -> Vec<PathUse> {
    let mut finder = UseFinder { text, around: Around::default(), found: Vec::new() };
    finder.visit_file(tree);
    finder.found.sort_by_key(|it| it.span);
    finder.found
}

/// Fixes each associated constant that the project evidently names where no use can be rewritten. The
/// compiler would find that too, at the cost of a build.
pub(super) fn fix_those_named_elsewhere(files: &mut [File], sources: &dyn Sources) {
    let paths = |it: &Constant| match it.form {
        Form::Associated(_) => {
            let owners = it.owner.as_deref().into_iter().chain(["Self"]);
            Vec::from_iter(owners.map(|owner| format!("{owner}::{}", it.name)))
        }
        _ => Vec::new(),
    };
    let constants = || files.iter().flat_map(|file| &file.constants);
    let associated = constants().filter(|it| matches!(it.form, Form::Associated(_)));
    let names = associated.map(|it| it.name.clone());
    let mut mentions = Mentions::of(constants().flat_map(paths).chain(names), sources);
    constants().for_each(|it| mentions.explain(&it.name));
    for file in files.iter() {
        for PathUse { span, name, .. } in &file.path_uses {
            qualified_names(file.text(*span)).chain([&**name]).for_each(|it| mentions.explain(it));
        }
    }
    for constant in files.iter_mut().flat_map(|file| &mut file.constants) {
        if !paths(constant).iter().all(|it| mentions.are_explained(it)) {
            constant.form = Form::Fixed;
        } else if let Form::Associated(value) = &mut constant.form
            && mentions.are_explained(&constant.name)
        {
            value.users = Users::InTheBuild;
        }
    }
}

struct UseFinder<'a> {
    text: &'a str,
    around: Around,
    found: Vec<PathUse>,
}

#[derive(Clone, Default)]
struct Around {
    /// What `Self` stands for.
    owner: String,
    is_run: bool,
    is_a_test: bool,
}

impl UseFinder<'_> {
    fn within(&mut self, change: impl FnOnce(&mut Around), visit: impl FnOnce(&mut Self)) {
        let outer = self.around.clone();
        change(&mut self.around);
        visit(self);
        self.around = outer;
    }
}

impl<'a> Visit<'a> for UseFinder<'_> {
    fn visit_item(&mut self, item: &'a syn::Item) {
        let change = |around: &mut Around| {
            around.is_run = false;
            around.owner = match item {
                syn::Item::Impl(block) if let syn::Type::Path(owner) = &*block.self_ty => {
                    last_name(&owner.path).map(ToString::to_string).unwrap_or_default()
                }
                _ => String::new(),
            };
        };
        self.within(change, |finder| visit::visit_item(finder, item));
    }

    fn visit_impl_item(&mut self, member: &'a syn::ImplItem) {
        self.within(|_| {}, |finder| visit::visit_impl_item(finder, member));
    }

    fn visit_trait_item(&mut self, member: &'a syn::TraitItem) {
        self.within(|_| {}, |finder| visit::visit_trait_item(finder, member));
    }

    // These two hold until the end of their item.
    fn visit_signature(&mut self, signature: &'a syn::Signature) {
        self.around.is_run = signature.constness.is_none();
    }

    fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
        self.around.is_a_test |= attributes::marks_test_code(attribute);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Const(_) => {}
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            Expr::Path(ExprPath { qself: None, path, .. }) if self.around.is_run => {
                let mut names = path.segments.iter().rev().map(|it| it.ident.to_string());
                let (Some(name), Some(owner)) = (names.next(), names.next()) else { return };
                let span = token_span(path);
                if name.starts_with(char::is_uppercase) && !span.text(self.text).contains('\n') {
                    let owner = if owner == "Self" { self.around.owner.clone() } else { owner };
                    self.found.push(PathUse { span, owner, name });
                }
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        // A test may expect the text of the product's assertion, but not that of its own.
        let is_known =
            |name| is_among(name, EVALUATING) || self.around.is_a_test && name == "assert";
        if call.path.get_ident().is_some_and(is_known) {
            let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
        }
    }

    fn visit_pat(&mut self, pattern: &'a syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.visit_expr(&guarded.guard);
        }
    }

    fn visit_type(&mut self, _: &'a syn::Type) {}
    fn visit_generic_argument(&mut self, _: &'a syn::GenericArgument) {}
}
