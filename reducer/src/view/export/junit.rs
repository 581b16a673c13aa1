//! JUnit XML, in Jenkins's dialect: a suite for each file, and a case for each mutant.

use std::io::{self, Write};

use mutare_schema::{Totals, Verdict};

use super::ViewInput;
use super::words::{outcome, xml};

const LIMITS: &str = "A mutant that survived or has no coverage is a failure here, whatever the \
                      thresholds. Times, the score and coverage dimensions are not expressed.";

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let (run, limits) = (input.report.identities.run, input.limits(LIMITS));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<!-- {limits} -->\n<testsuites name=\"mutare\">")?;
    for file in input.files() {
        let (path, totals) = (xml(&input.repository_path(file.path)), file.totals());
        let Totals { survived, no_coverage, unviable, excluded, unmeasured, .. } = totals;
        writeln!(
            out,
            r#"  <testsuite name="{path}" tests="{}" failures="{}" errors="{unmeasured}" skipped="{}" time="0">"#,
            totals.sum(),
            survived + no_coverage,
            unviable + excluded,
        )?;
        writeln!(out, r#"    <properties><property name="run" value="{run}"/></properties>"#)?;
        for (mutant, verdict) in file.mutants() {
            // With no line in the name, a case keeps its history when the code above it moves.
            let name = xml(&format!("{} {} {}", mutant.item, mutant.operator, mutant.id.short()));
            let message = xml(&outcome(mutant, verdict));
            let text = format!("{path}:{}:{}: {message}", mutant.line, mutant.column);
            let fault =
                |tag| format!(r#"<{tag} type="{verdict}" message="{message}">{text}</{tag}>"#);
            let outcome = match verdict {
                Verdict::Killed => String::new(),
                Verdict::Survived | Verdict::NoCoverage => fault("failure"),
                Verdict::Unmeasured => fault("error"),
                Verdict::Unviable | Verdict::Excluded(_) => format!("<skipped>{text}</skipped>"),
            };
            writeln!(
                out,
                r#"    <testcase classname="{path}" file="{path}" name="{name}" time="0">{outcome}</testcase>"#
            )?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
