//! The parts that each test starts from.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_language::parts::TestRoots;
use mutare_language::without_its_line;
use mutare_schema::{Name, RelPath};

use super::CompiledCrate;
use crate::syntax::words;

/// Stands for the docs of anything.
pub(super) const ALL_DOCS: &str = "*";
/// The owner of the docs that a doctest's name may not lead to.
pub(super) const OTHER_DOCS: &str = "an item";

pub(super) fn docs_of(owner: &str) -> Name {
    Name::within("docs", owner)
}

pub(super) fn test_named(function: &str) -> Name {
    Name::within("test", function)
}

/// For what only the tests' code can name.
pub(super) fn hidden(word: &str) -> Name {
    Name::within("hidden", word)
}

pub(super) fn executable(root: &RelPath) -> Name {
    Name::within("executable", root.as_str())
}

/// Leaves out a test that stands for several, such as all those of an executable.
pub(super) fn of<'a>(
    names: impl Iterator<Item = &'a String>,
    crates: &[CompiledCrate],
    covered: &BTreeSet<String>,
) -> HashMap<String, TestRoots> {
    let (mut roots, mut doctests) = (HashMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for name in names {
        match without_its_line(name) {
            (item, Some(line)) => _ = doctests.entry(item).or_default().insert((line, name)),
            _ => roots.extend(
                of_a_function(name, crates)
                    .map(|mentions| (name.clone(), TestRoots { key: name.clone(), mentions })),
            ),
        }
    }
    for (item, tests) in doctests {
        let (file, path) = item.split_once(" -").unwrap_or_default();
        let owners = match file.ends_with(".rs") && covered.contains(file) {
            true => words(path).chain([file, OTHER_DOCS]).collect(),
            false => vec![ALL_DOCS],
        };
        for (number, (_, name)) in (1..).zip(tests) {
            let mentions = owners.iter().copied().map(docs_of).collect();
            roots.insert(
                name.clone(),
                TestRoots { key: format!("{item} (number {number})"), mentions },
            );
        }
    }
    roots
}

fn of_a_function(name: &str, crates: &[CompiledCrate]) -> Option<Vec<Name>> {
    let (label, path) = name.split_once(": ").filter(|(_, path)| !path.contains(' '))?;
    let root = crates
        .iter()
        .map(|it| &it.root)
        .find(|it| label.split(" in ").next() == Some(it.as_str()))?;
    let function = path.rsplit("::").next()?.trim_start_matches("r#");
    // An attribute that is not a plain `#[test]` may have made a test of the function.
    Some(vec![executable(root), test_named(function), hidden(function), Name::word(function)])
}
