//! The other files that a file brings into its crate.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMacro, ItemMod, LitStr, Macro, Stmt};

use super::source::check_nesting;
use super::{attributes, branches};

/// A file that may belong to a crate. The paths may hold `.` and `..`.
#[derive(Clone, Debug)]
pub(crate) struct ModuleFile {
    pub(crate) path: Utf8PathBuf,
    /// Where the files of its own `mod` declarations are.
    folder: Utf8PathBuf,
    /// Whether `#[mutants::skip]` is on its declaration, or on a module around that.
    pub(crate) is_skipped: bool,
}

/// Macros that declare modules, and calls of macros. A call may be in any file.
#[derive(Default)]
pub(crate) struct ModuleMacros {
    /// The text of each definition, by name.
    definitions: BTreeMap<String, Vec<String>>,
    calls: Vec<Call>,
}

struct Call {
    name: String,
    /// The words among its arguments.
    words: Vec<String>,
    position: Position,
}

/// What the paths of a declaration are relative to, and what it inherits.
#[derive(Clone)]
struct Position {
    /// For `include!`.
    beside: Utf8PathBuf,
    /// For `mod`.
    folder: Utf8PathBuf,
    /// For `#[path]`.
    base: Utf8PathBuf,
    is_skipped: bool,
}

impl ModuleFile {
    /// A crate root, a `mod.rs`, or a file named by `#[path]` or `include!`.
    pub(crate) fn with_modules_beside(path: Utf8PathBuf) -> Self {
        let folder = path.parent().map(Utf8Path::to_owned).unwrap_or_default();
        Self { path, folder, is_skipped: false }
    }

    /// Each place where a file that `tree` declares outside test code may be. The declarations in a
    /// macro's definition are left with `macros`.
    pub(crate) fn children(&self, tree: &syn::File, macros: &mut ModuleMacros) -> Vec<Self> {
        let beside = self.path.parent().map(Utf8Path::to_owned).unwrap_or_default();
        let is_skipped = self.is_skipped || tree.attrs.iter().any(attributes::skips_mutants);
        let at = Position { base: beside.clone(), folder: self.folder.clone(), beside, is_skipped };
        let mut finder = ModuleFinder { at, found: Vec::new(), macros };
        if !tree.attrs.iter().any(attributes::marks_test_code) {
            finder.visit_file(tree);
        }
        skip_if(is_skipped, &mut finder.found);
        finder.found
    }

    /// The children of a file that does not parse, from each `mod NAME;` at any depth.
    pub(crate) fn declared_in(&self, text: &str, macros: &mut ModuleMacros) -> Vec<Self> {
        let tokens =
            text.parse().ok().filter(|it: &TokenStream| check_nesting(it.clone(), 0).is_ok());
        let declarations = match tokens {
            Some(tokens) => declarations(tokens),
            None => text.lines().filter_map(|line| line.parse().ok()).map(declarations).collect(),
        };
        syn::parse_str(&declarations)
            .map_or_else(|_| Vec::new(), |tree| self.children(&tree, macros))
    }
}

/// The declarations of modules among `tokens`, each with its attributes, and nothing else.
fn declarations(tokens: TokenStream) -> String {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut found, mut attributes) = (String::new(), String::new());
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [TokenTree::Punct(mark), TokenTree::Group(inside), ..] if mark.as_char() == '#' => {
                attributes += &format!("#{inside}")
            }
            [TokenTree::Ident(word), TokenTree::Ident(name), end, ..] if word == "mod" => {
                found += &match end {
                    TokenTree::Group(body) => {
                        format!("{attributes} mod {name} {{ {} }}", declarations(body.stream()))
                    }
                    _ => format!("{attributes} mod {name};"),
                };
            }
            [TokenTree::Punct(end), ..] if end.as_char() == ';' => attributes.clear(),
            [TokenTree::Group(body), ..] if body.delimiter() == Delimiter::Brace => {
                let is_a_module = at >= 2 && tokens[at - 2].to_string() == "mod";
                found.extend((!is_a_module).then(|| declarations(body.stream())));
                attributes.clear();
            }
            _ => {}
        }
    }
    found
}

fn skip_if(is_skipped: bool, modules: &mut [ModuleFile]) {
    modules.iter_mut().for_each(|module| module.is_skipped |= is_skipped);
}

impl ModuleMacros {
    /// The files of the calls whose macro is known by now.
    pub(crate) fn expand(&mut self) -> Vec<ModuleFile> {
        let known = self.calls.extract_if(.., |call| self.definitions.contains_key(&call.name));
        let mut found = Vec::new();
        for Call { name, words, position } in known {
            let mut finder =
                ModuleFinder { at: position, found: Vec::new(), macros: &mut Self::default() };
            for definition in &self.definitions[&name] {
                let named = words.iter().filter(|_| definition.contains("mod $"));
                let declared: String = named.map(|word| format!("mod {word};")).collect();
                (declared + definition).parse().into_iter().for_each(|it| finder.search_macro(it));
            }
            skip_if(finder.at.is_skipped, &mut finder.found);
            found.extend(finder.found);
        }
        found
    }
}

struct ModuleFinder<'a> {
    at: Position,
    found: Vec<ModuleFile>,
    macros: &'a mut ModuleMacros,
}

impl Visit<'_> for ModuleFinder<'_> {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.attrs.iter().any(attributes::marks_test_code) {
            return;
        }
        let known = self.found.len();
        let metas = || module.attrs.iter().map(|attribute| &attribute.meta);
        let named = metas().find_map(attributes::path).map(|path| self.at.base.join(path));
        let folder = self.at.folder.join(module.ident.unraw().to_string());
        if module.content.is_some() {
            let (inner, outer) = (named.unwrap_or(folder), self.at.clone());
            (self.at.folder, self.at.base) = (inner.clone(), inner);
            self.at.is_skipped |= module.attrs.iter().any(attributes::skips_mutants);
            visit::visit_item_mod(self, module);
            self.at = outer;
        } else if let Some(path) = named {
            self.found.push(ModuleFile::with_modules_beside(path));
        } else {
            let conditional = metas().flat_map(attributes::conditional_paths);
            let paths = conditional.map(|path| self.at.base.join(path));
            let paths = paths.chain([folder.join("mod.rs")]);
            self.found.extend(paths.map(ModuleFile::with_modules_beside));
            let path = folder.with_extension("rs");
            self.found.push(ModuleFile { path, folder, is_skipped: false });
        }
        skip_if(module.attrs.iter().any(attributes::skips_mutants), &mut self.found[known..]);
    }

    fn visit_item_macro(&mut self, item: &ItemMacro) {
        if let Some(name) = &item.ident {
            let definition = item.mac.tokens.to_string();
            if definition.contains("mod ") {
                self.macros.definitions.entry(name.to_string()).or_default().push(definition);
            }
        }
        self.call(&item.attrs, &item.mac);
    }
}

impl ModuleFinder<'_> {
    fn call(&mut self, attrs: &[Attribute], call: &Macro) {
        if attrs.iter().any(attributes::marks_test_code) {
            return;
        }
        let branches = branches::of(call);
        let for_product = branches.iter().filter(|it| !attributes::marks_test_code(&it.condition));
        for statement in for_product.flat_map(|branch| &branch.block.stmts) {
            match statement {
                Stmt::Macro(inner) => self.call(&inner.attrs, &inner.mac),
                other => self.visit_stmt(other),
            }
        }
        let Some(name) = call.path.segments.last().filter(|_| branches.is_empty()) else { return };
        if name.ident == "include"
            && let Ok(path) = call.parse_body::<LitStr>()
        {
            self.found.push(ModuleFile::with_modules_beside(self.at.beside.join(path.value())));
        }
        let words = call.tokens.clone().into_iter().filter(|it| matches!(it, TokenTree::Ident(_)));
        self.macros.calls.push(Call {
            name: name.ident.to_string(),
            words: words.map(|word| word.to_string()).collect(),
            position: self.at.clone(),
        });
        self.search_macro(call.tokens.clone());
    }

    /// A macro may hold declarations among tokens of its own.
    fn search_macro(&mut self, tokens: TokenStream) {
        let search = |input: ParseStream| {
            while !input.is_empty() {
                if input.fork().parse::<ItemMod>().is_ok() {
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
