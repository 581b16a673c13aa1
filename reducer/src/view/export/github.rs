//! GitHub Actions' workflow commands, which become annotations on a pull request.

use std::io::{self, Write};

use mutare_schema::{Mutant, Verdict};

use super::ViewInput;
use super::words::{finding, score};
use crate::view::terminal::by_function;
use crate::words::{LISTED, count, one_line};

/// GitHub shows this many of each level from one step, and drops the rest in silence.
const MOST_SHOWN: usize = 10;

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let survivors = input.report.with(Verdict::Survived);
    let lines = survivors.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    let mut left = survivors.len();
    for on_line in lines.take(MOST_SHOWN) {
        let findings = on_line.iter().take(LISTED).map(|it| finding(it, Verdict::Survived));
        let findings: Vec<_> = findings.collect();
        let title = format!("{} survived", count(on_line.len(), "mutant"));
        annotate(input, "warning", on_line[0], &title, &findings.join("\n"), out)?;
        left -= findings.len();
    }

    let unreached = input.report.with(Verdict::NoCoverage);
    left += unreached.len();
    // The last notice is the summary.
    for function in by_function(&unreached).iter().take(MOST_SHOWN - 1) {
        let (mutants, item) = (count(function.len(), "mutant"), one_line(&function[0].item));
        let message = format!("No test reaches {mutants} in {item}.");
        annotate(input, "notice", function[0], "No coverage", &message, out)?;
        left -= function.len();
    }

    let mut summary = score(&input.report.totals) + ".";
    summary.extend(input.scope().map(|scope| format!("\n{scope}")));
    if left > 0 {
        summary +=
            &format!("\nGitHub shows no more annotations; report.json has the other {left}.");
    }
    writeln!(out, "::notice title=mutare::{}", data(&summary))?;
    if !input.report.complete {
        writeln!(out, "::error title=mutare::the report is incomplete, so it meets no threshold")?;
    }
    for check in input.checks().iter().filter(|check| !check.passes()) {
        writeln!(out, "::error title=mutare::{}", data(&check.to_string()))?;
    }
    Ok(())
}

fn annotate(
    input: &ViewInput,
    level: &str,
    at: &Mutant,
    title: &str,
    message: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let file = data(&one_line(&input.repository_path(&at.file)));
    let file = file.replace(':', "%3A").replace(',', "%2C");
    let Mutant { line, column, .. } = at;
    writeln!(out, "::{level} file={file},line={line},col={column},title={title}::{}", data(message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_can_end_a_command_early() {
        assert_eq!(super::data("5%\r\n::error"), "5%25%0D%0A::error");
    }
}
