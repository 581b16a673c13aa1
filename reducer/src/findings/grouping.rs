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
    let (mut bodies, rest): (Vec<Ordinal>, Vec<Ordinal>) =
        function.iter().partition(|it| empties(it));
    let mut details = Vec::new();
    if !bodies.is_empty() && !function.iter().any(|it| verdict(it) == Verdict::Killed) {
        // Nothing checks the function, so its details would all ask for the same test.
        bodies.extend(rest.iter().filter(is_open));
    } else {
        details = by_place(report, &rest);
    }
    // It weighs as much as all its details, and so comes before each.
    let emptied =
        Finding { kind: FindingKind::Emptied, mutants: bodies, weight: weight(report, function) };
    details.extend(Some(emptied).filter(|it| !it.mutants.is_empty()));
    details
}

fn by_place(report: &Report, mutants: &[Ordinal]) -> Vec<Finding> {
    let map = &report.manifest.map;
    let is_a_literal = |it: &Ordinal| LITERALS.contains(&&*map[*it].operator);
    // One test can compare all the rows of a table.
    let is_a_table = mutants.iter().all(is_a_literal);
    let mut groups = Vec::<(FindingKind, Vec<Ordinal>)>::new();
    // The line of a condition that no test makes true, and that of unreached code, until tests reach another.
    let (mut guard, mut unreached) = (None, None);
    for &mutant in mutants {
        let (line, verdict) = (map[mutant].line, report.verdicts[mutant.index()]);
        if let Verdict::Killed | Verdict::Survived = verdict {
            (guard, unreached) = (guard.filter(|it| *it == line), None);
        }
        let (kind, joins) = match verdict {
            Verdict::Survived => {
                guard = guard
                    .or((map[mutant].replacement == "false" && !is_a_literal(&mutant))
                        .then_some(line));
                let joins = |(kind, group): &(_, Vec<_>)| {
                    *kind == FindingKind::Survived && (is_a_table || map[group[0]].line == line)
                };
                (FindingKind::Survived, groups.last().is_some_and(joins))
            }
            // The test that makes a condition true also runs what it guards.
            Verdict::NoCoverage => {
                (FindingKind::Unreached, unreached.replace(line).or(guard).is_some())
            }
            _ => continue,
        };
        match groups.last_mut().filter(|_| joins) {
            Some((_, group)) => group.push(mutant),
            None => groups.push((kind, vec![mutant])),
        }
    }
    groups
        .into_iter()
        .map(|(kind, mutants)| Finding { kind, weight: weight(report, &mutants), mutants })
        .collect()
}

fn weight(report: &Report, mutants: &[Ordinal]) -> usize {
    let of = |it: &Ordinal| match report.verdicts[it.index()] {
        Verdict::Survived => 2,
        Verdict::NoCoverage => 1,
        _ => 0,
    };
    mutants.iter().map(of).sum()
}
