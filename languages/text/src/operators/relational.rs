//! Comparisons: each is negated, and one that orders also has its boundary moved.

use super::{Line, Proposal, has_operators, swaps};
use crate::scan::{Family, Kind};

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let family = line.dialect.family;
    let mut proposals = swaps(line, |index, word| match word {
        "==" if family == Family::Lua => &["~="],
        "~=" if family == Family::Lua => &["=="],
        "==" if line.is_binary(index) => &["!="],
        "!=" if line.is_binary(index) => &["=="],
        "===" => &["!=="],
        "!==" => &["==="],
        "<" if orders(line, index) => &["<=", ">="],
        "<=" if orders(line, index) => &["<", ">"],
        ">" if orders(line, index) => &[">=", "<="],
        ">=" if orders(line, index) => &[">", "<"],
        _ if family == Family::Shell => of_test(line, index, word),
        _ => &[],
    });
    if family == Family::Python {
        proposals.extend((0..line.tokens.len()).filter_map(|index| in_words(line, index)));
    }
    proposals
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

/// Python's `is` and `in`.
fn in_words(line: &Line, index: usize) -> Option<Proposal> {
    let is_negated = || index > 0 && line.word(index - 1) == "not";
    let is_a_loop = || {
        let keyword =
            (0..index).rev().map(|at| line.word(at)).find(|it| ["for", "in"].contains(it));
        keyword == Some("for") || index == 0
    };
    let (last, replacement) = match (line.word(index), line.word(index + 1)) {
        ("is", "not") => (index + 1, "is"),
        ("is", _) => (index, "is not"),
        ("not", "in") => (index + 1, "in"),
        ("in", _) if !is_negated() && !is_a_loop() => (index, "not in"),
        _ => return None,
    };
    let span = line.tokens[index].span.join(line.tokens[last].span);
    Some(Proposal { span, replacement: replacement.to_owned() })
}
