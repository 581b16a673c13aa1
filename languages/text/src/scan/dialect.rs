//! What sets one kind of file apart from another.

use super::{line_before, line_end};

/// Languages that write comments and strings alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    C,
    Elixir,
    /// Kotlin, Scala and Groovy; also C# and Dart.
    Jvm,
    Lua,
    Php,
    Ruby,
    Rust,
    Shell,
    Swift,
    /// Whatever is a comment or a string in many languages is one here.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) family: Family,
    /// Whether `<` and `>` may be brackets, of generics or of markup.
    pub(crate) has_angles: bool,
    pub(super) nests_comments: bool,
}

/// The extension, or for a file without one the program of its `#!` line.
pub(crate) fn kind_of(path: &str, text: &str) -> String {
    match camino::Utf8Path::new(path).extension() {
        Some(extension) => extension.to_ascii_lowercase(),
        None => interpreter(text).unwrap_or_default().to_owned(),
    }
}

impl Dialect {
    pub(crate) fn of(kind: &str) -> Self {
        let (family, has_angles) = match kind {
            "c" => (Family::C, false),
            "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" | "cu" => (Family::C, true),
            "ex" | "exs" | "elixir" => (Family::Elixir, false),
            "kt" | "kts" | "scala" | "groovy" | "cs" | "dart" => (Family::Jvm, true),
            "lua" => (Family::Lua, false),
            "php" => (Family::Php, true),
            "rb" | "rake" | "ruby" => (Family::Ruby, false),
            "rs" => (Family::Rust, true),
            "sh" | "bash" | "dash" | "ksh" | "zsh" => (Family::Shell, false),
            "swift" => (Family::Swift, true),
            _ => (Family::Unknown, true),
        };
        let nests_comments = matches!(kind, "rs" | "swift" | "kt" | "kts" | "scala" | "dart");
        Self { family, has_angles, nests_comments }
    }

    /// The end of the comment that starts at `at` and runs to the end of its line.
    pub(super) fn line_comment(&self, text: &str, at: usize) -> Option<usize> {
        let rest = &text[at..];
        if !rest.starts_with(['#', '/', '-', ';', '%']) {
            return None;
        }
        let before = line_before(text, at);
        let (hash, slashes) = (rest.starts_with('#'), rest.starts_with("//"));
        let is_first = before.trim_start().is_empty();
        let starts_a_word = is_first || before.ends_with([' ', '\t']);
        let is_comment = match self.family {
            _ if at <= '\u{feff}'.len_utf8() && is_first && rest.starts_with("#!") => true,
            Family::Elixir | Family::Ruby => hash,
            Family::Shell => hash && (starts_a_word || before.ends_with(';')),
            Family::C => {
                slashes || hash && is_first && !rest[1..].trim_start().starts_with("define")
            }
            Family::Jvm | Family::Rust | Family::Swift => slashes,
            Family::Php => slashes || hash,
            Family::Lua => {
                rest.starts_with("--") && !rest.starts_with("--[[") && !rest.starts_with("--[=")
            }
            Family::Unknown => {
                slashes
                    || starts_a_word && (hash || rest.starts_with("-- "))
                    || is_first && (rest.starts_with("--") || rest.starts_with([';', '%']))
            }
        };
        let mut end = is_comment.then(|| line_end(text, at))?;
        while self.family == Family::C && end < text.len() && is_continued(&text[..end]) {
            end = line_end(text, end + 1);
        }
        Some(end)
    }
}

fn is_continued(text: &str) -> bool {
    text.ends_with('\\') || text.ends_with("\\\r")
}

/// `python` for `#!/usr/bin/env python3.12`.
fn interpreter(text: &str) -> Option<&str> {
    let line = text.trim_start_matches('\u{feff}').lines().next()?.strip_prefix("#!")?;
    let mut names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    let name = names.find(|name| *name != "env" && !name.starts_with('-'))?;
    Some(name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}
