//! What must hold for the mutants of any text.

use std::collections::HashSet;

use mutare_language::samples::Files;
use mutare_schema::{Mutant, RelPath};

use super::scan::{Dialect, kind_of, scan};
use super::survey;

/// One for each dialect, and none, for a `#!` line to decide.
const EXTENSIONS: &[&str] = &[
    ".c", ".cc", ".ex", ".go", ".js", ".ts", ".tsx", ".java", ".kt", ".lua", ".php", ".py", ".rb",
    ".rs", ".sh", ".swift", ".other", "",
];

pub fn source(language: usize, bytes: &[u8]) {
    let Ok(text) = survey::source(bytes) else { return };
    let name = format!("a{}", EXTENSIONS[language % EXTENSIONS.len()]);
    let tokens = scan(text, &Dialect::of(&kind_of(&name, text))).tokens;
    assert!(tokens.is_sorted_by(|one, next| one.span.end <= next.span.start), "tokens overlap");

    let (path, mut ids) = (RelPath::new(&name).expect("it is a plain name"), HashSet::new());
    for (mutant, _) in survey::mutants(&path, text, &Files(&[])) {
        let original = text.get(mutant.start as usize..mutant.end as usize);
        let original = original.expect("a span lies on the boundaries of characters");
        assert_eq!(Mutant::cut_short(original), mutant.original);
        assert_ne!(original, mutant.replacement);
        assert!(ids.insert(mutant.id), "two mutants have one id");
    }
}
