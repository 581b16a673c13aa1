//! Uses of constant items that no item's own code shows.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::visit::Visit;

use super::{Constant, File, Form};
use crate::syntax::{identifiers, token_span};

/// Adds to each item's names those in the macros that it calls.
pub(super) fn name_through_macros(files: &mut [File]) {
    let mut macros = BTreeMap::<String, BTreeSet<String>>::new();
    for (name, names) in files.iter_mut().flat_map(|file| std::mem::take(&mut file.macro_names)) {
        macros.entry(name).or_default().extend(names);
    }
    for Constant { names, .. } in files.iter_mut().flat_map(|file| &mut file.constants) {
        let mut waiting: Vec<_> =
            names.iter().filter_map(|name| macros.get(name)).flatten().collect();
        while let Some(name) = waiting.pop() {
            if names.insert(name.clone()) {
                waiting.extend(macros.get(name).into_iter().flatten());
            }
        }
    }
}

/// The lengths, patterns and discriminants of a file, where only a real constant will do.
pub(super) fn anonymous(tree: &syn::File) -> Vec<Constant> {
    struct Search(Vec<Constant>);
    impl Search {
        fn note(&mut self, code: &impl ToTokens) {
            let constant = Constant::new(token_span(code), Form::Fixed);
            self.0.push(Constant { names: identifiers(code), ..constant });
        }
    }
    impl Visit<'_> for Search {
        fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
            self.note(&array.len);
            self.visit_expr(&array.expr);
        }

        fn visit_type_array(&mut self, array: &syn::TypeArray) {
            self.note(&array.len);
            self.visit_type(&array.elem);
        }

        fn visit_variant(&mut self, variant: &syn::Variant) {
            variant.discriminant.iter().for_each(|(_, value)| self.note(value));
            self.visit_fields(&variant.fields);
        }

        // Under another name, its uses could not be told.
        fn visit_use_rename(&mut self, import: &syn::UseRename) {
            self.note(&import.ident);
        }

        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            if pattern.ident.to_string().starts_with(char::is_uppercase) {
                self.note(&pattern.ident);
            }
        }
    }
    let mut search = Search(Vec::new());
    search.visit_file(tree);
    search.0
}
