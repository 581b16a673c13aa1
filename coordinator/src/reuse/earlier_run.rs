//! A run in a store, with the evidence that it has left.

use std::collections::{BTreeSet, HashMap};

use mutare_checkout::Checkout;
use mutare_language::Inputs;
use mutare_language::environment::describes_the_job;
use mutare_schema::{
    Artifact, Code, Evidence, FileEntry, FileKind, Input, InputUse, Manifest, MutantId, Ordinal,
    Plan, Policy, RunId,
};
use mutare_store::Store;

/// How many of a store's runs are looked at. Each has all that it took over from the ones before.
pub const LATEST_RUNS: usize = 4;

pub struct EarlierRun {
    pub manifest: Manifest,
    pub(super) plan: Plan,
    pub(super) code: Code,
    pub(super) evidence: Vec<Evidence>,
    pub(super) store: Store,
    variables: Variables,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variables {
    /// They are known to be as they were, the secret ones too, but for those that describe the job.
    Unchanged,
    ToCompare,
}

impl EarlierRun {
    /// `None` if what the store has of it is missing, damaged or at odds with itself.
    pub fn read(store: &Store, run: RunId, variables: Variables) -> Option<Self> {
        let (manifest, mut evidence) = (store.manifest(run).ok()?, store.evidence(run).ok()?);
        let plan = Plan::to_follow(store.plans(run).ok()?)?;
        plan.check_for(run, &manifest.map).ok()?;
        let mut codes = evidence.iter_mut().filter_map(|it| it.code.take());
        let code = codes.next()?;
        let is_alike = |other: Code| {
            (&other.parts, &other.marks, &other.context)
                == (&code.parts, &code.marks, &code.context)
        };
        let (is_agreed, mutants) = (codes.all(is_alike), manifest.map.mutants.len());
        let runs = evidence.iter().flat_map(|it| &it.runs).map(|it| it.mutant);
        let is_sound = code.anchors.len() == mutants
            && runs.chain(code.fits.iter().map(|it| it.0)).all(|it| it.index() < mutants);
        let store = store.clone();
        (is_agreed && is_sound).then_some(Self { manifest, plan, code, evidence, store, variables })
    }

    pub fn id(&self) -> RunId {
        self.plan.run
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = &InputUse> {
        self.evidence.iter().flat_map(|it| &it.inputs)
    }

    pub(super) fn ordinals(&self) -> HashMap<MutantId, Ordinal> {
        let map = &self.manifest.map;
        map.ordinals().map(|it| (map[it].id, it)).collect()
    }

    pub(super) fn has_changed(
        &self,
        InputUse { input, state, .. }: &InputUse,
        now: &Inputs,
    ) -> bool {
        !self.is_known_unchanged(input) && (state.is_none() || *state != now.state(input))
    }

    fn is_known_unchanged(&self, input: &Input) -> bool {
        self.variables == Variables::Unchanged
            && matches!(input, Input::Variable(name) if !describes_the_job(name))
    }

    /// One of `named` that was not set then.
    pub(super) fn new_variable<'a>(
        &self,
        named: impl Iterator<Item = &'a Input>,
    ) -> Option<&'a Input> {
        let known = BTreeSet::from_iter(self.inputs().map(|it| &it.input));
        let mut named = named.filter(|it| matches!(it, Input::Variable(_)));
        named.find(|it| !self.is_known_unchanged(it) && !known.contains(it))
    }

    /// For a run of the very same manifest: why its partials may no longer hold. A test that keeps no
    /// log is no reason, nor is what tests may write to, or a run that has those could never go on.
    pub fn why_not_to_resume(&self, now: &Checkout) -> Option<String> {
        let counts = |it: &&InputUse| match it.input.path() {
            Some(path) => {
                !now.context.test_supervisor.writable().iter().any(|it| path.starts_with(it))
            }
            None => it.input != Input::Unlogged,
        };
        let changed = self.inputs().filter(counts).find(|it| self.has_changed(it, &now.inputs));
        changed.map(|it| describe(&it.input))
    }

    /// What differs, of all besides the files that can change a verdict.
    pub fn other_setting(&self, now: &Manifest) -> Option<String> {
        let bare =
            |it: &Manifest| Artifact { files: Vec::new(), lock: None, ..it.artifact.clone() };
        let rules = |Policy { budgets, pass_env, writable, .. }: &Policy| {
            (*budgets, pass_env.clone(), writable.clone())
        };
        let (then, here) = (bare(&self.manifest), bare(now));
        let setting = match then.difference(&here) {
            Some(setting) => setting,
            None if then != here => "the language",
            None if rules(&self.manifest.policy) == rules(&now.policy) => return None,
            None => "a budget, `pass_env` or `writable`",
        };
        Some(format!("{setting} has changed"))
    }

    pub(super) fn has_the_paths_of(&self, now: &Manifest) -> bool {
        let shape = |FileEntry { path, kind }: &FileEntry| {
            (
                path.clone(),
                if let FileKind::Link(target) = kind { Some(target.clone()) } else { None },
            )
        };
        self.manifest.artifact.files.iter().map(shape).eq(now.artifact.files.iter().map(shape))
    }

    /// Whether a build and a probe would give this run's plan again: only files that nothing read, or
    /// what is demanded of the verdicts, have changed.
    pub(super) fn has_the_plan_of(&self, checkout: &Checkout) -> bool {
        let Checkout { manifest: now, inputs, program, .. } = checkout;
        let measured = |it: &Manifest| {
            let (groups, thresholds, min_score, strict_score) = Default::default();
            Policy { groups, thresholds, min_score, strict_score, ..it.policy.clone() }
        };
        let named = || {
            let options = now.artifact.options.values().flatten();
            inputs.variables_named(options, self.inputs().map(|it| &it.input))
        };
        self.manifest.map == now.map
            && measured(&self.manifest) == measured(now)
            && self.other_setting(now).is_none()
            && self.manifest.artifact.lock == now.artifact.lock
            && self.has_the_paths_of(now)
            && !self.inputs().any(|it| self.has_changed(it, inputs))
            && self.new_variable(named().iter()).is_none()
            && self.code.unswitched == program.needing_a_build(&now.policy)
    }
}

pub(super) fn describe(input: &Input) -> String {
    match input {
        Input::File(path) | Input::Presence(path) | Input::Entry(path) => {
            format!("{path} has changed")
        }
        Input::Listing(path) | Input::DataListing(path) if path.is_empty() => {
            "the project's root has other files".to_owned()
        }
        Input::Listing(path) | Input::DataListing(path) => format!("{path} has other files"),
        Input::Variable(name) => format!("the variable {name} has changed, or is secret"),
        Input::Environment => "a program gets other variables".to_owned(),
        Input::Service(service) => format!("a test calls {service}"),
        Input::Unlogged => "a test's inputs could not be logged".to_owned(),
    }
}
