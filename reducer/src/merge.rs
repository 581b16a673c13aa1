//! One run's partials, merged into its report.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{FieldError, Identities, Manifest, Ordinal, Partial, Plan, Report, Verdict};

use crate::named::Named;
use crate::points::Points;
use crate::{Conflict, Duplicate, Gaps, Rejection};

#[derive(Debug, PartialEq, Eq)]
pub struct Reduction {
    pub report: Report,
    /// `None` exactly when the report is complete.
    pub gaps: Option<Gaps>,
    pub duplicates: Vec<Duplicate>,
    /// The tests that some job saw vary.
    pub flaky: BTreeSet<String>,
    /// One that names the nearest tests, if the inputs had any. The jobs' probes agree.
    pub plan: Option<Plan>,
}

pub(crate) fn merge(
    identities: Identities,
    manifest: Manifest,
    plans: Vec<Named<Plan>>,
    partials: &[Named<Partial>],
) -> Result<Reduction, Rejection> {
    let mutants = manifest.map.mutants.len();
    let faults: Vec<_> = plans
        .iter()
        .filter_map(|plan| plan.fault(|plan| plan.check_for(identities.run, &manifest.map)))
        .chain(partials.iter().filter_map(|partial| partial.fault(|p| check_inside(p, mutants))))
        .chain(partials.iter().filter_map(|it| it.fault(|it| it.check_points(&manifest.map))))
        .collect();
    if !faults.is_empty() {
        return Err(Rejection::Faults(faults));
    }

    let flaky = partials.iter().flat_map(|it| &it.document.flaky).cloned().collect();
    crate::probes::check_alike(&plans)?;

    let mut verdicts = vec![None; mutants];
    let mut given_by = vec![0; mutants];
    let mut overlaps = BTreeMap::<_, usize>::new();
    for (number, partial) in partials.iter().enumerate() {
        for &(attempt, verdict) in &partial.document.verdicts {
            let (held, holder) = (&mut verdicts[attempt.index()], &mut given_by[attempt.index()]);
            match *held {
                None | Some(Verdict::Unmeasured) => (*held, *holder) = (Some(verdict), number),
                Some(_) if verdict == Verdict::Unmeasured => {}
                Some(same) if same == verdict => {
                    *overlaps.entry((*holder, number)).or_default() += 1
                }
                Some(other) => {
                    let verdicts = [(other, partials[*holder].name()), (verdict, partial.name())];
                    let mutant = manifest.map[attempt].clone();
                    return Err(Rejection::Conflict(Box::new(Conflict { mutant, verdicts })));
                }
            }
        }
    }

    let copies = partials.iter().flat_map(|partial| {
        let copy =
            |file: &String| Duplicate::Partial { file: file.clone(), original: partial.name() };
        partial.names[1..].iter().map(copy)
    });
    let overlaps = overlaps.into_iter().map(|((first, second), attempts)| Duplicate::Attempts {
        file: partials[second].name(),
        original: partials[first].name(),
        attempts,
    });
    let duplicates = copies.chain(overlaps).collect();

    let plans: Vec<_> = plans.into_iter().map(|plan| plan.document).collect();
    let partials: Vec<_> = partials.iter().map(|partial| &partial.document).collect();
    let points = Points::unite(&manifest.map, &partials);
    let gaps = Gaps::find(identities.run, &verdicts, &points, &Vec::from_iter(&plans), &partials);
    let verdicts = verdicts.into_iter().map(|held| held.unwrap_or(Verdict::Unmeasured)).collect();
    Ok(Reduction {
        report: Report::with_identities(identities, manifest, verdicts)
            .with_points(points.sightings),
        gaps,
        duplicates,
        flaky,
        plan: plans
            .into_iter()
            .max_by_key(|it| it.nearest.len())
            .filter(|it| !it.nearest.is_empty()),
    })
}

fn check_inside(partial: &Partial, mutants: usize) -> Result<(), FieldError> {
    match partial.declared.last() {
        Some(&Ordinal(last)) if last as usize >= mutants => Err(FieldError::new(
            "declared",
            format!("holds attempt {last}, which is outside the map of {mutants} mutants"),
        )),
        _ => Ok(()),
    }
}
