//! The end of `run` and of `reduce`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutare_reducer::{judge, write_terminal};
use mutare_schema::{Demands, Exit, Report};

use crate::error::CliError;
use crate::out_folder::OutFolder;
use crate::output;
use crate::views::Views;

/// Writes the report, prints the survivors and the summary, and judges the thresholds.
pub(crate) fn deliver(
    report: &Report,
    out: &OutFolder,
    views: &Views,
    source: Option<&Utf8Path>,
    extra: Demands,
) -> Result<Exit, CliError> {
    let judgement = judge(report, extra);
    let root = source.unwrap_or(Utf8Path::new("."));
    let source = output::reader(root);
    out.write_report(report, || output::print(|stdout| write_terminal(report, source, stdout)))?;
    if judgement.complete && !judgement.checks.is_empty() {
        output::print(|stdout| writeln!(stdout, "{judgement}"))?;
    }
    let viewed = views.write(report, &judgement, root, out)?;
    Ok(if judgement.exit() == Exit::Success { viewed } else { judgement.exit() })
}

pub(crate) fn warn_of_flaky(tests: &BTreeSet<String>) {
    for test in tests {
        tracing::warn!(
            "`{test}` is flaky, or cannot run beside other tests; mend it, or put it in quarantine"
        );
    }
}
