//! `true` and `false`, swapped.

use super::{Line, Proposal, swaps};

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    swaps(line, |_, word| others(word))
}

pub(crate) fn others(word: &str) -> &'static [&'static str] {
    match word {
        "true" => &["false"],
        "false" => &["true"],
        "True" => &["False"],
        "False" => &["True"],
        "TRUE" => &["FALSE"],
        "FALSE" => &["TRUE"],
        _ => &[],
    }
}
