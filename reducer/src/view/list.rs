//! Mutants, one a line, with no colour.

use std::io::{self, BufWriter, Write};

use mutare_schema::{Map, Mutant, printable_inline};

use super::clip;
use crate::words::position;

const CODE_WIDTH: usize = 60;

/// Buffers and flushes by itself.
pub fn write_list(map: &Map, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for mutant in &map.mutants {
        let edit = edit(mutant);
        let about = printable_inline(&format!("{} in {}: {edit}", mutant.operator, mutant.item));
        writeln!(out, "{}: {} {about}", position(mutant), mutant.id.short())?;
    }
    out.flush()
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
