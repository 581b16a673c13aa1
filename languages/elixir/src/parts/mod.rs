//! The source in parts, for reusing verdicts: each function's clause, each test, and the rest of
//! each file. Parts are tied by the last word of a module's name.

mod cutting;

use std::collections::BTreeSet;

use mutare_language::parts::{PartDraft, Parts, TestRoots};
use mutare_sandbox::Mirror;
use mutare_schema::{Input, Name, RelPath};

use self::cutting::{ANY, Cut, mention_the_modules_in};
use crate::suite::{Observed, Test};
use crate::syntax::Source;

/// A library may find such a module by a name that it computes.
const FOUND_UNNAMED: [&str; 5] = ["behaviour", "defimpl", "defprotocol", "derive", "on_load"];

pub(crate) fn of<'a>(
    sources: impl Iterator<Item = &'a RelPath>,
    observed: &Observed,
    mirror: &Mirror,
) -> Parts {
    let tested = observed.tests.iter().filter_map(|it| RelPath::new(&it.file).ok());
    let paths = BTreeSet::from_iter(
        sources.filter(|it| it.as_str().ends_with(".ex")).cloned().chain(tested),
    );
    let parse = |path: &RelPath| Source::parse(path.clone(), mirror.read(path).ok()?).ok();
    let parsed = Vec::from_iter(paths.iter().filter_map(parse));
    let reads_docs = parsed.iter().any(|(source, _)| source.text.contains("fetch_docs"));
    let mut parts = Parts::default();
    // The VM copies all variables as it starts.
    parts.inputs.push(Input::Environment);
    for (source, trees) in &parsed {
        let tests =
            Vec::from_iter(observed.tests.iter().filter(|it| it.file == source.path.as_str()));
        add_file(
            &mut parts,
            source,
            Cut::of(source, source.root(trees), &tests, reads_docs),
            &tests,
            observed,
        );
    }
    // Settings, helpers and templates count as whole files, and may name any module.
    for path in mirror.opened().by_builds.iter().filter_map(|it| RelPath::new(it.as_str()).ok()) {
        let is_code = [".ex", ".exs", "eex"].iter().any(|it| path.as_str().ends_with(it));
        if is_code
            && !parts.covered.contains(path.as_str())
            && let Ok(bytes) = mirror.read(&path)
        {
            let mut draft = PartDraft::new("the code");
            mention_the_modules_in(&String::from_utf8_lossy(&bytes), &mut draft);
            draft.declares.insert(Name::everything());
            parts.push(&path, draft);
        }
    }
    parts
}

fn add_file(parts: &mut Parts, source: &Source, cut: Cut, tests: &[&Test], observed: &Observed) {
    let (Cut { mut rest, modules, words, bodies, of_tests, mut docs, uses_a_library }, path) =
        (cut, &source.path);
    let of_file = Name::within("file", path.as_str());
    let acts_unnamed = match tests.first() {
        Some(test) => {
            !observed.apart.contains(&test.file)
                || words.contains("defimpl")
                || words.contains("defprotocol")
        }
        None => uses_a_library || FOUND_UNNAMED.iter().any(|it| words.contains(*it)),
    };
    let is_named = modules.iter().all(|it| it.starts_with(char::is_uppercase));
    rest.declares.extend(modules.iter().map(|it| Name::word(it)).chain([of_file.clone()]));
    rest.declares.extend((tests.is_empty() || modules.len() > 1).then(|| Name::word(ANY)));
    rest.declares.extend((acts_unnamed || !is_named).then(Name::everything));

    for (mut draft, lines) in bodies {
        let all = observed.marks.get(path.as_str()).into_iter().flatten();
        let marks = all.filter(|(_, line)| lines.as_ref().is_some_and(|it| it.contains(line)));
        let mut marks = Vec::from_iter(marks.map(|it| it.0));
        draft.mentions.insert(of_file.clone());
        draft.declares.clone_from(&rest.declares);
        let is_counted = !marks.is_empty();
        if marks.iter().any(|it| observed.early.contains(it)) {
            draft.declares.insert(Name::everything());
            marks.clear();
        }
        let position = parts.push(path, draft);
        parts.counted.extend(is_counted.then_some(position));
        parts.marks.extend(marks.into_iter().map(|mark| (mark, position)));
    }
    let (of_test, of_docs) =
        (|title: &str| Name::within(path.as_str(), title), Name::within("docs", ANY));
    for (mut draft, title) in of_tests {
        draft.declares.insert(of_test(&title));
        parts.push(path, draft);
    }
    for test in tests {
        let mut mentions = vec![of_file.clone(), of_test(test.title())];
        mentions.extend(test.title().starts_with("doctest ").then(|| of_docs.clone()));
        parts.tests.insert(test.name.clone(), TestRoots { key: test.name.clone(), mentions });
    }
    docs.declares.insert(of_docs);
    if !docs.is_empty() {
        parts.push(path, docs);
    }
    parts.push(path, rest);
    parts.covered.insert(path.to_string());
}
