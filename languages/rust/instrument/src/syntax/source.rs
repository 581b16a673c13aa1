//! One parsed file.

use mutare_language::span::Lines;
use mutare_language::{LanguageError, SkipRequest};
use mutare_schema::RelPath;
use proc_macro2::{TokenStream, TokenTree};

use super::span::bytes_of;
use super::{Change, folds, old_editions, skips};

const MAX_BYTES: usize = 32 << 20;
const MAX_NESTING: usize = 500;

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) path: RelPath,
    pub(crate) text: String,
    /// The changes that put the whole file on one line, in order.
    pub(crate) folds: Vec<Change>,
    pub(crate) skips: Vec<SkipRequest>,
    lines: Lines,
}

impl Source {
    /// The tree's spans are byte offsets in `bytes`, and hold until this thread's next parse.
    pub(crate) fn parse(path: RelPath, bytes: Vec<u8>) -> Result<(Self, syn::File), LanguageError> {
        let refuse =
            |cause: String| LanguageError::Syntax { file: path.clone(), line: 1, column: 1, cause };
        if bytes.len() > MAX_BYTES {
            return Err(refuse(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let text = String::from_utf8(bytes).map_err(|error| refuse(error.to_string()))?;
        let lines = Lines::of(&text);
        let first = lines.start();
        let mut source = Self { path, text, folds: Vec::new(), skips: Vec::new(), lines };
        let tree = source.read_tree(first).map_err(|error| {
            let (line, column) = source.position(bytes_of(error.span()).start);
            let (file, cause) = (source.path.clone(), error.to_string());
            LanguageError::Syntax { file, line, column, cause }
        })?;
        Ok((source, tree))
    }

    fn read_tree(&mut self, first: usize) -> syn::Result<syn::File> {
        proc_macro2::extra::invalidate_current_thread_spans();
        let code = first + shebang_length(&self.text[first..]);
        let tokens: TokenStream = (" ".repeat(code) + &self.text[code..]).parse()?;
        check_nesting(tokens.clone(), 0)?;
        self.folds = folds::find(&self.text, tokens.clone());
        let modern = || syn::parse2(old_editions::modernise(tokens.clone()));
        let tree = syn::parse2(tokens.clone()).or_else(|error| modern().map_err(|_| error))?;
        self.skips = skips::find(&self.text, tokens, &tree);
        Ok(tree)
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: usize) -> (u32, u32) {
        self.lines.position(&self.text, offset)
    }
}

fn shebang_length(text: &str) -> usize {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => text.find('\n').unwrap_or(text.len()),
        _ => 0,
    }
}

pub(super) fn check_nesting(tokens: TokenStream, depth: usize) -> syn::Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) if depth == MAX_NESTING => {
            Err(syn::Error::new(group.span(), format!("brackets nest deeper than {MAX_NESTING}")))
        }
        TokenTree::Group(group) => check_nesting(group.stream(), depth + 1),
        _ => Ok(()),
    })
}
