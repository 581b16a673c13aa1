//! Cobertura XML: one package, and a class for each file.

use std::io::{self, Write};

use super::ViewInput;
use super::lines::{FileLines, Function, Hits, LIMITS, by_file};
use super::words::xml;

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let files = by_file(input.report);
    let lines: Hits = files.values().flat_map(FileLines::line_hits).collect();
    let branches: Hits = files.values().flat_map(FileLines::branch_hits).collect();
    let (overall, version) = (rates(lines, branches), xml(&input.report.manifest.artifact.mutare));
    let limits = input.limits(LIMITS);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<!-- {limits} A rate of nothing is 0, as are the time and the complexity. -->")?;
    writeln!(
        out,
        r#"<coverage {overall} lines-covered="{}" lines-valid="{}" branches-covered="{}" branches-valid="{}" version="mutare {version}" timestamp="0">"#,
        lines.0, lines.1, branches.0, branches.1,
    )?;
    writeln!(out, "<sources><source>.</source></sources>")?;
    writeln!(out, r#"<packages><package name="." {overall}><classes>"#)?;
    for (path, file) in &files {
        class(&xml(&input.repository_path(path)), file, out)?;
    }
    writeln!(out, "</classes></package></packages>\n</coverage>")
}

fn class(path: &str, file: &FileLines, out: &mut dyn Write) -> io::Result<()> {
    let own = rates(file.line_hits().collect(), file.branch_hits().collect());
    writeln!(out, r#"<class name="{path}" filename="{path}" {own}>"#)?;
    writeln!(out, "  <methods>")?;
    for Function { name, line, is_hit } in &file.functions {
        let hits = u64::from(*is_hit);
        let (name, own) = (xml(name), rates(Hits(hits, 1), Hits::default()));
        writeln!(
            out,
            r#"    <method name="{name}" signature="" {own}><lines><line number="{line}" hits="{hits}"/></lines></method>"#
        )?;
    }
    writeln!(out, "  </methods>\n  <lines>")?;
    for (number, line) in &file.lines {
        write!(out, r#"    <line number="{number}" hits="{}" "#, u8::from(line.is_hit))?;
        match line.branches.iter().copied().collect() {
            Hits(_, 0) => writeln!(out, r#"branch="false"/>"#)?,
            Hits(hit, all) => {
                let percent = 100 * hit / all;
                writeln!(out, r#"branch="true" condition-coverage="{percent}% ({hit}/{all})"/>"#)?;
            }
        }
    }
    writeln!(out, "  </lines>\n</class>")
}

fn rates(lines: Hits, branches: Hits) -> String {
    // Rounded down, so that nothing less than all shows as 1.
    let rate = |Hits(hit, all)| {
        let scaled = (10_000 * hit).checked_div(all).unwrap_or(0);
        format!("{}.{:04}", scaled / 10_000, scaled % 10_000)
    };
    format!(r#"line-rate="{}" branch-rate="{}" complexity="0""#, rate(lines), rate(branches))
}
