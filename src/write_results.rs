//! The end of `run` and of `reduce`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutare_reducer::{Findings, judge, write_terminal};
use mutare_schema::{Demands, Exit, Plan, Report};

use crate::error::CliError;
use crate::out_folder::OutFolder;
use crate::output;
use crate::views::Views;

/// Writes the report, prints the findings and the summary, and judges the thresholds.
pub(crate) fn deliver(
    report: &Report,
    plan: Option<&Plan>,
    out: &OutFolder,
    views: &Views,
    source: Option<&Utf8Path>,
    extra: Demands,
) -> Result<Exit, CliError> {
    let judgement = judge(report, extra);
    let root = source.unwrap_or(Utf8Path::new("."));
    let source = output::reader(root);
    let findings = out.write_report(report, || {
        let findings = Findings::new(report, plan);
        output::print(|stdout| write_terminal(&findings, views.detail(), source, stdout))?;
        out.write_findings(&findings).map(|()| findings)
    })?;
    if judgement.complete && !judgement.checks.is_empty() {
        output::print(|stdout| writeln!(stdout, "{judgement}"))?;
    }
    let viewed = views.write(report, &findings, &judgement, root, out)?;
    Ok(if judgement.exit() == Exit::Success { viewed } else { judgement.exit() })
}

pub(crate) fn warn_of_flaky(tests: &BTreeSet<String>) {
    for test in tests {
        tracing::warn!(
            "`{test}` is flaky, or cannot run beside other tests; mend it, or put it in quarantine"
        );
    }
}
