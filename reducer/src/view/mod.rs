//! Views of a report. Terminal views hold colour codes, for an `anstream` writer to keep or drop.

mod comparison;
mod coverage;
mod diff;
mod export;
mod findings_json;
mod json;
mod list;
mod policy;
mod summary;
mod terminal;
mod worst;

use anstyle::{AnsiColor, Style};
pub use comparison::{write_comparison, write_comparison_json};
pub use diff::write_diff;
pub use export::{Format, Shortfall, ViewInput};
pub use findings_json::{FindingEntry, FindingsFile, MutantEntry, write_findings_json};
pub use json::{write_json, write_list_json};
pub use list::{ListMarks, list_line, write_list};
pub use terminal::{Detail, write_terminal};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

/// The first `width` characters, and an ellipsis if there were more.
fn clip(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
