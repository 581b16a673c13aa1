//! Markdown tables on standard output, a row at a time, since rows take minutes.

use std::fmt::Display;
use std::time::Duration;

use mutare_schema::printable_inline;

pub(crate) struct Table<const COLUMNS: usize>;

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub(crate) fn start(headings: [&str; COLUMNS]) -> Self {
        println!("\n{}\n{}|", line(headings.map(String::from)), "|---".repeat(COLUMNS));
        Self
    }

    pub(crate) fn row(&self, cells: [&dyn Display; COLUMNS]) {
        println!("{}", line(cells.map(ToString::to_string)));
    }
}

/// Of an even number, the greater of the two in the middle. Of none, zero.
pub(crate) fn median<T: Copy + Default + Ord>(mut all: Vec<T>) -> T {
    all.sort();
    all.get(all.len() / 2).copied().unwrap_or_default()
}

pub(crate) fn seconds(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64())
}

fn line<const COLUMNS: usize>(cells: [String; COLUMNS]) -> String {
    let cells = cells.map(|cell| printable_inline(&cell).replace('|', "\\|"));
    format!("| {} |", cells.join(" | "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn source_text_cannot_break_a_row() {
        let line = super::line(["a || b".into(), "c\n\u{1b}[0m".into()]);
        assert!(line.starts_with(r"| a \|\| b | c"), "{line}");
        assert!(!line.contains(char::is_control), "{line:?}");
    }
}
