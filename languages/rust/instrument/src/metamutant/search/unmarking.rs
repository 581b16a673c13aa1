//! Taking out the marks and markers that keep a metamutant from compiling.

use std::collections::BTreeSet;

use mutare_language::{LanguageError, first_culprit};

use super::Search;
use crate::Compiler;
use crate::metamutant::blueprint::{Blueprint, SwitchKind};
use crate::metamutant::diagnose::Findings;
use crate::metamutant::render::spliced_marks;
use crate::points::{Mark, Shape};
use crate::survey::{Catalog, File, MacroId};
use crate::syntax::InsertionPoint;

impl<C: Compiler> Search<'_, C> {
    /// Counts a macro that has read added text as one that refuses it.
    pub(super) fn find_quoted_text(
        &self,
        built: &C::Artifacts,
        findings: &mut Findings,
    ) -> Result<(), LanguageError> {
        let has_text_in_macros = |file: &File| {
            !file.macro_items.is_empty() || file.points.marks.iter().any(|it| it.call.is_some())
        };
        if !self.catalog.files.iter().any(has_text_in_macros) {
            return Ok(());
        }
        let quoted = self.compiler.quoted(built)?;
        for (index, file) in self.catalog.files.iter().enumerate() {
            let items = (file.conditions.len()..).zip(&file.macro_items);
            let items = items.filter(|(number, _)| quoted.markers.contains(&(index, *number)));
            findings.refusing_macros.extend(items.map(|(_, item)| (index, item.tokens)));
            let is_quoted = |mark: &&Mark| {
                let first = file.points.number(mark);
                quoted.marks.range(first..first + mark.cells).next().is_some()
            };
            let calls: BTreeSet<_> =
                file.points.marks.iter().filter(is_quoted).filter_map(|it| it.call).collect();
            findings
                .refused_marks
                .extend(calls.into_iter().flat_map(|it| file.points.numbers_in(it)));
        }
        Ok(())
    }

    /// Returns whether the build held any mark that a macro refuses, and adds those to `dropped`.
    pub(super) fn drop_refused_marks(
        &self,
        tried: &Blueprint,
        findings: &Findings,
        dropped: &mut BTreeSet<u32>,
    ) -> bool {
        let refused = &findings.refused_marks;
        let held_any = !refused.is_empty()
            && held(self.catalog, tried).iter().any(|it| refused.contains(&it.number));
        dropped.extend(refused.iter().filter(|_| held_any));
        held_any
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
