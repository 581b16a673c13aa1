//! What several views say in the same way.

use mutare_schema::{Mutant, Ordinal, Totals, Verdict, printable_inline};

use crate::Findings;
use crate::view::list::edit;

/// The sentence that a reader sees beside the line. A kill needs none.
pub(super) fn outcome(mutant: &Mutant, verdict: Verdict) -> String {
    let outcome = match verdict {
        Verdict::Killed => return String::new(),
        Verdict::Survived => "Tests still pass with this change".into(),
        Verdict::NoCoverage => "No test reaches this change".into(),
        Verdict::Unviable => "This change does not compile".into(),
        Verdict::Excluded(reason) => format!("This change is excluded ({reason})"),
        Verdict::Unmeasured => "This change could not be measured".to_owned(),
    };
    let (item, id) = (&mutant.item, mutant.id.short());
    printable_inline(&format!("{outcome}: {} in {item} (mutant {id})", edit(mutant)))
}

/// Which test is missing, and where to put it.
pub(super) fn advice(findings: &Findings, mutant: Ordinal) -> String {
    let explanation = format!("Why: {}.", findings.explain(mutant));
    match &findings.nearest_tests(mutant)[..] {
        [] => explanation,
        tests => printable_inline(&format!("{explanation} Nearest tests: {}.", tests.join(", "))),
    }
}

pub(super) fn percentage(totals: &Totals) -> String {
    totals.score().map_or_else(|| "not applicable".to_owned(), |score| format!("{score:.1}"))
}

/// The score, with the mutants that it leaves out beside it.
pub(super) fn score(totals: &Totals) -> String {
    let Totals { killed, survived, no_coverage, unmeasured, .. } = totals;
    let gap = match unmeasured {
        0 => String::new(),
        _ => format!("; incomplete, with {unmeasured} unmeasured"),
    };
    let score = percentage(totals);
    format!(
        "Score {score}: {killed} killed, {survived} survived, {no_coverage} with no coverage{gap}"
    )
}

/// For an attribute or an element. XML has no way to write most control characters at all.
pub(super) fn xml(text: &str) -> String {
    let text = printable_inline(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    quick_xml::escape::escape(text).into_owned()
}
