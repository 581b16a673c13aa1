//! How often a project names some constants or macros, also where no build looks, as in its doctests.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::Sources;
use mutare_schema::RelPath;

use super::{Constant, File, Form, Users};
use crate::syntax::{Span, words};

/// For each name, the mentions that are not explained yet. One that ends in `!` counts calls, and
/// one may have an owner and `::` in front.
pub(super) struct Mentions(BTreeMap<String, isize>);

impl Mentions {
    pub(super) fn of(names: impl Iterator<Item = String>, sources: &dyn Sources) -> Self {
        Self::outside(&BTreeSet::new(), names, sources)
    }

    /// Of the `known` files, only the doctests count.
    pub(super) fn outside(
        known: &BTreeSet<&RelPath>,
        names: impl Iterator<Item = String>,
        sources: &dyn Sources,
    ) -> Self {
        let mut counts: BTreeMap<_, _> = names.map(|name| (name, 0)).collect();
        let paths = if counts.is_empty() { Vec::new() } else { sources.paths() };
        for path in
            paths.iter().filter(|it| [".rs", ".md"].iter().any(|end| it.as_str().ends_with(end)))
        {
            let bytes = sources.read(path).unwrap_or_default();
            let (text, is_known) = (String::from_utf8_lossy(&bytes), known.contains(path));
            let lines =
                without_prose(&text).filter(|it| !is_known || it.trim_start().starts_with("//"));
            for word in lines.flat_map(all_names) {
                counts.get_mut(word).into_iter().for_each(|count| *count += 1);
            }
        }
        Self(counts)
    }

    pub(super) fn explain(&mut self, name: &str) {
        self.0.get_mut(name).into_iter().for_each(|count| *count -= 1);
    }

    pub(super) fn are_explained(&self, name: &str) -> bool {
        self.0.get(name) == Some(&0)
    }
}

/// A public value that only the surveyed functions name, and imports that keep its name, has no
/// other users.
pub(super) fn find_the_users_of_public_values(files: &mut [File], sources: &dyn Sources) {
    let is_public =
        |it: &&Constant| matches!(it.form, Form::Value(value) if value.users == Users::Anywhere);
    let constants = || files.iter().flat_map(|file| &file.constants);
    let mut mentions =
        Mentions::of(constants().filter(is_public).map(|it| it.name.clone()), sources);
    for File { source, bodies, constants, imports, variants, .. } in files.iter() {
        let is_in_a_body = |at: Span| bodies.iter().any(|body| body.entry.span().contains(at));
        for Constant { name, code, .. } in constants {
            // The name of a local one is among its function's words.
            if mentions.0.contains_key(name)
                && !is_in_a_body(Span::at(code.start.saturating_sub(1)))
            {
                mentions.explain(name);
            }
        }
        let is_renamed =
            |word: Span| source.text[word.end..].split_whitespace().next() == Some("as");
        let code = source.text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for word in code.flat_map(words) {
            let start = word.as_ptr().addr() - source.text.as_ptr().addr();
            let at = Span::new(start, start + word.len());
            let is_known = || {
                is_in_a_body(at)
                    || variants.contains(&at)
                    || imports.iter().any(|import| import.contains(at)) && !is_renamed(at)
            };
            if mentions.0.contains_key(word) && is_known() {
                mentions.explain(word);
            }
        }
    }
    for Constant { name, form, .. } in files.iter_mut().flat_map(|file| &mut file.constants) {
        if let Form::Value(value) = form
            && value.users == Users::Anywhere
            && mentions.are_explained(name)
        {
            value.users = Users::InTheBuild;
        }
    }
}

fn all_names(line: &str) -> impl Iterator<Item = &str> {
    let calls = line.match_indices('!').map(|(end, _)| {
        &line
            [line[..end].trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len()..=end]
    });
    words(line).chain(calls).chain(qualified_names(line))
}

/// Each `::` with the words on both sides of it.
pub(super) fn qualified_names(line: &str) -> impl Iterator<Item = &str> {
    let is_in_a_word = |it: char| it.is_alphanumeric() || it == '_';
    line.match_indices("::").map(move |(at, colons)| {
        let rest = line[at + colons.len()..].trim_start_matches(is_in_a_word);
        &line[line[..at].trim_end_matches(is_in_a_word).len()..line.len() - rest.len()]
    })
}

/// The lines of a file, less the comments that cannot be part of a doctest.
fn without_prose(text: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    text.lines().filter(move |line| {
        let Some(comment) = line.trim_start().strip_prefix("//") else {
            is_fenced &= line.trim_start().starts_with('#');
            return true;
        };
        let Some(documentation) = comment.strip_prefix(['/', '!']) else { return false };
        is_fenced ^= ["```", "~~~"].iter().any(|fence| documentation.contains(fence));
        is_fenced || documentation.starts_with("    ") || documentation.contains('\t')
    })
}
