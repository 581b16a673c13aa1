//! The other files that a file brings into its crate.

use camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Item, ItemMacro, ItemMod, LitStr};

use super::attributes;

/// A file that may belong to a crate. Its paths may hold `.` and `..`.
#[derive(Clone, Debug)]
pub(crate) struct ModuleFile {
    pub(crate) path: Utf8PathBuf,
    /// Where the files of its own `mod` declarations are.
    folder: Utf8PathBuf,
    /// Whether `#[mutants::skip]` is on its declaration, or on a module around that.
    pub(crate) is_skipped: bool,
}

impl ModuleFile {
    /// A crate root, a `mod.rs`, or a file named by `#[path]` or `include!`.
    pub(crate) fn with_modules_beside(path: Utf8PathBuf) -> Self {
        let folder = path.parent().map(Utf8Path::to_owned).unwrap_or_default();
        Self { path, folder, is_skipped: false }
    }

    /// Each place where a file that `tree` declares outside test code may be.
    pub(crate) fn children(&self, tree: &syn::File) -> Vec<Self> {
        let beside = self.path.parent().unwrap_or(Utf8Path::new(""));
        let (folder, base) = (self.folder.clone(), beside.to_owned());
        let mut finder = Finder { beside, folder, base, found: Vec::new(), macros: Vec::new() };
        if !tree.attrs.iter().any(attributes::marks_test_code) {
            finder.visit_file(tree);
        }
        skip_if(
            self.is_skipped || tree.attrs.iter().any(attributes::skips_mutants),
            &mut finder.found,
        );
        finder.found
    }
}

fn skip_if(is_skipped: bool, modules: &mut [ModuleFile]) {
    modules.iter_mut().for_each(|module| module.is_skipped |= is_skipped);
}

struct Finder<'a> {
    beside: &'a Utf8Path,
    folder: Utf8PathBuf,
    /// What `#[path]` is relative to.
    base: Utf8PathBuf,
    found: Vec<ModuleFile>,
    /// The macros defined so far that declare a module for a name that they are given.
    macros: Vec<syn::Ident>,
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.attrs.iter().any(attributes::marks_test_code) {
            return;
        }
        let known = self.found.len();
        let metas = || module.attrs.iter().map(|attribute| &attribute.meta);
        let named = metas().find_map(attributes::path).map(|path| self.base.join(path));
        let folder = self.folder.join(module.ident.unraw().to_string());
        if module.content.is_some() {
            let inner = named.unwrap_or(folder);
            let outer_folder = std::mem::replace(&mut self.folder, inner.clone());
            let outer_base = std::mem::replace(&mut self.base, inner);
            visit::visit_item_mod(self, module);
            (self.folder, self.base) = (outer_folder, outer_base);
        } else if let Some(path) = named {
            self.found.push(ModuleFile::with_modules_beside(path));
        } else {
            let conditional = metas().flat_map(attributes::conditional_paths);
            let paths = conditional.map(|path| self.base.join(path)).chain([folder.join("mod.rs")]);
            self.found.extend(paths.map(ModuleFile::with_modules_beside));
            self.found.push(ModuleFile {
                path: folder.with_extension("rs"),
                folder,
                is_skipped: false,
            });
        }
        skip_if(module.attrs.iter().any(attributes::skips_mutants), &mut self.found[known..]);
    }

    fn visit_item_macro(&mut self, item: &ItemMacro) {
        if item.attrs.iter().any(attributes::marks_test_code) {
            return;
        }
        if item.mac.path.is_ident("include")
            && let Ok(path) = item.mac.parse_body::<LitStr>()
        {
            self.found.push(ModuleFile::with_modules_beside(self.beside.join(path.value())));
        }
        if item.mac.tokens.to_string().contains("mod $") {
            self.macros.extend(item.ident.clone());
        } else if self.macros.iter().any(|name| item.mac.path.is_ident(name)) {
            let names = item.mac.tokens.clone().into_iter();
            for module in names.filter_map(|name| syn::parse2(quote::quote!(mod #name;)).ok()) {
                self.visit_item_mod(&module);
            }
        }
        self.search_macro(item.mac.tokens.clone());
    }
}

impl Finder<'_> {
    /// Macros such as `cfg_if!` hold declarations among tokens of their own.
    fn search_macro(&mut self, tokens: TokenStream) {
        let search = |input: ParseStream| {
            while !input.is_empty() {
                let declares_a_module = input.fork().parse::<ItemMod>().is_ok();
                if declares_a_module {
                    self.visit_item(&input.parse::<Item>()?);
                } else if let TokenTree::Group(group) = input.parse()? {
                    self.search_macro(group.stream());
                }
            }
            Ok(())
        };
        // Any token is accepted above, so an error only says that a nested parse left some over.
        let _ = search.parse2(tokens);
    }
}
