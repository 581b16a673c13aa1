//! Which mutant of an older report each mutant of a newer one descends from. In doubt, from none:
//! a mutant that is wrongly taken for new costs a look, and one wrongly taken for old hides a gap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use mutare_schema::{Manifest, Mutant, RelPath};

/// What an id is made of, but for the file and the occurrence.
type Edit<'a> = [&'a str; 4];

/// For each edit of a file, the positions in the map of the mutants that make it.
type Edits<'a> = HashMap<Edit<'a>, Vec<usize>>;

/// For each mutant of `new`, the position of its ancestor in `old`.
pub(super) fn ancestors(old: &Manifest, new: &Manifest) -> Vec<Option<usize>> {
    let by_id: HashMap<_, _> = old.map.mutants.iter().map(|it| it.id).zip(0..).collect();
    let mut ancestors: Vec<_> =
        new.map.mutants.iter().map(|it| by_id.get(&it.id).copied()).collect();

    let (vanished, appeared) = (files_only_in(old, new), files_only_in(new, old));
    for (from, to) in moves(&vanished, &appeared, |from, to| is_a_copy((old, from), (new, to))) {
        for (edit, now) in &appeared[to] {
            let before = vanished[from].get(edit).filter(|it| it.len() == now.len());
            for (&new, &old) in now.iter().zip(before.into_iter().flatten()) {
                ancestors[new] = Some(old);
            }
        }
    }
    ancestors
}

fn files_only_in<'a>(one: &'a Manifest, other: &Manifest) -> BTreeMap<&'a RelPath, Edits<'a>> {
    let mut files = BTreeMap::<_, Edits>::new();
    for (position, mutant) in one.map.mutants.iter().enumerate() {
        if other.artifact.file(&mutant.file).is_none() {
            let Mutant { file, item, operator, original, replacement, .. } = mutant;
            let edit = [item, operator, original, replacement].map(String::as_str);
            files.entry(file).or_default().entry(edit).or_default().push(position);
        }
    }
    files
}

fn is_a_copy(one: (&Manifest, &RelPath), other: (&Manifest, &RelPath)) -> bool {
    let [one, other] = [one, other].map(|(manifest, path)| manifest.artifact.file(path));
    one.zip(other).is_some_and(|(one, other)| one.kind == other.kind)
}

/// Pairs files that have more than half of the smaller one's edits in common, the most alike first.
fn moves<'a>(
    vanished: &BTreeMap<&'a RelPath, Edits<'a>>,
    appeared: &BTreeMap<&'a RelPath, Edits<'a>>,
    is_a_copy: impl Fn(&RelPath, &RelPath) -> bool,
) -> Vec<(&'a RelPath, &'a RelPath)> {
    let mut files_with = HashMap::<_, Vec<_>>::new();
    for (&file, edits) in vanished {
        edits.keys().for_each(|edit| files_with.entry(edit).or_default().push(file));
    }
    let mut candidates = Vec::new();
    for (&to, edits) in appeared {
        let mut common = BTreeMap::<_, usize>::new();
        for &from in edits.keys().filter_map(|edit| files_with.get(edit)).flatten() {
            *common.entry(from).or_default() += 1;
        }
        for (from, shared) in common {
            if 2 * shared > edits.len().min(vanished[from].len()) {
                let [old_name, new_name] = [from, to].map(|it| it.as_str().rsplit('/').next());
                let likeness = (is_a_copy(from, to), shared, old_name == new_name);
                candidates.push((Reverse(likeness), from, to));
            }
        }
    }
    candidates.sort_unstable();

    let mut taken = HashSet::new();
    let free = candidates.into_iter().map(|(_, from, to)| (from, to));
    free.filter(|&(from, to)| !taken.contains(to) && taken.insert(from) && taken.insert(to))
        .collect()
}
