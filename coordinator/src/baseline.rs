//! A build whose tests all pass.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mutare_checkout::Checkout;
use mutare_language::parts::Fits;
use mutare_language::{BuildContext, LayoutChoice, Shortcut, TestGroup};
use mutare_runner::{JobPool, Progress};
use mutare_sandbox::Confinement;
use mutare_schema::{Layout, Verdict};

use crate::probe::{Probe, Prober};
use crate::reuse::Reuse;
use crate::{PlanError, quarantine, sharing};

pub(crate) struct Baseline<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) reuse: Option<&'a Reuse<'a>>,
    pub(crate) jobs: usize,
    pub(crate) progress: &'a dyn Progress,
    /// Of the slowest build.
    pub(crate) build_time: Cell<Duration>,
}

impl Baseline<'_> {
    /// A test that reads its own source, columns or backtraces notices the switched build. If it
    /// passes without switches, there are none, and each mutant is a plain edit.
    pub(crate) fn establish(&self) -> Result<(JobPool, Probe), PlanError> {
        self.establish_in(&self.checkout.context)
    }

    fn establish_in(&self, context: &BuildContext) -> Result<(JobPool, Probe), PlanError> {
        let Checkout { manifest, program, .. } = self.checkout;
        let mut switched = self.search(context)?;
        let excluded = |it| Some((it, Verdict::Excluded(manifest.excludes(&manifest.map[it])?)));
        switched.output.settled.extend(manifest.map.ordinals().filter_map(excluded));
        let red = match self.probe(&switched, |_| true) {
            Err(PlanError::RedBaseline { test, .. })
                if switched.output.tests.merged.contains(&test) =>
            {
                tracing::debug!("each doctest is compiled on its own, since merged `{test}` fails");
                drop(switched);
                let mut apart = context.clone();
                apart.shortcuts.turn_off(Shortcut::MergedDoctests);
                return self.establish_in(&apart);
            }
            Err(PlanError::RedBaseline { test, .. }) if program.can_be_left_untouched() => test,
            probe => return Ok((switched, probe?)),
        };

        let settled = std::mem::take(&mut switched.output.settled);
        drop(switched);
        let absent = manifest.map.ordinals().collect();
        let layout = Layout { absent, untouched: true, ..Layout::default() };
        let mut untouched = self.build(context, LayoutChoice::Given(&layout))?;
        (untouched.output.settled, untouched.output.layout) = (settled, layout);
        // Most likely the test simply fails, and then the rest need not run again.
        self.probe(&untouched, |group| group.ways.iter().flatten().any(|test| *test == red))?;
        let probe = self.probe(&untouched, |_| true)?;
        tracing::warn!(
            "`{red}` passes only without switches in the source, as a test of columns, formatting \
             or backtraces does, so every mutant needs a build of its own; to do without that test, put it in \
             quarantine"
        );
        Ok((untouched, probe))
    }

    fn search(&self, context: &BuildContext) -> Result<JobPool, PlanError> {
        let hints = self.reuse.map(Reuse::hints).unwrap_or_default();
        let built = self.build(context, LayoutChoice::Search(&hints))?;
        if self.reuse.is_none_or(|it| it.confirms(&hints, &built.output)) {
            return Ok(built);
        }
        tracing::debug!("the build shows a change that the last one's findings may not hold under");
        drop(built);
        self.build(context, LayoutChoice::Search(&Fits::new()))
    }

    fn build(&self, context: &BuildContext, layout: LayoutChoice) -> Result<JobPool, PlanError> {
        let Checkout { manifest, program, .. } = self.checkout;
        self.progress.phase("Building", None);
        let started = Instant::now();
        let mut pool = JobPool::open(program.build(context, &manifest.policy, layout)?, self.jobs)?;
        self.build_time.set(self.build_time.get().max(started.elapsed()));
        pool.recorder = self.reuse.map(|it| Arc::clone(&it.recorder));
        Ok(pool)
    }

    fn probe(
        &self,
        pool: &JobPool,
        is_wanted: impl Fn(&TestGroup) -> bool,
    ) -> Result<Probe, PlanError> {
        let Checkout { manifest, context, .. } = self.checkout;
        let mut groups =
            quarantine::without(&manifest.policy.quarantine, &pool.output.tests.groups);
        sharing::apply(&manifest.policy.together, &mut groups);
        groups.retain(is_wanted);
        // A date years ahead can make a program delete what looks old, so it needs confinement.
        let may_fix_the_date = context.test_supervisor.confinement() != Confinement::None;
        Prober::new(pool, manifest.policy.budgets, may_fix_the_date, self.progress).probe(&groups)
    }
}
