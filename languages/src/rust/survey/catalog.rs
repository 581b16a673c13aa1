//! Every edit of a workspace, as a map of mutants.

use std::collections::{HashMap, HashSet};

use mutare_schema::{Map, Mutant, MutantId, Ordinal};

use super::{Edit, File, crawl};
use crate::rust::syntax::Span;
use crate::rust::workspace::CrateRoot;
use crate::{LanguageError, Sources};

/// The parser and the walk recurse once for each level of an expression.
const STACK_BYTES: usize = 1 << 30;

pub(crate) struct Catalog {
    pub(crate) map: Map,
    /// The edits of each are in the order of the map, which is by file first.
    pub(crate) files: Vec<File>,
    first_ordinals: Vec<u32>,
}

impl Catalog {
    pub(crate) fn survey(
        roots: &[CrateRoot],
        sources: &dyn Sources,
    ) -> Result<Self, LanguageError> {
        let files = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let crawler = thread.spawn_scoped(scope, || crawl::files(roots, sources));
            let crawler = crawler.map_err(LanguageError::io("a thread".as_ref()))?;
            crawler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(Self::of(files))
    }

    fn of(mut files: Vec<File>) -> Self {
        let (mut mutants, mut first_ordinals) = (Vec::new(), Vec::new());
        for file in &mut files {
            first_ordinals.push(mutants.len() as u32);
            let (named, edits): (Vec<_>, _) = name_edits(file).into_iter().unzip();
            mutants.extend(named);
            file.edits = edits;
        }
        Self { map: Map { mutants }, files, first_ordinals }
    }

    pub(crate) fn edits_of(&self, file: usize) -> impl Iterator<Item = (Ordinal, &Edit)> {
        (self.first_ordinals[file]..).map(Ordinal).zip(&self.files[file].edits)
    }

    pub(crate) fn edit(&self, mutant: Ordinal) -> &Edit {
        let file = self.first_ordinals.partition_point(|&first| first <= mutant.0) - 1;
        &self.files[file].edits[(mutant.0 - self.first_ordinals[file]) as usize]
    }
}

/// Takes the file's edits, drops those that repeat another, and sorts the rest as a map does.
fn name_edits(file: &mut File) -> Vec<(Mutant, Edit)> {
    let (source, text) = (&file.source, &file.source.text);
    let mut effects = HashSet::new();
    let mut distinct: Vec<(String, Edit)> = std::mem::take(&mut file.edits)
        .into_iter()
        .map(|edit| (replacement(&edit, text), edit))
        .filter(|(new, edit)| effect(edit.span, new, text).is_some_and(|it| effects.insert(it)))
        .collect();
    distinct.sort_by_key(|(_, edit)| edit.span);

    let mut occurrences = HashMap::new();
    let mut named = Vec::new();
    for (replacement, edit) in distinct {
        // A checkout with other line endings has the same mutants.
        let [old, new] =
            [edit.span.text(text), &replacement].map(|code| code.replace("\r\n", "\n"));
        let nth = |n| MutantId::new(&source.path, &edit.item, edit.operator, &old, &new, n);
        let occurrence = occurrences.entry(nth(0)).and_modify(|count| *count += 1).or_insert(0);
        let (line, column) = source.position(edit.span.start);
        let mutant = Mutant {
            id: nth(*occurrence),
            file: source.path.clone(),
            item: edit.item.clone(),
            line,
            column,
            start: edit.span.start as u32,
            end: edit.span.end as u32,
            operator: edit.operator.to_owned(),
            original: Mutant::cut_short(edit.span.text(text)),
            replacement,
        };
        named.push((mutant, edit));
    }
    named.sort_by_key(|(mutant, _)| (mutant.start, mutant.end, mutant.id));
    named
}

fn replacement(edit: &Edit, text: &str) -> String {
    let (mut new, mut cursor) = (String::new(), edit.span.start);
    for change in &edit.changes {
        new.push_str(&text[cursor..change.span.start]);
        new.push_str(&change.text);
        cursor = change.span.end;
    }
    new + &text[cursor..edit.span.end]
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
