//! Finding a layout that compiles, and that leaves the unmutated program as it was.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use mutare_language::span::Span;
use mutare_language::{LanguageError, first_culprit};
use mutare_schema::{Layout, Ordinal, Reason, Verdict};

use super::blame::{self, Nearness};
use super::compiler::{CompileResult, Compiler};
use super::unmarking;
use crate::survey::{Catalog, DEFINERS, SwitchPlacement};

/// The most code that the mutants of one switch may add.
const SWITCH_BYTES: usize = 4 << 20;

type Mutants = BTreeSet<Ordinal>;

/// Also gives the verdicts that the builds settle.
pub(crate) fn find_layout(
    catalog: &Catalog,
    compiler: &mut dyn Compiler,
) -> Result<(Layout, BTreeMap<Ordinal, Verdict>), LanguageError> {
    let layout = Layout { absent: catalog.map.ordinals().collect(), ..Layout::default() };
    let mut recovery =
        Recovery { catalog, compiler, layout, declined: [].into(), has_compiled: false };
    let (mut build, rejected) = recovery.admit(switchable(catalog))?;
    let unviable = recovery.unviable(&rejected)?;
    let can_widen =
        |it: &Ordinal| catalog.edit(*it).wide.is_some() && !recovery.layout.wide.contains(it);
    let second_try: Mutants = rejected.difference(&unviable).copied().filter(can_widen).collect();
    if !second_try.is_empty() {
        recovery.layout.wide.extend(&second_try);
        build = recovery.admit(second_try)?.0;
    }

    let layout = recovery.layout;
    let verdict = |mutant| {
        let is_noted = catalog.placement(&layout, mutant).is_some()
            || catalog.edit(mutant).conditional.is_some();
        let is_compiled = match is_noted {
            true => build.compiled.contains(&catalog.keys[mutant.index()]),
            false => build.files.contains(catalog.map[mutant].file.as_str()),
        };
        match is_compiled {
            true => unviable.contains(&mutant).then_some(Verdict::Unviable),
            false => Some(Verdict::Excluded(Reason::NotCompiled)),
        }
    };
    let settled = catalog.map.ordinals().filter_map(|it| Some((it, verdict(it)?))).collect();
    Ok((layout, settled))
}

/// The mutants that have no switch, or whose code `ran` before one could be turned on.
pub(crate) fn unswitched(catalog: &Catalog, layout: &Layout, ran: &Mutants) -> Mutants {
    let needs_an_edit = |it: &Ordinal| catalog.placement(layout, *it).is_none() || ran.contains(it);
    catalog.map.ordinals().filter(needs_an_edit).collect()
}

/// The mutants that have a place for a switch, unless the switch would be too large.
pub(crate) fn switchable(catalog: &Catalog) -> Mutants {
    let mut switches: HashMap<_, Vec<Ordinal>> = HashMap::new();
    for mutant in catalog.map.ordinals() {
        if let Some(placement) = catalog.edit(mutant).narrow {
            switches.entry((&catalog.map[mutant].file, placement.span())).or_default().push(mutant);
        }
    }
    switches.retain(|(_, span), mutants| span.len() * mutants.len() <= SWITCH_BYTES);
    switches.into_values().flatten().collect()
}

struct Recovery<'a> {
    catalog: &'a Catalog,
    compiler: &'a mut dyn Compiler,
    /// Holds only mutants that are known to compile.
    layout: Layout,
    /// The mutants that a macro leaves no place for.
    declined: Mutants,
    /// Whether the project has been seen to compile.
    has_compiled: bool,
}

impl Recovery<'_> {
    /// Adds the `wanted` mutants that compile. Returns the last build, and the rejected mutants.
    fn admit(&mut self, wanted: Mutants) -> Result<(CompileResult, Mutants), LanguageError> {
        let (mut pending, mut rejected) = (vec![wanted], Mutants::new());
        loop {
            let batch = pending.pop().unwrap_or_default();
            let (layout, build) = self.build_with(&batch)?;
            let Some(output) = &build.failure else {
                (self.layout, self.has_compiled) = (layout, true);
                if pending.is_empty() {
                    return Ok((build, rejected));
                }
                continue;
            };
            let errors = blame::error_sites(output);
            let nearness = |mutant| {
                errors.iter().filter_map(|it| it.nearness(self.catalog, &layout, mutant)).max()
            };
            let Some(closest) = batch.iter().map(|&mutant| nearness(mutant)).max() else {
                // The batch is empty, so a mark or the project itself is at fault.
                let culprits = unmarking::culprits(self.catalog, self.compiler, &layout, output)?;
                self.layout.unprobed.extend(culprits);
                pending.push(batch);
                continue;
            };
            let (near, far): (Mutants, Mutants) =
                batch.iter().partition(|&&mutant| nearness(mutant) == closest);
            if closest == Some(Nearness::InCode) || batch.len() == 1 {
                rejected.extend(near);
                pending.push(far);
            } else if far.is_empty() && self.has_compiled {
                pending.extend(self.isolate_a_culprit(near, &mut rejected)?);
            } else {
                pending.extend([near, far].into_iter().filter(|it| !it.is_empty()));
                // Before any bisection, check that the project compiles without mutants.
                pending.extend((!self.has_compiled).then(Mutants::new));
            }
        }
    }

    /// For a batch whose errors point at none of it more than the rest. Gives what is left to try.
    fn isolate_a_culprit(
        &mut self,
        mut batch: Mutants,
        rejected: &mut Mutants,
    ) -> Result<Vec<Mutants>, LanguageError> {
        let suspects = Vec::from_iter(batch.iter().copied());
        let mut fails = |count: usize| {
            let built = self.build_with(&suspects[..count].iter().copied().collect());
            built.map(|(_, build)| build.failure.is_some())
        };
        // Where a macro reads the code, every mutant fails, and the first is the cheapest to find.
        let culprit = suspects[if fails(1)? { 0 } else { first_culprit(suspects.len(), fails)? }];
        batch.remove(&culprit);
        if suspects.last() == Some(&culprit) {
            // No build has failed since, and one of them may have moved the switch that was at fault.
            return Ok(vec![[culprit].into(), batch]);
        }
        rejected.insert(culprit);
        Ok(vec![batch])
    }

    fn build_with(&mut self, batch: &Mutants) -> Result<(Layout, CompileResult), LanguageError> {
        loop {
            let absent = &(&self.layout.absent - batch) | &self.declined;
            let layout = Layout { absent, ..self.layout.clone() };
            let build = self.compiler.build(&layout)?;
            if !self.make_way_for_macros(&layout, &build) {
                return Ok((layout, build));
            }
        }
    }

    /// Moves each switch that is inside a macro's arguments, or that may trap a variable which a
    /// macro binds, and drops the marks that a macro would see. Returns whether anything changed.
    fn make_way_for_macros(&mut self, layout: &Layout, build: &CompileResult) -> bool {
        let mut has_moved = false;
        for (index, file) in self.catalog.files.iter().enumerate() {
            let Some(macros) = build.macros.get(file.source.path.as_str()) else { continue };
            let called: HashSet<_> = macros.iter().map(|(name, _)| name).collect();
            let is_a_macro = |(name, span): &&(String, Span)| {
                let lines = file.source.lines_of(*span);
                called.contains(name)
                    && macros.iter().any(|it| it.0 == *name && lines.contains(&it.1))
            };
            let foreign: Vec<_> = file.trusted.iter().filter(is_a_macro).collect();
            for mark in &file.points.marks {
                if foreign.iter().any(|(_, call)| mark.is_read_by(*call)) {
                    has_moved |= self.layout.unprobed.insert(file.points.number(mark));
                }
            }
            // A foreign `@`, or `@on_definition`, may decorate a clause and miss its mutants.
            let is_decorated = macros.iter().any(|(name, _)| name.starts_with('@'));
            let is_unsafe = |placement| {
                is_decorated && matches!(placement, SwitchPlacement::Clause(_))
                    || foreign.iter().any(|(name, call)| clashes(placement, name, *call))
            };
            for (mutant, edit) in self.catalog.edits_of(index) {
                if self.catalog.placement(layout, mutant).is_some_and(is_unsafe) {
                    let can_widen = edit.wide.is_some_and(|wide| !is_unsafe(wide));
                    if can_widen { &mut self.layout.wide } else { &mut self.declined }
                        .insert(mutant);
                    has_moved = true;
                }
            }
        }
        has_moved
    }

    fn unviable(&mut self, rejected: &Mutants) -> Result<Mutants, LanguageError> {
        let rejected: Vec<_> = rejected.iter().copied().collect();
        let map = &self.catalog.map;
        let mut unviable = Mutants::new();
        for mutants in rejected.chunk_by(|&one, &other| map[one].file == map[other].file) {
            unviable.extend(self.compiler.unviable(mutants)?);
        }
        Ok(unviable)
    }
}

/// Whether a call of the macro `name` would see the switch, or have its variables trapped in it.
fn clashes(placement: SwitchPlacement, name: &str, call: Span) -> bool {
    match placement {
        _ if DEFINERS.contains(&name) => call.contains(placement.span()),
        SwitchPlacement::Expression(span) => call.contains(span) || span.contains(call),
        SwitchPlacement::Tail(span) => call.contains(span) && call != span,
        SwitchPlacement::Clause(_) => false,
    }
}
