//! Taking over from earlier runs the verdicts that nothing since can have changed.

mod changed_parts;
mod changes;
mod earlier_run;
mod settling;
mod take_over;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mutare_checkout::Checkout;
use mutare_language::BuildOutput;
use mutare_language::parts::{Fits, Parts};
use mutare_runner::{Recorder, User};
use mutare_schema::{
    AttemptId, Baseline, Code, Evidence, Input, Note, Notes, Ordinal, Plan, Route, Verdict,
};

use self::changed_parts::Why;
use self::changes::{Changes, other_context};
pub use self::earlier_run::{EarlierRun, LATEST_RUNS, Variables};
use self::settling::needs_no_test;
use self::take_over::{Now, TakenOver};
use crate::probe::Probed;

pub(crate) struct Reuse<'a> {
    checkout: &'a Checkout,
    /// The latest first.
    earlier: &'a [EarlierRun],
    pub(crate) recorder: Arc<Recorder>,
}

/// What a planner publishes beside its plan.
pub struct PlanRecord {
    code: Code,
    recorder: Arc<Recorder>,
    /// Those of the verdicts that were taken over.
    pub notes: Notes,
}

impl PlanRecord {
    pub fn evidence(&self, plan: &Plan) -> Evidence {
        let flaky = plan.tests.iter().filter(|it| it.varies).map(|it| it.name.clone()).collect();
        let tests = Vec::from_iter(plan.tests.iter().map(|it| &it.name));
        Evidence { code: Some(self.code.clone()), ..self.recorder.take(plan.run, flaky, &tests) }
    }
}

impl<'a> Reuse<'a> {
    pub(crate) fn new(checkout: &'a Checkout, earlier: &'a [EarlierRun]) -> Self {
        Self { checkout, earlier, recorder: Arc::new(Recorder::new(checkout.inputs.clone())) }
    }

    /// The plan of an earlier run, if a build and a probe would only give that again.
    pub(crate) fn without_building(&self) -> Option<(Plan, PlanRecord)> {
        let Checkout { manifest, identities, .. } = self.checkout;
        let (source, earlier) =
            self.earlier.iter().enumerate().find(|(_, it)| it.has_the_plan_of(self.checkout))?;
        let (code, mut taken) = (earlier.code.clone(), TakenOver::default());
        let names = code.baselines.iter().map(|it| &it.name);
        names.eq(earlier.plan.tests.iter().map(|it| &it.name)).then_some(())?;
        let now = Now {
            manifest,
            code: &code,
            parts: None,
            edits: &BTreeSet::new(),
            recorder: &self.recorder,
        };
        taken.add(source, &Changes::none(earlier), &now);

        let shards = vec![manifest.map.ordinals().collect()];
        let mut plan = Plan { run: identities.run, build: None, shards, ..earlier.plan.clone() };
        for mutant in manifest.map.ordinals().filter(|&it| needs_no_test(&earlier.plan, it)) {
            plan.routes[mutant.index()] = Route::Settled(Verdict::Survived);
        }
        let is_tested = |it: &Ordinal| {
            matches!(plan.routes[it.index()], Route::Settled(Verdict::Killed | Verdict::Survived))
        };
        let mut reused =
            BTreeMap::from_iter(manifest.map.ordinals().filter(is_tested).map(|it| (it, source)));
        reused.extend(
            settling::settle(&mut plan, &taken, &manifest.policy.budgets)
                .into_keys()
                .map(|it| (it, source)),
        );
        let notes = self.notes(&plan, &reused, &taken.refused);
        Some((plan, PlanRecord { code, recorder: Arc::clone(&self.recorder), notes }))
    }

    /// For the search for a layout. They must be [confirmed](Self::confirms) after the build.
    pub(crate) fn hints(&self) -> Fits {
        let Checkout { program, context, .. } = self.checkout;
        let has_any = self.earlier.iter().any(|it| !it.code.fits.is_empty());
        let parts = has_any.then(|| program.parts_before_building(context)).flatten();
        parts.map(|parts| self.fits(&parts)).unwrap_or_default()
    }

    /// Only a build shows all files that are compiled, and what its scripts make.
    pub(crate) fn confirms(&self, hints: &Fits, built: &BuildOutput) -> bool {
        let holds = |fits: Fits| hints.iter().all(|(mutant, hint)| fits.get(mutant) == Some(hint));
        hints.is_empty() || built.parts.as_ref().is_some_and(|parts| holds(self.fits(parts)))
    }

    fn fits(&self, parts: &Parts) -> Fits {
        let taken = self.recorder.inputs();
        let changes = |earlier| Changes::since(earlier, self.checkout, Some(parts), &taken).ok();
        // Those of one function must all come from one search.
        let fits = self
            .earlier
            .iter()
            .filter_map(changes)
            .map(|it| it.fits(&self.checkout.manifest, parts));
        fits.max_by_key(Fits::len).unwrap_or_default()
    }

    /// For a plan that a build and a probe have just given.
    pub(crate) fn apply(
        &self,
        plan: &mut Plan,
        built: &BuildOutput,
        probed: &[Probed],
    ) -> PlanRecord {
        let Checkout { manifest, inputs, .. } = self.checkout;
        match &built.parts {
            Some(parts) => self.recorder.add_inputs(User::Builds, parts.inputs.clone()),
            // A shell or an interpreter copies all variables as it starts.
            None => self.recorder.add_inputs(User::AllTests, [Input::Environment]),
        }
        let read = self.recorder.inputs();
        let options = manifest.artifact.options.values().flatten();
        let read = BTreeSet::from_iter(read.iter().map(|(_, input)| input));
        self.recorder.add_inputs(User::AllTests, inputs.variables_named(options, read.into_iter()));

        let (code, parts, taken_now) =
            (self.code(built, probed), built.parts.as_ref(), self.recorder.inputs());
        let edits = &(&plan.layout.absent | &built.tests.edits);
        let now = Now { manifest, code: &code, parts, edits, recorder: &self.recorder };
        let mut taken = TakenOver::default();
        for (source, earlier) in self.earlier.iter().enumerate() {
            match Changes::since(earlier, self.checkout, parts, &taken_now) {
                Ok(changes) => taken.add(source, &changes, &now),
                Err(why) => {
                    manifest
                        .map
                        .ordinals()
                        .for_each(|it| _ = taken.refused.entry(it).or_insert_with(|| why.clone()));
                }
            }
        }
        let reused = match self.earlier.is_empty() {
            true => BTreeMap::new(),
            false => settling::settle(plan, &taken, &manifest.policy.budgets),
        };
        let notes = self.notes(plan, &reused, &taken.refused);
        PlanRecord { code, recorder: Arc::clone(&self.recorder), notes }
    }

    fn code(&self, built: &BuildOutput, probed: &[Probed]) -> Code {
        let Checkout { manifest, program, .. } = self.checkout;
        let none = Parts::default();
        let parts = built.parts.as_ref().unwrap_or(&none);
        let baseline = |Probed { test, entered, .. }: &Probed| Baseline {
            key: parts.tests.get(&test.name).map_or(&test.name, |it| &it.key).clone(),
            name: test.name.clone(),
            fixed: test.fixed,
            marks: entered.clone(),
        };
        // Where a build script writes the time or the commit, a hint would only cost a second build.
        let is_steady = self.earlier.first().is_none_or(|it| other_context(it, parts).is_none());
        Code {
            fits: built
                .fits
                .iter()
                .filter(|_| is_steady)
                .map(|(mutant, fit)| (*mutant, *fit))
                .collect(),
            marks: parts.marks.clone(),
            parts: parts.all.iter().map(|it| it.digest.clone()).collect(),
            anchors: manifest.map.mutants.iter().map(|it| parts.anchor(it)).collect(),
            context: Vec::from_iter(parts.context.clone()),
            counted: parts.counted.clone(),
            covered: parts.covered.clone(),
            baselines: probed.iter().map(baseline).collect(),
            unswitched: program.needing_a_build(&manifest.policy),
        }
    }

    fn notes(
        &self,
        plan: &Plan,
        reused: &BTreeMap<Ordinal, usize>,
        refused: &HashMap<Ordinal, Why>,
    ) -> Notes {
        let (map, mut notes) =
            (&self.checkout.manifest.map, Notes::new(plan.run, String::new(), Vec::new()));
        for (source, earlier) in self.earlier.iter().enumerate() {
            let mutants =
                Vec::from_iter(reused.iter().filter(|it| *it.1 == source).map(|it| *it.0));
            let documents = (!mutants.is_empty()).then(|| earlier.store.notes(earlier.id()).ok());
            let mut known = HashMap::new();
            for document in documents.flatten().into_iter().flatten() {
                known.extend(
                    document
                        .attempts
                        .into_iter()
                        .filter(|it| it.doubt.is_none())
                        .map(|it| (it.attempt, it)),
                );
                notes.host = document.host;
            }
            notes.attempts.extend(mutants.into_iter().filter_map(|mutant| {
                let note = known.remove(&AttemptId::new(earlier.id(), map[mutant].id))?;
                let alike = plan.alike_tests(mutant).try_into().ok();
                Some(Note { attempt: AttemptId::new(plan.run, map[mutant].id), alike, ..note })
            }));
        }
        let mut again = BTreeMap::<&str, Vec<Ordinal>>::new();
        let is_left = |it: &Ordinal| !plan.is_settled(*it) && !needs_no_test(plan, *it);
        for mutant in map.ordinals().filter(is_left).filter(|_| !self.earlier.is_empty()) {
            let why = refused
                .get(&mutant)
                .map_or("no earlier run has tried it with each of its tests", |it| it);
            again.entry(why).or_default().push(mutant);
        }
        notes.again = again.into_iter().map(|(why, mutants)| (why.to_owned(), mutants)).collect();
        notes.reused = reused.keys().copied().collect();
        notes
    }
}
