//! Where the source asks not to be mutated: `mutare:ignore` comments and `#[mutants::skip]`.

use mutare_language::skips::{self, SkipRequest};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Arm, Attribute, Expr, FieldValue, ImplItem, Item, Stmt, TraitItem};

use super::span::{bytes_of, span_with_attributes};
use super::{Span, attributes, branches, fragments};

pub(super) fn find(text: &str, tokens: TokenStream, tree: &syn::File) -> Vec<SkipRequest> {
    let mut requests = Vec::new();
    if text.contains(skips::MARKER) {
        let mut code = Vec::new();
        collect_code(text, tokens, &mut code);
        requests = skips::in_comments(text, |offset| {
            let next = code.get(code.partition_point(|token| token.end <= offset));
            next.is_none_or(|token| offset < token.start)
        });
    }
    if text.contains("mutants") {
        let mut finder = SkipFinder { pending: Vec::new(), found: requests };
        finder.visit_file(tree);
        finder.cover(0..text.len());
        requests = finder.found;
    }
    requests
}

/// The request for a file whose `mod` declaration has the attribute.
pub(crate) fn whole_file(text: &str) -> SkipRequest {
    let note = "#[mutants::skip] on its module".to_owned();
    SkipRequest { line: 1, note, bytes: Ok(0..text.len()) }
}

fn collect_code(text: &str, tokens: TokenStream, code: &mut Vec<Span>) {
    for token in tokens {
        let span = bytes_of(token.span());
        match token {
            // A doc comment is lexed into tokens that all have the comment's span.
            _ if ["//", "/*"].iter().any(|opening| span.text(text).starts_with(opening)) => {}
            TokenTree::Group(group) => {
                code.push(bytes_of(group.span_open()));
                collect_code(text, group.stream(), code);
                code.push(bytes_of(group.span_close()));
            }
            _ => code.push(span),
        }
    }
}

struct SkipFinder {
    /// The lines of the skip attributes on the node being visited.
    pending: Vec<u32>,
    found: Vec<SkipRequest>,
}

impl SkipFinder {
    fn node(&mut self, node: &impl ToTokens, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.pending);
        visit(self);
        if !self.pending.is_empty() {
            let span = span_with_attributes(node);
            self.cover(span.start..span.end);
        }
        self.pending = outer;
    }

    fn cover(&mut self, bytes: std::ops::Range<usize>) {
        let note = "#[mutants::skip]";
        let request = |line| SkipRequest { line, note: note.to_owned(), bytes: Ok(bytes.clone()) };
        self.found.extend(self.pending.drain(..).map(request));
    }
}

impl<'a> Visit<'a> for SkipFinder {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        if attributes::skips_mutants(attribute) {
            self.pending.push(attribute.pound_token.span.start().line as u32);
        }
    }

    fn visit_item(&mut self, item: &'a Item) {
        // The module's own file gets the request.
        if !matches!(item, Item::Mod(module) if module.content.is_none()) {
            self.node(item, |finder| visit::visit_item(finder, item));
        }
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        match &branches::of(call)[..] {
            [] => fragments::of(call).iter().for_each(|fragment| fragment.show_to(self)),
            branches => branches.iter().for_each(|branch| self.visit_block(&branch.block)),
        }
    }

    fn visit_impl_item(&mut self, item: &'a ImplItem) {
        self.node(item, |finder| visit::visit_impl_item(finder, item));
    }

    fn visit_trait_item(&mut self, item: &'a TraitItem) {
        self.node(item, |finder| visit::visit_trait_item(finder, item));
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.node(statement, |finder| visit::visit_stmt(finder, statement));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.node(expr, |finder| visit::visit_expr(finder, expr));
    }

    fn visit_arm(&mut self, arm: &'a Arm) {
        self.node(arm, |finder| visit::visit_arm(finder, arm));
    }

    fn visit_field_value(&mut self, field: &'a FieldValue) {
        self.node(field, |finder| visit::visit_field_value(finder, field));
    }
}
