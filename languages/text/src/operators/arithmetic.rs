//! Arithmetic, compound assignments, increments and decrements.

use super::{Line, Proposal, has_operators, swaps};
use crate::scan::Family;

pub(crate) fn others(operator: &str) -> &'static [&'static str] {
    match operator {
        "+" => &["-"],
        "-" => &["+"],
        "*" => &["/"],
        "/" | "%" | "//" | "**" => &["*"],
        "+=" => &["-="],
        "-=" => &["+="],
        "*=" => &["/="],
        "/=" | "%=" | "//=" => &["*="],
        "++" => &["--"],
        "--" => &["++"],
        _ => &[],
    }
}

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    swaps(line, |index, word| {
        let other @ [_, ..] = others(word) else { return &[] };
        let (before, after) = line.spacing(index);
        let is_arithmetic = match word {
            "++" | "--" => true,
            // Uneven spacing marks a pointer, a splat or a map.
            "*" | "**" | "%" => line.is_binary(index) && before == after,
            // As in `&length/1`.
            "/" if line.dialect.family == Family::Elixir => before && after,
            _ => line.is_binary(index),
        };
        if is_arithmetic && has_operators(line, index) { other } else { &[] }
    })
}
