//! Mutants, one a line, with no colour.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};

use mutare_schema::{Map, Mutant, MutantId, Reason, printable_inline};

use super::clip;
use crate::words::position;

const CODE_WIDTH: usize = 60;

/// What is known of a map's mutants before a build.
#[derive(Default)]
pub struct ListMarks {
    pub excluded: BTreeMap<MutantId, Reason>,
    /// Those that cost a build each.
    pub builds: BTreeSet<MutantId>,
}

/// Buffers and flushes by itself.
pub fn write_list(map: &Map, marks: &ListMarks, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for mutant in &map.mutants {
        write!(out, "{}", list_line(mutant))?;
        match marks.excluded.get(&mutant.id) {
            Some(why) => writeln!(out, " (excluded: {why})"),
            None if marks.builds.contains(&mutant.id) => writeln!(out, " (costs a build)"),
            None => writeln!(out),
        }?;
    }
    out.flush()
}

pub fn list_line(mutant: &Mutant) -> String {
    let about = format!("{} in {}: {}", mutant.operator, mutant.item, edit(mutant));
    format!("{}: {} {}", position(mutant), mutant.id.short(), printable_inline(&about))
}

/// On one line, and not yet made printable.
pub(super) fn edit(mutant: &Mutant) -> String {
    match (&*mutant.original, &*mutant.replacement) {
        (original, "") => format!("remove `{}`", code(original)),
        ("", replacement) => format!("insert `{}`", code(replacement)),
        (original, replacement) => format!("`{}` -> `{}`", code(original), code(replacement)),
    }
}

fn code(text: &str) -> String {
    clip(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "), CODE_WIDTH)
}
