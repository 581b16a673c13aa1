//! Conjunction and disjunction.

use super::{Line, Proposal, swaps};
use crate::scan::Family;

pub(crate) fn others(operator: &str) -> &'static [&'static str] {
    match operator {
        "&&" => &["||"],
        "||" => &["&&"],
        "and" => &["or"],
        "or" => &["and"],
        _ => &[],
    }
}

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let has_words = !matches!(line.dialect.family, Family::Rust | Family::Shell | Family::Swift);
    swaps(line, |index, word| match word {
        "and" | "or" if !has_words => &[],
        _ if line.is_binary(index) => others(word),
        _ => &[],
    })
}
