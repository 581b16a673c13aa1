//! The edits of one file, as the mutants of a map.

use std::collections::{HashMap, HashSet};

use mutare_schema::{Mutant, MutantId, Reason, RelPath, SkipReason};

use crate::span::{Lines, Span};
use crate::{Candidate, FilterResult, SkipRequest, Sources};

/// What a map needs to know of a language's edit.
pub trait PlainEdit {
    /// The operator, the item that the edit is in, and what the edit replaces.
    fn place(&self) -> (&str, &str, Span);
    fn replacement(&self, text: &str) -> String;
    /// Keeps the edit out of the build. The policy gives its verdict, and not the language.
    fn exclude(&mut self, reason: Reason);

    /// Such edits are counted last, so that no other id depends on what can be read in a macro.
    fn is_in_a_macro(&self) -> bool {
        false
    }

    fn span(&self) -> Span {
        self.place().2
    }
}

/// Drops the edits that repeat an earlier one, and sorts the rest as a map does. Edits out of
/// scope are dropped only after ids are given, so that no id depends on the scope.
pub fn name_edits<E: PlainEdit>(
    path: &RelPath,
    text: &str,
    edits: Vec<E>,
    skips: &[SkipRequest],
    sources: &dyn Sources,
) -> Vec<(Mutant, E)> {
    let mut effects = HashSet::new();
    let mut distinct: Vec<(String, E)> = edits
        .into_iter()
        .map(|edit| (edit.replacement(text), edit))
        .filter(|(new, edit)| effect(edit.span(), new, text).is_some_and(|it| effects.insert(it)))
        .collect();
    distinct.sort_by_key(|(_, edit)| (edit.is_in_a_macro(), edit.span()));

    let lines = Lines::of(text);
    let mut occurrences = HashMap::new();
    let mut named = Vec::new();
    for (replacement, edit) in distinct {
        let (operator, item, span) = edit.place();
        // A checkout with other line endings has the same mutants.
        let [old, new] = [span.text(text), &replacement].map(|code| code.replace("\r\n", "\n"));
        let nth = |n| MutantId::new(path, item, operator, &old, &new, n);
        let occurrence = occurrences.entry(nth(0)).and_modify(|count| *count += 1).or_insert(0);
        let (line, column) = lines.position(text, span.start);
        let mutant = Mutant {
            id: nth(*occurrence),
            file: path.clone(),
            item: item.to_owned(),
            line,
            column,
            start: span.start as u32,
            end: span.end as u32,
            operator: operator.to_owned(),
            original: Mutant::cut_short(span.text(text)),
            replacement,
        };
        named.push((mutant, edit));
    }
    named.sort_by_key(|(mutant, _)| (mutant.start, mutant.end, mutant.id));

    let last_line = |edit: &E| *lines.covering(edit.span()).end();
    let candidates =
        named.iter().map(|(mutant, edit)| Candidate { mutant, last_line: last_line(edit) });
    let results = sources.filter(path, &Vec::from_iter(candidates), skips);
    let kept = named.into_iter().zip(results).filter_map(|((mutant, mut edit), result)| {
        if let FilterResult::Excluded(reason) = result {
            edit.exclude(reason);
        }
        (result != FilterResult::OutOfScope).then_some((mutant, edit))
    });
    kept.collect()
}

/// Reports a file of an unmutated package as skipped if the diff changes one of its mutants. Such a
/// diff must not pass as one that changes nothing.
pub fn skip_if_changed(
    path: &RelPath,
    text: &str,
    edits: &[impl PlainEdit],
    package: &str,
    sources: &dyn Sources,
) {
    let lines = Lines::of(text);
    if edits.iter().any(|edit| sources.wants_points(path, lines.covering(edit.span()))) {
        sources.skip(path, SkipReason::InPackage(package.to_owned()));
    }
}

/// What is left of an edit without the text that it keeps at either end. `None` if nothing is.
fn effect(span: Span, new: &str, text: &str) -> Option<(Span, Vec<u8>)> {
    let (old, new) = (span.text(text).as_bytes(), new.as_bytes());
    let head = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail =
        old.iter().rev().zip(new.iter().rev()).take_while(|(one, other)| one == other).count();
    let changed = Span::new(span.start + head, span.end - tail);
    (old != new).then(|| (changed, new[..new.len() - tail].to_vec()))
}
