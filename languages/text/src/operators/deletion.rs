//! A line's code is removed, unless that could only be a syntax error or change nothing.

use super::{Line, Proposal};
use crate::scan::{Family, Kind, Token};

/// A line that starts with one of these only closes or divides a block.
const IDLE: &[&str] = &["end", "fi", "done", "esac", "else", "elif", "elsif", "rescue"];
/// In a language whose blocks end with a word, these words start a block.
const OPENERS: &[&str] = &[
    "begin", "case", "class", "def", "for", "function", "if", "module", "unless", "until", "while",
];
/// The symbols with which a whole statement can end.
const ENDINGS: &[&str] = &[";", ",", ":", "++", "--", "...", "!", "?", ">", "/>", "->"];

pub(super) fn propose(line: &Line) -> Vec<Proposal> {
    let span = line.span();
    let is_whole = !span.text(line.text).contains('\n') && is_balanced(line) && !is_joined(line);
    let is_wanted = is_whole && does_something(line) && !opens_a_block(line);
    is_wanted.then(|| Proposal { span, replacement: String::new() }).into_iter().collect()
}

/// False for a line of delimiters, or of a string.
fn does_something(line: &Line) -> bool {
    let is_a_prefix = |token: &Token| {
        line.text[token.span.end..].starts_with(['"', '\'']) && token.span.len() <= 2
    };
    let acts = |token: &Token| {
        token.kind == Kind::Number || token.kind == Kind::Word && !is_a_prefix(token)
    };
    let is_a_name = ["=", "+=", "-=", "++", "--"].contains(&line.word(1));
    line.tokens.iter().any(acts) && (is_a_name || !IDLE.contains(&line.word(0)))
}

fn is_balanced(line: &Line) -> bool {
    let depth = line.tokens.iter().try_fold(0_usize, |depth, token| match token.kind {
        Kind::Open => Some(depth + 1),
        Kind::Close => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

/// Whether an expression runs into the line or out of it, or a heredoc follows.
fn is_joined(line: &Line) -> bool {
    let dangles = |token: &Token| {
        let word = token.span.text(line.text);
        match line.dialect.family {
            _ if token.kind != Kind::Symbol => false,
            Family::Shell => ["\\", "|", "&&", "||"].contains(&word),
            // As in `do |item|`.
            Family::Ruby if word == "|" => false,
            _ => !ENDINGS.contains(&word),
        }
    };
    let opens_a_heredoc =
        |token: &Token| token.kind == Kind::Literal && token.span.text(line.text).starts_with("<<");
    line.before.is_some_and(dangles)
        || line.tokens.last().is_some_and(dangles)
        || line.tokens.iter().any(opens_a_heredoc)
}

fn opens_a_block(line: &Line) -> bool {
    let last = line.word(line.tokens.len() - 1);
    let has = |word| (0..line.tokens.len()).any(|at| line.word(at) == word);
    let ends_with_words = matches!(line.dialect.family, Family::Lua | Family::Ruby | Family::Shell);
    let is_closed = ["end", "fi", "done", "esac"].contains(&last);
    [":", "do", "then", "->"].contains(&last)
        || ends_with_words
            && !is_closed
            && (OPENERS.contains(&line.word(0)) || has("do") || has("function"))
        || last == ")" && line.after.is_some_and(|next| next.span.text(line.text) == "{")
}
