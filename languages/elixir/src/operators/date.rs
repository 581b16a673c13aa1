//! A date a day earlier or later, and a time a second.

use mutare_language::span::Span;

use super::{OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, _: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    // Where the two digits are, and the values that they can have in any month or minute.
    let (content, offset, valid) = match node.sigil() {
        Some(("D", content)) => (content, 8, 1..=28),
        Some(("T", content)) => (content, 6, 0..=59),
        Some(("N" | "U", content)) => (content, 17, 0..=59),
        _ => return Vec::new(),
    };
    let digits = content.text().get(offset..offset + 2).and_then(|it| it.parse::<u8>().ok());
    let Some(value) = digits.map(i16::from) else { return Vec::new() };
    let start = content.span().start + offset;
    let is_valid = |other: &i16| valid.contains(other) || (*valid.end()..value).contains(other);
    let edit = |other| Proposal::new("date", Span::new(start, start + 2), format!("{other:02}"));
    [value + 1, value - 1].into_iter().filter(is_valid).map(edit).collect()
}
