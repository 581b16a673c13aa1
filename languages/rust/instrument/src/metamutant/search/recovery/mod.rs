//! Deciding, from one failed build to the next, what becomes of the mutants that may be at fault.
//!
//! Only a trial of the plain edit makes a mutant unviable. A mutant whose edit compiles and whose
//! switch does not moves to a wide switch, so blaming the wrong one costs time and nothing else.

mod hints;
mod suspects;

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{Ordinal, Policy, Reason, Verdict};

use crate::metamutant::blueprint::{Blueprint, MAX_COPIED_BYTES, SwitchKind, Trial};
use crate::metamutant::diagnose::Findings;
use crate::metamutant::item_markers::DroppedCode;
use crate::survey::{BodyId, Catalog, Placement, Returns};

/// Past this, a function's trials wait for the next build.
const MAX_TRIAL_BYTES_A_BODY: usize = 2 << 20;

pub(super) struct Recovery<'a> {
    catalog: &'a Catalog,
    /// The mutants of each body that may get a switch.
    members: BTreeMap<BodyId, Vec<(Ordinal, Placement)>>,
    kinds: Vec<SwitchKind>,
    /// The mutants that await a trial, each with the switch that it gets if its plain edit
    /// compiles.
    on_trial: BTreeMap<Ordinal, SwitchKind>,
    /// The mutants that have passed a trial.
    compiles: BTreeSet<Ordinal>,
    /// Bodies whose renamed copies are not checked as the body itself is.
    tried_in_place: BTreeSet<BodyId>,
    settled: BTreeMap<Ordinal, Verdict>,
}

impl<'a> Recovery<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        policy: &Policy,
        may_switch: impl Fn(Ordinal) -> bool,
    ) -> Self {
        let mut recovery = Self {
            catalog,
            members: BTreeMap::new(),
            kinds: vec![SwitchKind::Absent; catalog.map.mutants.len()],
            on_trial: BTreeMap::new(),
            compiles: BTreeSet::new(),
            tried_in_place: BTreeSet::new(),
            settled: BTreeMap::new(),
        };
        for (index, file) in catalog.files.iter().enumerate() {
            let mut copied = vec![0; file.bodies.len()];
            for (mutant, edit) in catalog.edits_of(index) {
                if let Some(reason) = edit.left_out.filter(|it| !policy.mutate.contains(it)) {
                    recovery.settled.insert(mutant, Verdict::Excluded(reason));
                } else if let Some(placement) = edit.placement.filter(|_| may_switch(mutant)) {
                    let Placement { body, narrow, .. } = placement;
                    let span = narrow.map_or(file.bodies[body].entry.span(), |it| it.span());
                    copied[body] += span.len().saturating_sub(edit.span.len());
                    if copied[body] <= MAX_COPIED_BYTES {
                        recovery.admit(BodyId { file: index, body }, mutant, placement);
                    }
                }
            }
        }
        recovery
    }

    fn admit(&mut self, id: BodyId, mutant: Ordinal, placement: Placement) {
        self.members.entry(id).or_default().push((mutant, placement));
        let kind = if placement.narrow.is_some() { SwitchKind::Narrow } else { SwitchKind::Wide };
        if placement.needs_trial {
            self.try_then(mutant, kind)
        } else {
            self.set_kind(mutant, kind)
        }
    }

    /// The next build to try.
    pub(super) fn blueprint(&self) -> Blueprint {
        let trials = self.members.iter().filter_map(|(&id, members)| {
            let body = self.catalog.body(id);
            let mutants = members.iter().map(|(mutant, _)| *mutant);
            let mut waiting = mutants.filter(|it| self.on_trial.contains_key(it)).peekable();
            let first = *waiting.peek()?;
            if body.name.is_none() || self.tried_in_place.contains(&id) {
                return Some((id, Trial::InPlace(first)));
            }
            let room = 1 + MAX_TRIAL_BYTES_A_BODY / body.item.len();
            Some((id, Trial::Beside(waiting.take(room).collect())))
        });
        Blueprint { trials: trials.collect(), ..Blueprint::of_kinds(self.kinds.clone()) }
    }

    pub(super) fn if_all_trials_pass(&self) -> Blueprint {
        let mut kinds = self.kinds.clone();
        self.on_trial.iter().for_each(|(mutant, &kind)| kinds[mutant.index()] = kind);
        Blueprint::of_kinds(kinds)
    }

    /// Takes in a failed build. Returns whether the next build would differ from it.
    pub(super) fn learn(&mut self, tried: &Blueprint, findings: &Findings) -> bool {
        let before = (self.kinds.clone(), self.on_trial.len(), self.tried_in_place.len());
        self.settled.extend(findings.impossible_values.iter().map(|&it| (it, Verdict::Unviable)));
        // Faults come first: a mutant that gets its switch from a trial now had no part in them.
        findings.faults.iter().for_each(|(&id, faults)| self.blame(id, faults));
        for (id, trial) in &tried.trials {
            match trial {
                Trial::Beside(_) if findings.failed_controls.contains(id) => {
                    self.do_without_copies(*id);
                }
                Trial::Beside(mutants) => {
                    mutants.iter().for_each(|&it| self.judge_trial(it, findings))
                }
                Trial::InPlace(mutant) => self.judge_trial(*mutant, findings),
            }
        }
        before != (self.kinds.clone(), self.on_trial.len(), self.tried_in_place.len())
    }

    /// Keeps only the passed trials of a build whose failures may be a thawed item's.
    pub(super) fn learn_passes(&mut self, tried: &Blueprint, findings: &Findings) {
        for (id, trial) in &tried.trials {
            if let Trial::Beside(mutants) = trial
                && !findings.failed_controls.contains(id)
            {
                let passed = mutants.iter().filter(|it| !findings.failed_trials.contains(it));
                passed.for_each(|&it| self.judge_trial(it, findings));
            }
        }
    }

    fn judge_trial(&mut self, mutant: Ordinal, findings: &Findings) {
        if findings.failed_trials.contains(&mutant) {
            self.on_trial.remove(&mutant);
            self.settled.insert(mutant, Verdict::Unviable);
        } else if findings.canaries.contains(&mutant)
            && let Some(kind) = self.on_trial.remove(&mutant)
        {
            self.compiles.insert(mutant);
            self.set_kind(mutant, kind);
        }
    }

    /// Takes a mutant out of a switch that does not compile.
    pub(super) fn demote(&mut self, mutant: Ordinal) {
        match self.kinds[mutant.index()] {
            SwitchKind::Narrow => self.try_then(mutant, SwitchKind::Wide),
            SwitchKind::Wide => self.try_then(mutant, SwitchKind::Absent),
            SwitchKind::Absent => {}
        }
    }

    pub(super) fn leave_to_an_edit(&mut self, mutant: Ordinal) {
        self.set_kind(mutant, SwitchKind::Absent);
    }

    /// Gives up on trials that break a build without a diagnostic that can be placed.
    pub(super) fn distrust(&mut self, id: BodyId, trial: &Trial) {
        match trial {
            Trial::Beside(_) => self.do_without_copies(id),
            Trial::InPlace(mutant) => self.set_kind(*mutant, SwitchKind::Absent),
        }
    }

    /// A trial in place takes a build of its own, and a wide switch is checked just as well. So only
    /// the edits that fail there are tried.
    fn do_without_copies(&mut self, id: BodyId) {
        self.tried_in_place.insert(id);
        let body = self.catalog.body(id);
        if body.returns == Returns::Named && !body.is_const {
            for (mutant, _) in self.members[&id].clone() {
                if self.on_trial.get(&mutant).is_some_and(|&then| then != SwitchKind::Absent) {
                    self.set_kind(mutant, SwitchKind::Wide);
                }
            }
        }
    }

    /// Gives a mutant the switch `then`, once its plain edit is known to compile.
    fn try_then(&mut self, mutant: Ordinal, then: SwitchKind) {
        if self.compiles.contains(&mutant) {
            return self.set_kind(mutant, then);
        }
        self.kinds[mutant.index()] = SwitchKind::Absent;
        self.on_trial.insert(mutant, then);
    }

    fn set_kind(&mut self, mutant: Ordinal, kind: SwitchKind) {
        self.kinds[mutant.index()] = kind;
        self.on_trial.remove(&mutant);
    }

    pub(super) fn is_settled(&self, mutant: Ordinal) -> bool {
        self.settled.contains_key(&mutant)
    }

    /// The verdicts, once a build has succeeded. A mutant with neither a verdict nor a switch is
    /// left to be tried as a plain edit.
    pub(super) fn finish(
        &mut self,
        built: &Blueprint,
        findings: &Findings,
    ) -> BTreeMap<Ordinal, Verdict> {
        // An edit that leaves a constant's value as it was cannot be noticed.
        self.settled.extend(built.compared.iter().map(|&mutant| (mutant, Verdict::Survived)));
        for (index, file) in self.catalog.files.iter().enumerate() {
            let is_compiled = |marker| findings.compiled.contains(&(index, marker));
            let switches = built.sites(self.catalog, index).into_iter().map(|it| it.span);
            let markers = built.item_markers.of(index, file, switches);
            let dropped = DroppedCode::among(&markers, is_compiled);
            for (mutant, edit) in self.catalog.edits_of(index) {
                if !is_compiled(edit.condition) || dropped.holds(edit.span) {
                    self.settled.insert(mutant, Verdict::Excluded(Reason::NotCompiled));
                }
            }
        }
        std::mem::take(&mut self.settled)
    }
}
