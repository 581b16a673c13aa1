//! What a test that expects a compile error can notice, and a switch would hide from it.
//!
//! Such a test passes whatever the error, so it cannot tell that an item was thawed. And code that
//! a switch skips still has its compile-time checks evaluated.

use std::collections::{BTreeSet, HashSet};

use mutare_schema::Ordinal;

use crate::survey::{Body, Catalog, File, Returns};
use crate::syntax::words;

/// `examples`, and the project's macros that they call.
pub fn with_their_macros(catalog: &Catalog, examples: &str) -> String {
    let named: HashSet<_> = words(examples).filter(|word| !word.is_empty()).collect();
    let files = catalog.files.iter().filter(|_| !named.is_empty());
    let definitions = files.flat_map(|file| file.source.text.split("macro_rules! ").skip(1));
    let called = definitions.filter(|it| words(it).next().is_some_and(|name| named.contains(name)));
    called.filter_map(|it| it.split("\n}").next()).fold(examples.to_owned(), |all, it| all + it)
}

/// The edits that may let one of `examples` compile: they take a compile-time check away, or may
/// change the traits of an opaque type.
pub fn noticed_by(catalog: &Catalog, examples: &str) -> BTreeSet<Ordinal> {
    if examples.is_empty() {
        return BTreeSet::new();
    }
    let values = catalog.files.iter().flat_map(|file| {
        let values = file.constants.iter().filter(|it| !it.is_a_function());
        values.filter(|it| it.name != "_" && it.names.iter().any(|name| panics(name)))
    });
    let checks: HashSet<_> = values.map(|it| it.name.as_str()).collect();
    let is_a_check = |code: &str| {
        code.split("const {").skip(1).flat_map(words).any(panics)
            || words(code).any(|it| checks.contains(it))
    };
    let checkers = catalog.files.iter().flat_map(|file| {
        let bodies = file.bodies.iter().filter(|it| is_a_check(file.text(it.item)));
        bodies.filter_map(|body| name(file, body))
    });
    let (checkers, named): (HashSet<_>, HashSet<_>) =
        (checkers.collect(), words(examples).collect());

    let mut noticed = BTreeSet::new();
    for (index, file) in catalog.files.iter().enumerate() {
        for (mutant, edit) in catalog.edits_of(index) {
            let Some(body) = edit.placement.map(|placement| &file.bodies[placement.body]) else {
                continue;
            };
            let is_named = name(file, body).is_some_and(|name| named.contains(name));
            let mut gone = edit.changes.iter().map(|change| file.text(change.span));
            let calls_a_checker = |code| is_named && words(code).any(|it| checkers.contains(it));
            if is_named && body.returns != Returns::Named
                || gone.any(|code| is_a_check(code) || calls_a_checker(code))
            {
                noticed.insert(mutant);
            }
        }
    }
    noticed
}

fn panics(name: &str) -> bool {
    name == "panic" || name.contains("assert") && name != "debug_assertions"
}

fn name<'a>(file: &'a File, body: &Body) -> Option<&'a str> {
    body.name.map(|name| file.text(name))
}
