//! Mutants, one a line, with no colour.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use mutare_schema::{Map, Mutant, MutantId, Reason, printable_inline};

use super::clip;
use crate::words::position;

const CODE_WIDTH: usize = 60;

/// Buffers and flushes by itself.
pub fn write_list(
    map: &Map,
    excluded: &BTreeMap<MutantId, Reason>,
    out: impl Write,
) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for mutant in &map.mutants {
        let edit = edit(mutant);
        let about = printable_inline(&format!("{} in {}: {edit}", mutant.operator, mutant.item));
        let mark = excluded.get(&mutant.id).map(|why| format!(" (excluded: {why})"));
        let (place, id, mark) = (position(mutant), mutant.id.short(), mark.unwrap_or_default());
        writeln!(out, "{place}: {id} {about}{mark}")?;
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
