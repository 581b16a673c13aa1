//! Finding a layout that compiles, and that leaves the unmutated program as it was.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_language::{LanguageError, first_culprit};
use mutare_schema::{Layout, Ordinal, Policy, Reason, Verdict};

use super::blame::{self, Nearness};
use super::compiler::{CompileResult, Compiler};
use super::macros::{FileMacros, left_as_text};
use super::{trials, unmarking};
use crate::survey::{Catalog, Width};

/// The most code that the mutants of one switch may add.
const SWITCH_BYTES: usize = 4 << 20;

type Mutants = BTreeSet<Ordinal>;

/// Also gives the verdicts that the builds settle.
pub(crate) fn find_layout(
    catalog: &Catalog,
    compiler: &mut dyn Compiler,
    policy: &Policy,
) -> Result<(Layout, BTreeMap<Ordinal, Verdict>), LanguageError> {
    let layout = Layout { absent: catalog.map.ordinals().collect(), ..Layout::default() };
    let wanted = switchable(catalog, policy);
    let mut recovery = Recovery {
        catalog,
        compiler,
        layout,
        wanted: wanted.clone(),
        declined: [].into(),
        has_compiled: false,
    };
    let (mut build, mut rejected) = recovery.admit(wanted)?;
    let refused_in = |build: &CompileResult| {
        Mutants::from_iter(build.refused.iter().flat_map(|it| catalog.by_key.get(it)).copied())
    };
    let refused = refused_in(&build);
    let unviable = trials::unviable(catalog, recovery.compiler, &(&rejected | &refused))?;
    rejected.retain(|it| {
        let can_widen = !catalog.edit(*it).placements(Width::Wide).is_empty();
        can_widen && !unviable.contains(it) && !recovery.layout.wide.contains(it)
    });
    if !rejected.is_empty() {
        recovery.layout.wide.extend(&rejected);
        build = recovery.admit(rejected)?.0;
    }

    let (mut layout, left_out) = (recovery.layout, catalog.left_out(policy));
    // The last build has no copy of these, so it stands for one without them.
    layout.absent.extend(refused_in(&build));
    let verdict = |mutant| {
        let ((file, _), edit) = (catalog.locate(mutant), catalog.edit(mutant));
        let is_noted =
            !catalog.placements(&layout, mutant).is_empty() || edit.conditional.is_some();
        let is_compiled = match is_noted {
            true => build.compiled.contains(&catalog.keys[mutant.index()]),
            false => file.source.is_a_template() || build.files.contains(file.source.path.as_str()),
        };
        match (is_compiled, left_out.get(&mutant)) {
            (_, Some(&reason)) => Some(Verdict::Excluded(reason)),
            (true, None) => unviable.contains(&mutant).then_some(Verdict::Unviable),
            (false, None) => Some(Verdict::Excluded(Reason::NotCompiled)),
        }
    };
    let settled = catalog.map.ordinals().filter_map(|it| Some((it, verdict(it)?))).collect();
    Ok((layout, settled))
}

/// The mutants that have no switch, or whose code `ran` before one could be turned on.
pub(crate) fn unswitched(catalog: &Catalog, layout: &Layout, ran: &Mutants) -> Mutants {
    let needs_an_edit =
        |it: &Ordinal| catalog.placements(layout, *it).is_empty() || ran.contains(it);
    catalog.map.ordinals().filter(needs_an_edit).collect()
}

/// The mutants that are to be measured and have a place for a switch, unless it would be too large.
pub(crate) fn switchable(catalog: &Catalog, policy: &Policy) -> Mutants {
    let left_out = catalog.left_out(policy);
    let mut switches: HashMap<_, Vec<Ordinal>> = HashMap::new();
    for mutant in catalog.map.ordinals().filter(|it| !left_out.contains_key(it)) {
        for placement in catalog.edit(mutant).placements(Width::Narrow) {
            switches.entry((&catalog.map[mutant].file, placement.span())).or_default().push(mutant);
        }
    }
    let (mut fitting, mut too_large) = (Mutants::new(), Mutants::new());
    for ((_, span), mutants) in switches {
        let fits = span.len() * mutants.len() <= SWITCH_BYTES;
        if fits { &mut fitting } else { &mut too_large }.extend(mutants);
    }
    &fitting - &too_large
}

struct Recovery<'a> {
    catalog: &'a Catalog,
    compiler: &'a mut dyn Compiler,
    /// Holds only mutants that are known to compile.
    layout: Layout,
    wanted: Mutants,
    /// The mutants that a macro leaves no place for.
    declined: Mutants,
    /// Whether the project has been seen to compile.
    has_compiled: bool,
}

impl Recovery<'_> {
    /// Adds the `wanted` mutants that compile. Returns the last build, and the rejected mutants.
    fn admit(&mut self, wanted: Mutants) -> Result<(CompileResult, Mutants), LanguageError> {
        let (mut pending, mut rejected) = (vec![wanted], Mutants::new());
        let mut has_passed = self.layout.absent.len() < self.catalog.map.mutants.len();
        loop {
            let batch = pending.pop().unwrap_or_default();
            let (layout, build) = self.build_with(&batch)?;
            let Some(output) = &build.failure else {
                (self.layout, has_passed) = (layout, true);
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
                // The batch is empty, so a mark is at fault.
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
            } else if far.is_empty() && has_passed {
                pending.extend(self.isolate_a_culprit(near, &mut rejected)?);
            } else {
                pending.extend([near, far].into_iter().filter(|it| !it.is_empty()));
                // Before any bisection, check that the marks compile.
                pending.extend((!has_passed).then(Mutants::new));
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

    /// Builds again for as long as a build shows a macro that is in the way.
    fn build_with(&mut self, batch: &Mutants) -> Result<(Layout, CompileResult), LanguageError> {
        loop {
            let layout = self.layout_with(batch);
            let build = self.compiler.build(&layout)?;
            self.make_way_for_macros(&build);
            if build.failure.is_none() {
                self.declined.extend(left_as_text(self.catalog, &layout, &build));
            }
            match &build.failure {
                _ if self.has_compiled => {}
                None => self.try_macros(&build)?,
                Some(output)
                    if self.layout_with(batch) == layout && self.blames_a_copy(&layout, output) => {
                }
                // A macro that refuses its arguments hides those that come after it.
                Some(_) => {
                    let plain = self.build_plain()?;
                    self.make_way_for_macros(&plain);
                    self.try_macros(&plain)?;
                }
            }
            if self.layout_with(batch) == layout {
                return Ok((layout, build));
            }
        }
    }

    fn layout_with(&self, batch: &Mutants) -> Layout {
        Layout { absent: &(&self.layout.absent - batch) | &self.declined, ..self.layout.clone() }
    }

    fn blames_a_copy(&self, layout: &Layout, output: &str) -> bool {
        let in_code = |error: &blame::ErrorSite| {
            let mut mutants = self.catalog.map.ordinals();
            mutants.any(|it| error.nearness(self.catalog, layout, it) == Some(Nearness::InCode))
        };
        blame::error_sites(output).iter().any(in_code)
    }

    fn build_plain(&mut self) -> Result<CompileResult, LanguageError> {
        let files = self.catalog.files.iter().map(|file| &file.points);
        let unprobed = files.flat_map(|it| it.marks.iter().map(|mark| it.number(mark))).collect();
        let absent = self.catalog.map.ordinals().collect();
        let build = self.compiler.build(&Layout { absent, unprobed, ..Layout::default() })?;
        build.failure.clone().map_or(Ok(build), |output| Err(LanguageError::Broken(output)))
    }

    fn make_way_for_macros(&mut self, build: &CompileResult) {
        for file in 0..self.catalog.files.len() {
            self.declined
                .extend(FileMacros::of(self.catalog, file, build).make_way(&mut self.layout));
        }
    }

    /// For the first build that succeeds, which has shown every macro.
    fn try_macros(&mut self, build: &CompileResult) -> Result<(), LanguageError> {
        let Self { catalog, compiler, layout, wanted, declined, .. } = self;
        let left = &*wanted - declined;
        declined.extend(trials::declined(catalog, *compiler, build, &left, layout)?);
        self.has_compiled = true;
        Ok(())
    }
}
