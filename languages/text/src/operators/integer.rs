//! An integer becomes the next one.

use super::{Line, Proposal};
use crate::scan::{Family, Kind, Token};

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let numbers = line.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Number);
    let values = numbers.filter(|&(index, _)| is_a_value(line, index));
    let propose = |(index, token): (usize, &Token)| {
        Some(Proposal { span: token.span, replacement: next(line.word(index))? })
    };
    values.filter_map(propose).collect()
}

/// False for a tuple's field, a fraction, an arity, an argument's number or a file descriptor.
fn is_a_value(line: &Line, index: usize) -> bool {
    let (is_spaced_before, is_spaced_after) = line.spacing(index);
    let before = if is_spaced_before || index == 0 { "" } else { line.word(index - 1) };
    let after = if is_spaced_after { "" } else { line.word(index + 1) };
    match line.dialect.family {
        _ if before == "." => false,
        Family::Elixir => !["&", "/"].contains(&before),
        Family::Shell => !["&", "{", "/"].contains(&before) && !after.starts_with(['<', '>']),
        _ => true,
    }
}

/// The next integer, in the same base and with the same suffix. `None` for a non-integer.
pub(crate) fn next(number: &str) -> Option<String> {
    let (prefix, radix) = match number.get(..2) {
        Some(prefix @ ("0x" | "0X")) => (prefix, 16),
        Some(prefix @ ("0o" | "0O")) => (prefix, 8),
        Some(prefix @ ("0b" | "0B")) => (prefix, 2),
        Some(start) if start.starts_with('0') && start.ends_with(char::is_numeric) => ("0", 8),
        _ => ("", 10),
    };
    let rest = &number[prefix.len()..];
    let suffix = rest.trim_start_matches(|it: char| it.is_digit(radix) || "_'".contains(it));
    let digits = rest[..rest.len() - suffix.len()].replace(['_', '\''], "");
    if !suffix.is_empty() && !suffix.starts_with(['u', 'U', 'l', 'L', 'i', 'n']) {
        return None;
    }
    let next = u128::from_str_radix(&digits, radix).ok()?.checked_add(1)?;
    Some(match radix {
        16 => format!("{prefix}{next:x}{suffix}"),
        8 => format!("{prefix}{next:o}{suffix}"),
        2 => format!("{prefix}{next:b}{suffix}"),
        _ => format!("{next}{suffix}"),
    })
}
