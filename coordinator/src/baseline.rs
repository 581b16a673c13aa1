//! A build whose tests all pass.

use mutare_checkout::Checkout;
use mutare_language::{Metamutant, TestGroup};
use mutare_runner::{JobPool, Progress};
use mutare_sandbox::Confinement;
use mutare_schema::{Layout, Verdict};

use crate::probe::{Probed, Prober};
use crate::{PlanError, quarantine};

pub(crate) struct Baseline<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) jobs: usize,
    pub(crate) progress: &'a dyn Progress,
}

impl Baseline<'_> {
    /// A test that reads its own source or its columns notices the switches. If it passes without
    /// them, there are none, and each mutant is a plain edit.
    pub(crate) fn establish(&self) -> Result<(Metamutant, Vec<Probed>), PlanError> {
        let Checkout { manifest, program, .. } = self.checkout;
        let mut switched = self.build(None)?;
        let excluded = |it| Some((it, Verdict::Excluded(manifest.excludes(&manifest.map[it])?)));
        switched.settled.extend(manifest.map.ordinals().filter_map(excluded));
        let red = match self.probe(&switched, |_| true) {
            Err(PlanError::RedBaseline { test, .. }) if program.can_be_left_untouched() => test,
            probed => return Ok((switched, probed?)),
        };

        let Metamutant { settled, suite, .. } = switched;
        drop(suite);
        let absent = manifest.map.ordinals().collect();
        let layout = Layout { absent, untouched: true, ..Layout::default() };
        let built = self.build(Some(&layout))?;
        let untouched = Metamutant { settled, layout, ..built };
        // Most likely it simply fails, and then the rest need not run again.
        self.probe(&untouched, |group| group.ways.iter().flatten().any(|test| *test == red))?;
        let probed = self.probe(&untouched, |_| true)?;
        tracing::warn!(
            "`{red}` passes only without switches in the source, as a test of columns or formatting \
             does, so every mutant needs a build of its own; to do without that test, put it in \
             quarantine"
        );
        Ok((untouched, probed))
    }

    fn build(&self, layout: Option<&Layout>) -> Result<Metamutant, PlanError> {
        let Checkout { manifest, program, context, .. } = self.checkout;
        self.progress.phase("Building", None);
        Ok(program.build(context, &manifest.policy, layout)?)
    }

    fn probe(
        &self,
        built: &Metamutant,
        is_wanted: impl Fn(&TestGroup) -> bool,
    ) -> Result<Vec<Probed>, PlanError> {
        let policy = &self.checkout.manifest.policy;
        let mut groups = quarantine::without(&policy.quarantine, built.suite.groups());
        groups.retain(is_wanted);
        let pool = JobPool::new(built.suite.as_ref(), self.jobs)?;
        // A date years ahead can make a program clear out what looks old, so that needs confinement.
        let may_fix_the_date =
            self.checkout.context.test_supervisor.confinement() != Confinement::None;
        Prober { pool: &pool, budgets: policy.budgets, may_fix_the_date, progress: self.progress }
            .probe(&groups)
    }
}
