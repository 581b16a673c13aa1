//! An LCOV trace file.

use std::io::{self, Write};

use mutare_schema::printable_inline;

use super::ViewInput;
use super::lines::{Hits, LIMITS, by_file};

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", input.limits(LIMITS))?;
    for (path, file) in by_file(input.report) {
        writeln!(out, "TN:\nSF:{}", printable_inline(&input.repository_path(path)))?;
        // A comma ends a name.
        let functions = || file.functions.iter().map(|it| (it, it.name.replace(',', ";")));
        for (function, name) in functions() {
            writeln!(out, "FN:{},{name}", function.line)?;
        }
        for (function, name) in functions() {
            writeln!(out, "FNDA:{},{name}", u8::from(function.is_hit))?;
        }
        let Hits(hit, all) = file.functions.iter().map(|function| function.is_hit).collect();
        writeln!(out, "FNF:{all}\nFNH:{hit}")?;

        for (number, line) in &file.lines {
            // genhtml refuses a line that is hit while none of its branches was come to.
            let untaken = if line.is_hit { "0" } else { "-" };
            for (branch, &is_taken) in line.branches.iter().enumerate() {
                writeln!(out, "BRDA:{number},0,{branch},{}", if is_taken { "1" } else { untaken })?;
            }
        }
        let Hits(hit, all) = file.branch_hits().collect();
        writeln!(out, "BRF:{all}\nBRH:{hit}")?;

        for (number, line) in &file.lines {
            writeln!(out, "DA:{number},{}", u8::from(line.is_hit))?;
        }
        let Hits(hit, all) = file.line_hits().collect();
        writeln!(out, "LF:{all}\nLH:{hit}\nend_of_record")?;
    }
    Ok(())
}
