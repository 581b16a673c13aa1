//! The outermost functions of a file, those of its tests included.

use syn::visit::Visit;
use syn::{Block, Signature};

use crate::survey::Returns;
use crate::survey::constants::any_may_not_end;
use crate::survey::copying::{gives_an_impl_to_a_macro, has_outside_impl, returns};
use crate::syntax::{InsertionPoint, Span};

pub(super) struct Function {
    /// All the code inside its body.
    pub(super) code: Span,
    /// Whether a copy of that code, beside it, is checked just as it would be alone.
    pub(super) can_be_copied: bool,
}

pub(super) fn outermost(tree: &syn::File, text: &str) -> Vec<Function> {
    let mut search = Search { text, found: Vec::new() };
    search.visit_file(tree);
    search.found
}

struct Search<'a> {
    text: &'a str,
    found: Vec<Function>,
}

impl Search<'_> {
    fn note(&mut self, signature: &Signature, block: &Block) {
        let can_be_copied = signature.constness.is_none()
            && returns(signature, block, self.text) == Returns::Named
            && !has_outside_impl(block)
            && !gives_an_impl_to_a_macro(block)
            && !any_may_not_end(block);
        self.found
            .push(Function { code: InsertionPoint::in_block(block, 0).span(), can_be_copied });
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.note(&it.sig, &it.block);
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.note(&it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        it.default.iter().for_each(|block| self.note(&it.sig, block));
    }
}
