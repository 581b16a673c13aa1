//! Where a subject has macros and constants, whose switches differ most from a plain edit.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use anyhow::Result;
use camino::Utf8Path;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::report::Mutant;

pub(crate) struct CompileTimeCode(BTreeMap<String, Ranges>);

#[derive(Default)]
struct Ranges(Vec<Range<usize>>);

impl CompileTimeCode {
    /// In the files of these mutants. One that does not parse counts as having none.
    pub(crate) fn of(root: &Utf8Path, mutants: &[&Mutant]) -> Result<Self> {
        let mut by_file = BTreeMap::new();
        for Mutant { file, .. } in mutants {
            if !by_file.contains_key(file) {
                let mut ranges = Ranges::default();
                let tree = syn::parse_file(&fs::read_to_string(root.join(file))?);
                tree.iter().for_each(|tree| ranges.visit_file(tree));
                by_file.insert(file.clone(), ranges);
            }
        }
        Ok(Self(by_file))
    }

    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        let mut ranges = self.0.get(&mutant.file).into_iter().flat_map(|it| &it.0);
        ranges.any(|range| range.start < mutant.start && mutant.end <= range.end)
    }
}

impl Visit<'_> for Ranges {
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.0.push(call.span().byte_range());
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(_) | syn::Item::Static(_) => self.0.push(item.span().byte_range()),
            syn::Item::Fn(it) if it.sig.constness.is_some() => self.0.push(it.span().byte_range()),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        match item {
            syn::ImplItem::Fn(it) if it.sig.constness.is_none() => self.visit_block(&it.block),
            _ => self.0.push(item.span().byte_range()),
        }
    }
}
