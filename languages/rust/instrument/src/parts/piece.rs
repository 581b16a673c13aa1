//! A part that has been read from its tokens, and not yet tied to the others.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutare_language::parts::PartDraft;
use mutare_schema::RelPath;
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::{Lit, LitStr};

use super::ReadFile;
use super::known::Attributes;
use crate::paths::normalise;
use crate::syntax::{Span, bytes_of, is_among, is_punct, words};

/// Lints are capped in every build.
const LINTS: &[&str] = &["allow", "deny", "expect", "forbid", "warn"];
const INCLUDES: &[&str] = &["include", "include_bytes", "include_str"];

pub(super) struct Piece {
    pub(super) draft: PartDraft,
    pub(super) reach: Reach,
    pub(super) place: Place,
    pub(super) found: Found,
    /// Whether it has expressions, in which a method depends on the traits in scope.
    pub(super) has_values: bool,
    /// Its name, if what it learns of lines and columns is about the code that uses it.
    pub(super) tracks_users_as: Option<String>,
    /// Its code, if it is a body that acts only when it is entered.
    pub(super) body: Option<Span>,
}

/// What a change of a piece can affect.
#[derive(Clone)]
pub(super) enum Reach {
    Named(Vec<String>),
    /// As `Named`, for a type or a trait. The first name is its own, and the rest are variants.
    Type(Vec<String>),
    Alias(String),
    /// Of an `impl` of a trait: the words of its header.
    Implemented(BTreeSet<String>),
    Test(String),
    Everywhere,
    /// The examples in the docs of what has this name.
    Docs(String),
}

/// What is around a piece.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// The inline modules, outermost first.
    pub(super) modules: Vec<String>,
    pub(super) is_for_tests: bool,
    /// Whether only the tests' code can name it.
    pub(super) is_hidden: bool,
    pub(super) attributes: Attributes,
}

#[derive(Clone, Default)]
pub(super) struct Found {
    pub(super) words: BTreeSet<String>,
    /// Those of `words` that are in strings.
    pub(super) quoted: BTreeSet<String>,
    pub(super) macros: BTreeSet<String>,
    /// The files that it includes by name, whose content is in its digest.
    pub(super) included: BTreeSet<RelPath>,
    /// Whether it includes code that is not in view.
    pub(super) includes_code: bool,
    /// Whether it includes a file of the project whose name is put together.
    pub(super) includes_any_file: bool,
}

/// Adds tokens to a draft.
pub(super) struct TokenReader<'a> {
    pub(super) path: &'a RelPath,
    pub(super) text: &'a str,
    pub(super) read: &'a ReadFile<'a>,
    pub(super) draft: PartDraft,
    pub(super) found: Found,
    pub(super) docs: String,
    /// The files that `docs` has the content of.
    pub(super) docs_found: Found,
}

impl TokenReader<'_> {
    /// Docs and lints are left out, unless a macro may read them.
    pub(super) fn add(&mut self, tokens: TokenStream, is_read_by_a_macro: bool) {
        let tokens = Vec::from_iter(tokens);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if let Some((attribute, length)) = attribute_at(&tokens[at..]) {
                let starts_with = |names| matches!(attribute.stream().into_iter().next(), Some(TokenTree::Ident(it)) if is_among(&it, names));
                if starts_with(&["doc", "cfg_attr"]) {
                    self.add_docs(attribute.stream());
                }
                // `doc(test(..))` changes how all examples are compiled.
                let is_prose = starts_with(&["doc"]) && !attribute.to_string().contains("(test");
                if !is_read_by_a_macro && (is_prose || starts_with(LINTS)) {
                    at += length;
                    continue;
                }
            }
            match token {
                TokenTree::Group(group) => {
                    let name = macro_called(&tokens[..at]);
                    name.iter().for_each(|name| self.add_call(name, group));
                    self.add_leaf(group.span_open(), "(");
                    self.add(group.stream(), is_read_by_a_macro || name.is_some());
                    self.add_leaf(group.span_close(), ")");
                }
                TokenTree::Ident(word) => {
                    self.found.words.insert(word.to_string().trim_start_matches("r#").to_owned());
                    self.add_leaf(word.span(), &word.to_string());
                }
                TokenTree::Punct(mark) => {
                    self.add_leaf(mark.span(), &mark.to_string());
                    self.draft.add([u8::from(mark.spacing() == Spacing::Joint)]);
                }
                TokenTree::Literal(literal) => {
                    // A format string names values, and an attribute's names functions.
                    if let Lit::Str(text) = Lit::new(literal.clone()) {
                        self.found.quoted.extend(words(&text.value()).map(str::to_owned));
                        self.found.words.extend(words(&text.value()).map(str::to_owned));
                    }
                    self.add_leaf(literal.span(), &literal.to_string());
                }
            }
            at += 1;
        }
    }

    /// Printing a tree may add tokens, which stand nowhere in the file.
    fn add_leaf(&mut self, span: proc_macro2::Span, printed: &str) {
        match bytes_of(span) {
            span if span.is_empty() => self.draft.add(printed),
            span => self.draft.add_token(span, self.text),
        }
    }

    fn add_call(&mut self, name: &str, arguments: &Group) {
        self.found.macros.insert(name.to_owned());
        if !INCLUDES.contains(&name) {
            return;
        }
        self.found.includes_code |= name == "include";
        match self.included(arguments) {
            Some((path, content)) => {
                self.draft.add(content);
                self.found.included.insert(path);
            }
            None => self.found.includes_any_file |= !arguments.to_string().contains("OUT_DIR"),
        }
    }

    fn add_docs(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) if let Some((path, content)) = self.included(&group) => {
                    self.docs += &String::from_utf8_lossy(&content);
                    self.docs_found.included.insert(path);
                }
                TokenTree::Group(group) => self.add_docs(group.stream()),
                TokenTree::Literal(it) if let Lit::Str(text) = Lit::new(it.clone()) => {
                    self.docs += &text.value()
                }
                TokenTree::Ident(name) if name != "doc" && name != "include_str" => {
                    self.docs += &name.to_string()
                }
                _ => continue,
            }
            self.docs.push('\n');
        }
    }

    fn included(&self, arguments: &Group) -> Option<(RelPath, Vec<u8>)> {
        let name = syn::parse2::<LitStr>(arguments.stream()).ok()?.value();
        let path = normalise(&Utf8Path::new(self.path.as_str()).parent()?.join(name))?;
        (self.read)(&path).map(|content| (path, content))
    }
}

/// What is in the brackets of an attribute that starts here, and how many tokens it has.
fn attribute_at(tokens: &[TokenTree]) -> Option<(&Group, usize)> {
    let after = tokens.get(1..).filter(|_| is_punct(&tokens[0], '#'))?;
    let length = if is_punct(after.first()?, '!') { 3 } else { 2 };
    match tokens.get(length - 1)? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => Some((group, length)),
        _ => None,
    }
}

/// The macro whose arguments follow these tokens.
fn macro_called(before: &[TokenTree]) -> Option<String> {
    let name = match before {
        [.., TokenTree::Ident(name), mark] if is_punct(mark, '!') => name,
        [.., TokenTree::Ident(name), mark, _] if name == "macro_rules" && is_punct(mark, '!') => {
            name
        }
        _ => return None,
    };
    // In `if !(a && b)`, it is a keyword.
    let is_a_keyword = is_among(name, &["break", "else", "if", "in", "match", "return", "while"]);
    (!is_a_keyword).then(|| name.to_string().trim_start_matches("r#").to_owned())
}
