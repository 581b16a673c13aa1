//! Two reports side by side, mutant by mutant.

mod lineage;

use std::collections::BTreeSet;

use mutare_schema::{Exit, Mutant, Reason, Report, Verdict};

use crate::settings::{self, Setting};
use crate::words::count;

pub struct Comparison<'a> {
    pub(crate) old: &'a Report,
    pub(crate) new: &'a Report,
    /// The mutants of the new report in their order, then those that only the old one has.
    pub(crate) pairs: Vec<Pair<'a>>,
    /// What decides which mutants exist and how they are tried. A change must be accepted.
    pub(crate) policy: Differences,
    /// Whether a report that meets the new thresholds is sure to meet the old.
    keeps_demands: bool,
    pub(crate) tools: Differences,
}

#[derive(Clone, Copy, Default)]
pub struct Gates {
    pub deny_new_survivors: bool,
    pub accept_policy_change: bool,
    pub accept_exclusions: bool,
}

pub(crate) struct Pair<'a> {
    pub(crate) lineage: Lineage,
    /// From the new report, or from the old one if the mutant is gone.
    pub(crate) mutant: &'a Mutant,
    pub(crate) old: Option<(&'a Mutant, Verdict)>,
    pub(crate) verdict: Option<Verdict>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lineage {
    SameId,
    MovedFile,
    New,
    Gone,
    /// The new run measured only part of the project, so the mutant may still be there.
    OutOfScope,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    NewlySurviving,
    NewlyUncovered,
    NewlyKilled,
    Other,
}

pub(crate) struct Differences {
    pub(crate) removed: Vec<Setting>,
    pub(crate) added: Vec<Setting>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Report, new: &'a Report) -> Self {
        let mut left: Vec<_> = old.mutants().map(Some).collect();
        let ancestors = lineage::ancestors(&old.manifest, &new.manifest);
        let pair = |((mutant, verdict), ancestor): ((&'a Mutant, _), Option<usize>)| {
            let old = ancestor.and_then(|position| left[position].take());
            let lineage = match old {
                Some((old, _)) if old.id == mutant.id => Lineage::SameId,
                Some(_) => Lineage::MovedFile,
                None => Lineage::New,
            };
            Pair { lineage, mutant, old, verdict: Some(verdict) }
        };
        let mut pairs: Vec<_> = new.mutants().zip(ancestors).map(pair).collect();
        let [before, now] = [old, new].map(|report| &report.manifest.policy);
        let has_the_same_files = (&before.files, &before.exclude) == (&now.files, &now.exclude);
        let sees_less = now.is_scoped() || (now.is_narrowed() && !has_the_same_files);
        let lineage = if sees_less { Lineage::OutOfScope } else { Lineage::Gone };
        let unpaired = left.into_iter().flatten();
        pairs.extend(unpaired.map(|old| Pair {
            lineage,
            mutant: old.0,
            old: Some(old),
            verdict: None,
        }));

        let policy = |report: &Report| {
            let manifest = &report.manifest;
            [settings::of_policy(&manifest.policy), settings::of_build(&manifest.artifact)].concat()
        };
        let tools = |report: &Report| settings::of_tools(&report.manifest.artifact);
        let policy = Differences::between(policy(old), policy(new));
        let tools = Differences::between(tools(old), tools(new));
        Self { old, new, pairs, policy, keeps_demands: settings::keeps_demands(before, now), tools }
    }

    pub(crate) fn with(&self, change: Change) -> Vec<&Pair<'a>> {
        self.pairs.iter().filter(|pair| pair.change() == Some(change)).collect()
    }

    /// Why the comparison fails, the gravest first. It passes if there is nothing.
    pub fn objections(&self, gates: Gates) -> Vec<(Exit, String)> {
        let mut objections = Vec::new();
        for (name, report) in [("old", self.old), ("new", self.new)] {
            if !report.complete {
                let why = format!("the {name} report is incomplete, so this comparison is too");
                objections.push((Exit::Incomplete, why));
            }
        }
        // A policy that only demands more needs no accepting.
        let is_accepted = |it: &Setting| {
            settings::is_a_demand(it) || gates.accept_exclusions && it.0 == "exclusions"
        };
        let is_no_laxer = self.keeps_demands
            && self.policy.removed.iter().chain(&self.policy.added).all(is_accepted);
        if !is_no_laxer && !gates.accept_policy_change {
            let why = "the policy has changed, which can hide survivors; if that is meant, give --accept-policy-change";
            objections.push((Exit::Threshold, why.to_owned()));
        }
        let gated = [(Change::NewlySurviving, "surviving"), (Change::NewlyUncovered, "uncovered")];
        for (change, state) in gated.into_iter().filter(|_| gates.deny_new_survivors) {
            if let number @ 1.. = self.with(change).len() {
                let why = format!("{} newly {state}", count(number, "mutant"));
                objections.push((Exit::Threshold, why));
            }
        }
        objections
    }
}

impl Pair<'_> {
    pub(crate) fn change(&self) -> Option<Change> {
        use Verdict::{Excluded, Killed, NoCoverage, Survived, Unmeasured};
        Some(match (self.old.map(|(_, verdict)| verdict), self.verdict?) {
            (Some(old), new) if old == new => return None,
            // No test noticed the mutant before either, or nothing is known of one side.
            (Some(Survived | NoCoverage), Survived | NoCoverage) => Change::Other,
            (Some(Unmeasured), _) | (_, Unmeasured) => Change::Other,
            (_, Survived) => Change::NewlySurviving,
            (_, NoCoverage) => Change::NewlyUncovered,
            (Some(_), Killed) => Change::NewlyKilled,
            (Some(_), _) => Change::Other,
            (None, Excluded(Reason::Policy | Reason::InlineSkip)) => Change::Other,
            (None, _) => return None,
        })
    }
}

impl Differences {
    fn between(old: Vec<Setting>, new: Vec<Setting>) -> Self {
        let [old, new] = [old, new].map(BTreeSet::from_iter);
        let (removed, added) = (old.difference(&new), new.difference(&old));
        Self { removed: removed.cloned().collect(), added: added.cloned().collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }
}
