//! Comparisons: each is negated, and one that orders also has its boundary moved.

use super::{Line, Proposal, has_operators, swaps};
use crate::scan::{Family, Kind};

pub(crate) fn others(operator: &str) -> &'static [&'static str] {
    match operator {
        "==" => &["!="],
        "!=" => &["=="],
        "===" => &["!=="],
        "!==" => &["==="],
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "is" => &["is not"],
        "is not" => &["is"],
        "in" => &["not in"],
        "not in" => &["in"],
        _ => &[],
    }
}

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let family = line.dialect.family;
    swaps(line, |index, word| match word {
        "==" if family == Family::Lua => &["~="],
        "~=" if family == Family::Lua => &["=="],
        "==" | "!=" | "===" | "!==" if line.is_binary(index) => others(word),
        "<" | "<=" | ">" | ">=" if orders(line, index) => others(word),
        _ if family == Family::Shell => of_test(line, index, word),
        _ => &[],
    })
}

/// Where `<` and `>` can be brackets too, only spaces or a number show that they compare.
fn orders(line: &Line, index: usize) -> bool {
    let is_before_a_number = line.tokens.get(index + 1).is_some_and(|it| it.kind == Kind::Number);
    let may_be_a_bracket = line.dialect.has_angles && line.word(index).len() == 1;
    line.is_binary(index)
        && has_operators(line, index)
        && (!may_be_a_bracket || line.spacing(index) == (true, true) || is_before_a_number)
}

/// A shell's `-lt` and the like.
fn of_test(line: &Line, index: usize, word: &str) -> &'static [&'static str] {
    let is_an_option =
        index > 0 && line.word(index - 1) == "-" && line.spacing(index - 1) == (true, false);
    match word {
        _ if !is_an_option || !(0..index).any(|at| ["[", "test"].contains(&line.word(at))) => &[],
        "eq" => &["ne"],
        "ne" => &["eq"],
        "lt" => &["le", "ge"],
        "le" => &["lt", "gt"],
        "gt" => &["ge", "le"],
        "ge" => &["gt", "lt"],
        _ => &[],
    }
}
