//! The files and functions with the most mutants that no test noticed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use mutare_schema::Totals;

use super::{BOLD, DIM, clip};
use crate::Findings;
use crate::words::one_line;

const SHOWN: usize = 3;
const NAME_WIDTH: usize = 70;

pub(super) fn write_worst(findings: &Findings, out: &mut impl Write) -> io::Result<()> {
    let mut files = BTreeMap::<_, Totals>::new();
    findings
        .functions()
        .for_each(|(first, totals)| *files.entry(&first.file).or_default() += totals);
    write_table("files", Vec::from_iter(files), |file| file.to_string(), out)?;
    write_table(
        "functions",
        findings.functions().collect(),
        |it| format!("{} in {}", it.item, it.file),
        out,
    )
}

/// Nothing, unless there is a choice.
fn write_table<T>(
    title: &str,
    mut rows: Vec<(T, Totals)>,
    name: impl Fn(&T) -> String,
    out: &mut impl Write,
) -> io::Result<()> {
    if rows.len() < 2 {
        return Ok(());
    }
    rows.sort_by_key(|(_, totals)| {
        Reverse((totals.survived + totals.no_coverage, totals.survived))
    });
    writeln!(out, "{BOLD}Worst {title}{BOLD:#}{DIM}: survived, no coverage{DIM:#}")?;
    for (row, Totals { survived, no_coverage, .. }) in rows.iter().take(SHOWN) {
        writeln!(
            out,
            "{survived:>6} {no_coverage:>5}  {}",
            one_line(&clip(&name(row), NAME_WIDTH))
        )?;
    }
    writeln!(out)
}
