//! Output which shows that the edited file itself did not compile. A `SyntaxError` that the code
//! raises as it runs, from parsing JSON for example, is a failure like any other.

use mutare_schema::RelPath;

use super::build_errors::place_of_error;

/// How far from an error's line its file or its first stack frame may be.
const NEARBY: usize = 6;

pub(crate) fn names_a_syntax_error_in(file: &RelPath, lines: &[&str]) -> bool {
    let name = file.as_str().rsplit('/').next().unwrap_or_default();
    (0..lines.len()).any(|at| {
        let (before, after) = (&lines[at.saturating_sub(NEARBY)..at], &lines[at + 1..]);
        let (line, after) = (lines[at], &after[..after.len().min(NEARBY)]);
        line.contains("Error") && (python(name, before, line) || javascript(name, line, after))
            || names(line, name) && (compiler(name, line) || interpreter(line))
            || line.ends_with(" [build failed]")
    })
}

/// Whether the line holds the file's name, and not only a name that ends with it.
fn names(line: &str, name: &str) -> bool {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    line.match_indices(name).any(|(at, _)| !line[..at].ends_with(is_in_a_name))
}

/// The compiler's frame is the only one that names no function. pytest puts `E` before each line.
fn python(name: &str, before: &[&str], line: &str) -> bool {
    let error = line.strip_prefix("E ").map_or(line, str::trim_start);
    let frame = before.iter().rev().find(|line| line.contains("File \""));
    ["SyntaxError:", "IndentationError:", "TabError:"].iter().any(|it| error.starts_with(it))
        && frame.is_some_and(|frame| names(frame, name) && !frame.contains(", in "))
}

/// Node's own stack starts in its loader. Babel names the file, and Vite has phrases of its own.
fn javascript(name: &str, line: &str, after: &[&str]) -> bool {
    const OF_VITE: [&str; 3] =
        ["Failed to parse source for import analysis", "Parse failure", "Transform failed with"];
    const LOADER: [&str; 3] = ["node:internal/modules/", "node:internal/vm:", "node:vm:"];
    let is_the_loader = |frame: &&str| LOADER.iter().any(|it| frame.contains(it));
    let frame = after.iter().find(|line| line.ends_with(')') && line.contains(" ("));
    let is_babels = line.starts_with("SyntaxError: /") && names(line, name);
    is_babels
        || line.contains("SyntaxError") && frame.is_some_and(is_the_loader)
        || OF_VITE.iter().any(|it| line.contains(it)) && after.iter().any(|it| names(it, name))
}

fn compiler(name: &str, line: &str) -> bool {
    place_of_error(line).is_some_and(|place| place.ends_with(name)) || line.contains(" error TS")
}

/// Shells, Ruby, Perl and PHP.
fn interpreter(line: &str) -> bool {
    /// Bash's arithmetic and every `eval` parse text as the program runs.
    const AT_RUN_TIME: [&str; 4] = ["(error token is ", ": eval: ", "(eval", "eval()'d code"];
    let has_any = |phrases: &[&str]| phrases.iter().any(|it| line.contains(it));
    let is_syntax = has_any(&[": syntax error", ": Syntax error", "Parse error: "])
        || line.starts_with("syntax error at ");
    is_syntax && !has_any(&AT_RUN_TIME)
}
