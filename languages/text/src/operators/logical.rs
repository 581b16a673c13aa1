//! Conjunction and disjunction.

use super::{Line, Proposal, swaps};
use crate::scan::Family;

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let has_words = !matches!(
        line.dialect.family,
        Family::Go | Family::JavaScript | Family::Rust | Family::Shell | Family::Swift
    );
    swaps(line, |index, word| match word {
        "&&" if line.is_binary(index) => &["||"],
        "||" if line.is_binary(index) => &["&&"],
        "and" if has_words && line.is_binary(index) => &["or"],
        "or" if has_words && line.is_binary(index) => &["and"],
        _ => &[],
    })
}
