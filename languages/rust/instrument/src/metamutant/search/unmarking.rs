//! Taking out the marks and markers that keep a metamutant from compiling.

use std::collections::BTreeSet;

use mutare_language::{LanguageError, first_culprit};

use super::Search;
use crate::metamutant::blueprint::{Blueprint, SwitchKind};
use crate::metamutant::diagnose::Findings;
use crate::metamutant::render::spliced_marks;
use crate::points::{Mark, Shape};
use crate::survey::{Catalog, MacroId};
use crate::syntax::InsertionPoint;
use crate::{CompileResult, Compiler};

impl<C: Compiler> Search<'_, C> {
    /// Returns whether a macro has refused a mark of this build or read it as text, and then adds
    /// all marks in that call to `dropped`.
    pub(super) fn drop_refused_marks(
        &self,
        tried: &Blueprint,
        build: &CompileResult<C::Artifacts>,
        findings: &Findings,
        dropped: &mut BTreeSet<u32>,
    ) -> Result<bool, LanguageError> {
        let mut held = held(self.catalog, tried);
        held.retain(|it| it.mark.call.is_some());
        let quoted = match build.errors {
            None if !held.is_empty() => self.compiler.quoted_marks(&build.artifacts)?,
            _ => BTreeSet::new(),
        };
        let before = dropped.len();
        for Held { file, number, mark } in held {
            let is_quoted = quoted.range(number..number + mark.cells).next().is_some();
            if let Some(call) = mark.call
                && (is_quoted || findings.refused_marks.contains(&number))
                && !dropped.contains(&number)
            {
                dropped.extend(self.catalog.files[file].points.numbers_in(call));
            }
        }
        Ok(dropped.len() > before)
    }

    /// For a blueprint whose errors no mutant explains. Returns whether its markers in macros fail
    /// a build by themselves, and then adds all macros to `refusing`.
    pub(super) fn drop_faulty_markers(
        &mut self,
        failed: &Blueprint,
        refusing: &mut BTreeSet<MacroId>,
    ) -> Result<bool, LanguageError> {
        let files = self.catalog.files.iter().enumerate();
        let all: BTreeSet<_> = files
            .flat_map(|(index, file)| file.macro_items.iter().map(move |it| (index, it.tokens)))
            .collect();
        let bare = Blueprint::of_kinds(vec![SwitchKind::Absent; failed.kinds.len()]);
        let marked = Blueprint { item_markers: failed.item_markers.clone(), ..bare };
        let are_at_fault = all != *refusing && self.fails(&marked)?;
        refusing.extend(all.into_iter().filter(|_| are_at_fault));
        Ok(are_at_fault)
    }

    /// For a blueprint whose errors no mutant explains. Returns whether any marks were at fault,
    /// and adds those to `dropped`.
    pub(super) fn drop_faulty_marks(
        &mut self,
        failed: &Blueprint,
        dropped: &mut BTreeSet<u32>,
    ) -> Result<bool, LanguageError> {
        let bare = Blueprint::of_kinds(failed.kinds.clone());
        if held(self.catalog, failed).is_empty() || self.fails(&bare)? {
            return Ok(false);
        }
        let without = |numbers| Blueprint { unprobed: Some(numbers), ..bare.clone() };
        let before = dropped.len();
        while let (build, findings) = self.build(&without(dropped.clone()))?
            && build.errors.is_some()
        {
            let held = held(self.catalog, &without(dropped.clone()));
            let mut suspects = suspects(&held, &findings);
            if suspects.is_empty() {
                let position = first_culprit(held.len(), |count| {
                    let later = held[count..].iter().map(|it| it.number);
                    self.fails(&without(later.chain(dropped.clone()).collect()))
                })?;
                let Some(culprit) = held.get(position) else { break };
                suspects.push(culprit.number);
            }
            dropped.extend(suspects);
        }
        Ok(dropped.len() > before)
    }
}

/// A mark that adds text to a metamutant.
struct Held<'a> {
    file: usize,
    number: u32,
    mark: &'a Mark,
}

fn held<'a>(catalog: &'a Catalog, blueprint: &Blueprint) -> Vec<Held<'a>> {
    let mut held = Vec::new();
    for (index, file) in catalog.files.iter().enumerate() {
        for mark in spliced_marks(file, blueprint, &blueprint.sites(catalog, index)) {
            held.push(Held { file: index, number: file.points.number(mark), mark });
        }
    }
    held
}

/// In each body at fault, the fewest marks that may be the cause. A call in front of a statement
/// changes nothing around it, so it is suspected last.
fn suspects(held: &[Held], findings: &Findings) -> Vec<u32> {
    let mut suspects = Vec::new();
    for (id, faults) in &findings.faults {
        let all = || held.iter().filter(|it| it.file == id.file && it.mark.body == Some(id.body));
        let is_a_call = |it: &Mark| {
            matches!(it.shape, Shape::Entry { spot: InsertionPoint::Statements(_), .. })
        };
        let wrapping = || all().filter(|it| !is_a_call(it.mark));
        let innermost = faults.elsewhere.iter().filter_map(|&error| {
            wrapping().filter(|it| it.mark.span.contains(error)).min_by_key(|it| it.mark.span.len())
        });
        let by_likelihood: [Vec<_>; 3] =
            [innermost.collect(), wrapping().collect(), all().collect()];
        let skipped = if faults.cannot_call_the_runtime { 2 } else { 0 };
        let chosen = by_likelihood.into_iter().skip(skipped).find(|marks| !marks.is_empty());
        suspects.extend(chosen.into_iter().flatten().map(|it| it.number));
    }
    suspects
}
