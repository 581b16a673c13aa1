//! Taking out the marks that keep a metamutant from compiling.

use std::collections::BTreeSet;

use mutare_language::LanguageError;

use crate::metamutant::blueprint::{Blueprint, Marks};
use crate::metamutant::diagnose::Findings;
use crate::metamutant::render::marks;
use crate::points::{Mark, Shape};
use crate::survey::{Catalog, Spot};

/// For a blueprint whose errors no mutant explains. `build` gives the findings of one that fails.
/// Returns whether the marks were at fault, in which case `dropped` now holds those that were.
pub(super) fn drop_culprits(
    catalog: &Catalog,
    failed: &Blueprint,
    dropped: &mut BTreeSet<u32>,
    mut build: impl FnMut(&Blueprint) -> Result<Option<Findings>, LanguageError>,
) -> Result<bool, LanguageError> {
    let bare = Blueprint::of_kinds(failed.kinds.clone());
    let without = |numbers| Blueprint { marks: Marks::AllBut(numbers), ..bare.clone() };
    let before = dropped.len();
    if held(catalog, failed).is_empty() || build(&bare)?.is_some() {
        return Ok(false);
    }
    while let Some(findings) = build(&without(dropped.clone()))? {
        let held = held(catalog, &without(dropped.clone()));
        let mut suspects = suspects(&held, &findings);
        if suspects.is_empty() {
            let (mut builds, mut fails) = (0, held.len());
            while fails - builds > 1 {
                let middle = builds.midpoint(fails);
                let later = held[middle..].iter().map(|it| it.number).chain(dropped.clone());
                let has_failed = build(&without(later.collect()))?.is_some();
                *(if has_failed { &mut fails } else { &mut builds }) = middle;
            }
            let Some(culprit) = held.get(builds) else { break };
            suspects.push(culprit.number);
        }
        dropped.extend(suspects);
    }
    Ok(dropped.len() > before)
}

struct Held<'a> {
    file: usize,
    number: u32,
    mark: &'a Mark,
}

fn held<'a>(catalog: &'a Catalog, blueprint: &Blueprint) -> Vec<Held<'a>> {
    let mut held = Vec::new();
    for (index, file) in catalog.files.iter().enumerate() {
        let sites = blueprint.sites(catalog, index);
        let spliced = marks::spliced(file, blueprint, &sites);
        held.extend(spliced.map(|mark| Held {
            file: index,
            number: file.points.number(mark),
            mark,
        }));
    }
    held
}

/// In each body at fault, the fewest marks that may be the cause. A call in front of a statement
/// changes nothing around it, so it is suspected last.
fn suspects(held: &[Held], findings: &Findings) -> Vec<u32> {
    let mut suspects = Vec::new();
    for (id, faults) in &findings.faults {
        let all = || held.iter().filter(|it| it.file == id.file && it.mark.body == Some(id.body));
        let wrapping = || {
            all().filter(|it| {
                !matches!(it.mark.shape, Shape::Entry { spot: Spot::Statements(_), .. })
            })
        };
        let innermost = faults.elsewhere.iter().filter_map(|&error| {
            wrapping().filter(|it| it.mark.span.contains(error)).min_by_key(|it| it.mark.span.len())
        });
        let likeliest_first: [Vec<_>; 3] =
            [innermost.collect(), wrapping().collect(), all().collect()];
        let skipped = if faults.cannot_call_the_runtime { 2 } else { 0 };
        let chosen = likeliest_first.into_iter().skip(skipped).find(|marks| !marks.is_empty());
        suspects.extend(chosen.into_iter().flatten().map(|it| it.number));
    }
    suspects
}
