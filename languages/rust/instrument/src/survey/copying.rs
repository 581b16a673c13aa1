//! Whether copies of a function's body can stand beside it, and share its type.

use proc_macro2::TokenTree;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, ReturnType, Signature, Stmt, Type};

use super::Returns;
use crate::operators::is_an_opaque_iterator;
use crate::syntax::{Span, token_span, words};

pub(crate) fn returns(signature: &Signature, block: &Block, text: &str) -> Returns {
    let mentions = |span: Span, keyword| words(span.text(text)).any(|word| word == keyword);
    match &signature.output {
        ReturnType::Type(_, written) if is_an_opaque_iterator(written) && !returns_early(block) => {
            Returns::Iterator
        }
        ReturnType::Type(_, written) if mentions(token_span(written), "impl") => Returns::Opaque,
        _ => Returns::Named,
    }
}

/// A `return` in a closure or in an inner item is not the function's.
fn returns_early(block: &Block) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_item(&mut self, _: &Item) {}

        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Return(_) => self.0 = true,
                Expr::Async(_) | Expr::Closure(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut search = Search(false);
    search.visit_block(block);
    search.0
}

/// Whether the block has an `impl` for a type that it does not declare. Such an `impl` is seen
/// outside, so a copy would conflict with it, and other code may not compile without it.
pub(crate) fn has_outside_impl(block: &Block) -> bool {
    #[derive(Default)]
    struct Search<'a> {
        declared: Vec<&'a syn::Ident>,
        implemented: Vec<&'a Type>,
    }
    impl<'a> Visit<'a> for Search<'a> {
        fn visit_item(&mut self, item: &'a Item) {
            match item {
                Item::Enum(local) => self.declared.push(&local.ident),
                Item::Struct(local) => self.declared.push(&local.ident),
                Item::Impl(block) => self.implemented.push(&block.self_ty),
                _ => {}
            }
            visit::visit_item(self, item);
        }
    }
    let mut search = Search::default();
    search.visit_block(block);
    !search.implemented.iter().all(|owner| {
        matches!(owner, Type::Path(named) if search.declared.contains(&&named.path.segments[0].ident))
    })
}

pub(crate) fn gives_an_impl_to_a_macro(block: &Block) -> bool {
    block.stmts.iter().any(|statement| match statement {
        Stmt::Macro(call)
            if !call.mac.path.segments.iter().any(|it| it.ident.to_string().contains("quote")) =>
        {
            call.mac
                .tokens
                .clone()
                .into_iter()
                .any(|it| matches!(it, TokenTree::Ident(word) if word == "impl"))
        }
        _ => false,
    })
}
