//! Source as tokens, which is enough to tell code from comments and strings. Nothing is parsed.

mod cursor;
mod dialect;
mod heredoc;
mod openers;
mod quoted;

use mutare_language::span::{Lines, Span};

pub(super) use self::dialect::{Dialect, Family, kind_of};
use self::heredoc::Heredoc;

/// Longest first.
const SYMBOLS: &[&str] = &[
    "===", "!==", "<=>", "**=", "//=", "<<=", ">>=", ">>>", "...", "..<", "..=", "&&=", "||=",
    "&&&", "|||", "<<<", "==", "!=", "~=", "=~", "<=", ">=", "&&", "||", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "**", "//", "<<", ">>", "->", "<-", "=>", "|>", "<>", "..", "::", "/>", "</",
];
/// Each string that never closes costs a search of the rest of the file.
const MOST_SEARCHES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    Symbol,
    Open,
    Close,
    /// A string, a character, a regular expression or a heredoc, with all that it interpolates.
    Literal,
    /// Also a `#!` line, and a preprocessor's directive other than a definition.
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Span,
}

#[derive(Default)]
pub(super) struct Scan {
    pub(super) tokens: Vec<Token>,
    /// The starts of strings and comments that never close. Each is taken to end with its line.
    pub(super) unclosed: Vec<usize>,
    /// Where the scan gave up, after too many unclosed strings.
    pub(super) abandoned: Option<usize>,
}

pub(super) fn scan(text: &str, dialect: &Dialect) -> Scan {
    let (mut scan, mut at) = (Scan::default(), Lines::of(text).start());
    let (mut heredocs, mut searches) = (Vec::<Heredoc>::new(), 0);
    while let Some(letter) = text[at..].chars().next() {
        if searches > MOST_SEARCHES {
            scan.abandoned = Some(at);
            break;
        }
        if letter.is_whitespace() {
            at += letter.len_utf8();
            for heredoc in heredocs.extract_if(.., |_| letter == '\n') {
                match heredoc.body(text, at) {
                    Some(span) => {
                        scan.tokens.push(Token { kind: Kind::Literal, span });
                        at = (span.end + 1).min(text.len());
                    }
                    None => {
                        scan.unclosed.push(heredoc.opener.start);
                        searches += 1;
                    }
                }
            }
            continue;
        }
        let (kind, end) = if let Some(end) = dialect.line_comment(text, at) {
            (Kind::Comment, end)
        } else if let Some(heredoc) = Heredoc::opened(text, at, dialect.family) {
            let end = heredoc.opener.end;
            heredocs.push(heredoc);
            (Kind::Literal, end)
        } else if let Some(quoted) = openers::at(text, at, dialect) {
            let end = quoted.end(text, &|at| openers::at(text, at, dialect)).unwrap_or_else(|| {
                scan.unclosed.push(at);
                searches += usize::from(quoted.spans_lines);
                text[..line_end(text, at)].trim_end().len()
            });
            (quoted.kind, end)
        } else {
            let (kind, length) = plain_token(&text[at..], letter, dialect.family);
            (kind, at + length)
        };
        scan.tokens.push(Token { kind, span: Span::new(at, end) });
        at = end;
    }
    scan
}

fn plain_token(rest: &str, first: char, family: Family) -> (Kind, usize) {
    match first {
        '0'..='9' => (Kind::Number, number_length(rest, family)),
        '(' | '[' | '{' => (Kind::Open, 1),
        ')' | ']' | '}' => (Kind::Close, 1),
        _ if is_in_a_word(first) => {
            (Kind::Word, rest.find(|it| !is_in_a_word(it)).unwrap_or(rest.len()))
        }
        _ => {
            // Only these families have `<-`, and `a<-1` is a comparison elsewhere.
            let has_arrows = matches!(family, Family::Elixir | Family::Jvm | Family::Unknown);
            let fits =
                |symbol: &&&str| rest.starts_with(**symbol) && (has_arrows || **symbol != "<-");
            (Kind::Symbol, SYMBOLS.iter().find(fits).map_or(first.len_utf8(), |it| it.len()))
        }
    }
}

/// The length includes any fraction, exponent and suffix.
fn number_length(rest: &str, family: Family) -> usize {
    let bytes = rest.as_bytes();
    let continues = |at: usize| {
        let precedes_a_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match bytes[at] {
            b'.' => precedes_a_digit,
            b'\'' => family == Family::C && bytes.get(at + 1).is_some_and(u8::is_ascii_hexdigit),
            b'+' | b'-' => b"eE".contains(&bytes[at - 1]) && !rest.starts_with("0x"),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}')
}

/// Whether an operator, and not an operand, would follow this word.
pub(super) fn is_an_operand(word: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "and", "assert", "await", "case", "do", "elif", "else", "elsif", "export", "function",
        "if", "import", "in", "is", "lambda", "move", "not", "operator", "or", "return", "then",
        "throw", "typeof", "unless", "until", "when", "while", "yield",
    ];
    !KEYWORDS.contains(&word)
}
