//! GitHub Actions' workflow commands, which become annotations on a pull request.

use std::collections::HashSet;
use std::io::{self, Write};

use mutare_schema::{Mutant, Totals};

use super::ViewInput;
use super::words::{advice, outcome, score};
use crate::FindingKind;
use crate::words::{LISTED, count, one_line};

/// GitHub shows this many of each level from one step, and drops the rest in silence.
const MOST_SHOWN: usize = 10;

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let (findings, Totals { survived, no_coverage, .. }) = (input.findings, input.report.totals);
    let (mut left, mut lines) = ((survived + no_coverage) as usize, HashSet::new());
    // The last notice is the summary.
    let (mut warnings, mut notices) = (0..MOST_SHOWN, 1..MOST_SHOWN);
    for finding in &findings.ranked {
        let (lead, mutants) =
            (findings.mutant(finding.lead()), count(finding.mutants.len(), "mutant"));
        let (level, room, title) = match finding.kind {
            FindingKind::Emptied | FindingKind::Survived => {
                ("warning", &mut warnings, format!("No test notices {mutants}"))
            }
            FindingKind::Unreached => {
                ("notice", &mut notices, format!("No test reaches {mutants}"))
            }
        };
        if lines.insert((&lead.file, lead.line)) && room.next().is_some() {
            let listed = finding
                .mutants
                .iter()
                .take(LISTED)
                .map(|&it| outcome(findings.mutant(it), input.report.verdicts[it.index()]));
            let message =
                Vec::from_iter([advice(findings, finding.lead())].into_iter().chain(listed));
            annotate(input, level, lead, &title, &message.join("\n"), out)?;
            left -= finding.mutants.len();
        }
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
