//! Whether one of mutare's mutants is as good as an edit that cargo-mutants makes.

use std::ops::Range;

/// The same value, as cargo-mutants and as mutare write it.
const SPELLINGS: &[(&str, &str)] = &[
    ("\"xyzzy\"", "\"mutare\""),
    ("vec![]", "Vec::new()"),
    ("::std::iter::empty()", "core::iter::empty()"),
];
/// What mutare writes for `Default::default()` where it knows the type.
const DEFAULTS: &[&str] = &["Default::default()", "()", "'\\0'"];
/// Each comparison, and its answers when the left side is less, equal and greater.
const COMPARISONS: &[(&str, u8)] =
    &[("<", 0b100), ("<=", 0b110), ("==", 0b010), ("!=", 0b101), (">=", 0b011), (">", 0b001)];

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// The same program, but for spacing and the spelling of a value.
    Equal,
    /// Another comparison in the same place, which is wrong only where the peer's is wrong too.
    Finer,
    /// The same swap of an operator, with brackets that keep its operands.
    Bracketed,
}

pub(crate) struct Edit<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) text: &'a str,
}

pub(crate) fn likeness(source: &str, theirs: &Edit, ours: &Edit) -> Option<Likeness> {
    let (start, end) = (theirs.span.start.min(ours.span.start), theirs.span.end.max(ours.span.end));
    let with = |span: &Range<usize>, text: &str| -> String {
        [&source[start..span.start], text, &source[span.end..end]]
            .concat()
            .split_whitespace()
            .collect()
    };
    let our_code = with(&ours.span, ours.text);
    let respelt =
        SPELLINGS.iter().fold(theirs.text.to_owned(), |text, it| text.replace(it.0, it.1));
    let spellings = DEFAULTS.iter().map(|value| respelt.replace(DEFAULTS[0], value));
    let mut spellings = spellings.chain((theirs.text == "()").then(String::new));
    if spellings.any(|text| with(&theirs.span, &text) == our_code) {
        return Some(Likeness::Equal);
    }

    let original = &source[theirs.span.clone()];
    let is_an_operator =
        |text: &str| !text.is_empty() && text.chars().all(|it| "+-*/%&|^<>=!".contains(it));
    let swaps_to = |operator: &str| {
        let [one, other] =
            [&with(&theirs.span, operator), &our_code].map(|it| it.replace(['(', ')'], ""));
        is_an_operator(original) && one == other
    };
    if finer_comparisons(original, theirs.text).any(swaps_to) {
        return Some(Likeness::Finer);
    }
    swaps_to(theirs.text).then_some(Likeness::Bracketed)
}

fn finer_comparisons(original: &str, theirs: &str) -> impl Iterator<Item = &'static str> {
    let answers = |symbol| COMPARISONS.iter().find(|it| it.0 == symbol).map(|it| it.1);
    let known = answers(original).zip(answers(theirs));
    let finer = COMPARISONS.iter().filter(move |(_, ours)| {
        known.is_some_and(|(right, theirs)| {
            let (our_errors, their_errors) = (right ^ ours, right ^ theirs);
            ![0, their_errors].contains(&our_errors) && our_errors & !their_errors == 0
        })
    });
    finer.map(|(symbol, _)| *symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_edit_or_a_comparison_that_errs_less_is_a_match() {
        use Likeness::{Bracketed, Equal, Finer};
        let source = "{ a - b * c < d }";
        let edit = |(old, text): (&str, &'static str)| {
            let start = source.find(old).unwrap();
            Edit { span: start..start + old.len(), text }
        };
        let body = "a - b * c < d";
        for (theirs, ours, expected) in [
            (("-", "+"), ("-", "+"), Some(Equal)),
            (("-", "+"), ("-", "/"), None),
            (("-", "/"), ("- b * c", "/ (b * c)"), Some(Bracketed)),
            (("<", "=="), ("<", "<="), Some(Finer)),
            (("<", ">"), ("<", "<="), None),
            (("<", ">"), ("<", ">="), None),
            ((body, "()"), (body, ""), Some(Equal)),
            ((body, "Ok(Default::default())"), (body, "Ok(())"), Some(Equal)),
            ((body, "Some(\"xyzzy\")"), (body, "Some(\"mutare\")"), Some(Equal)),
            ((body, "Some(\"xyzzy\")"), (body, "Some(\"\")"), None),
            ((body, "true"), ("<", "<="), None),
        ] {
            assert_eq!(
                likeness(source, &edit(theirs), &edit(ours)),
                expected,
                "{theirs:?} {ours:?}"
            );
        }
    }
}
