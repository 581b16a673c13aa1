//! The mutants of one function that no test noticed, as findings.

use mutare_schema::{Ordinal, Report, Verdict};

use super::explanation::LITERALS;
use super::{Finding, FindingKind};

/// Operators that replace all that a function does or gives.
pub(crate) const WHOLE_BODY: [&str; 2] = ["function_body", "return_value"];

/// `function` is in the map's order.
pub(super) fn of_a_function(report: &Report, function: &[Ordinal]) -> Vec<Finding> {
    let (map, verdict) = (&report.manifest.map, |it: &Ordinal| report.verdicts[it.index()]);
    let is_open = |it: &&Ordinal| matches!(verdict(it), Verdict::Survived | Verdict::NoCoverage);
    let empties = |it: &Ordinal| {
        verdict(it) == Verdict::Survived && WHOLE_BODY.contains(&&*map[*it].operator)
    };
    let weight = |mutants: &[Ordinal]| -> usize {
        mutants
            .iter()
            .filter(is_open)
            .map(|it| if verdict(it) == Verdict::Survived { 2 } else { 1 })
            .sum()
    };
    let (mut bodies, rest): (Vec<Ordinal>, Vec<Ordinal>) =
        function.iter().partition(|it| empties(it));
    let is_a_literal = |it: &Ordinal| LITERALS.contains(&&*map[*it].operator);
    // One test can compare all the rows of a table.
    let is_a_table = function.iter().all(is_a_literal);
    let mut details = Vec::<Finding>::new();
    if !bodies.is_empty() && !function.iter().any(|it| verdict(it) == Verdict::Killed) {
        // Nothing checks the function, so its details would all ask for the same test.
        bodies.extend(rest.iter().filter(is_open));
    } else {
        // The line of the last mutant that a test has reached, and whether none has since the last finding grew.
        let (mut last_reached, mut is_unbroken) = (0, false);
        for &mutant in &rest {
            let (line, last) = (map[mutant].line, details.last_mut());
            let (kind, joined) = match verdict(&mutant) {
                Verdict::Survived => (
                    FindingKind::Survived,
                    last.filter(|it| is_a_table || map[it.lead()].line == line),
                ),
                Verdict::NoCoverage => {
                    // The test that makes the condition true also runs what it guards.
                    let is_a_guard = |it: &Ordinal| {
                        map[*it].line == last_reached
                            && map[*it].replacement == "false"
                            && !is_a_literal(it)
                    };
                    (
                        FindingKind::Unreached,
                        last.filter(|it| {
                            is_unbroken
                                || it.kind == FindingKind::Survived
                                    && it.mutants.iter().any(is_a_guard)
                        }),
                    )
                }
                Verdict::Killed => {
                    (last_reached, is_unbroken) = (line, false);
                    continue;
                }
                _ => continue,
            };
            is_unbroken = kind == FindingKind::Unreached;
            last_reached = if is_unbroken { last_reached } else { line };
            match joined.filter(|it| it.kind <= kind) {
                Some(finding) => finding.mutants.push(mutant),
                None => details.push(Finding { kind, mutants: vec![mutant], weight: 0 }),
            }
        }
    }
    details.iter_mut().for_each(|it| it.weight = weight(&it.mutants));
    // It weighs as much as all its details, and so comes before each.
    let emptied = Finding { kind: FindingKind::Emptied, mutants: bodies, weight: weight(function) };
    details.extend(Some(emptied).filter(|it| !it.mutants.is_empty()));
    details
}
