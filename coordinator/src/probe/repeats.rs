//! Running each test again, to learn what must be fixed for it, whether it can run beside itself,
//! and whether it does the same each time.
//!
//! Jobs that try neighbouring mutants run the same test at once. A test that holds a port or a lock
//! could then fail, pass and fail again by chance, which is what a kill looks like.

use std::collections::BTreeSet;
use std::time::Duration;

use mutare_language::{LanguageError, Outcome, Runner, Status, conditions, fixed_date};
use mutare_sandbox::Conditions;
use mutare_schema::{Concurrency, Fixed};

use super::{Probed, Prober};

/// How often a test that surprised is run under one set of conditions.
const RUNS: usize = 6;
/// How often a varying test is run, to find what else it can reach.
const RUNS_OF_A_VARYING_TEST: usize = 16;
/// A series of runs ends after this many, if all have failed.
const FAILURES: usize = 3;
const OTHER_DATES: u32 = 12;
/// This step changes the month, the weekday, the hour, the minute and the second.
const DATE_STEP: Duration = Duration::from_secs(((37 * 24 + 5) * 60 + 7) * 60 + 11);

struct Repeat {
    has_passed: bool,
    is_the_same: bool,
    steps: u64,
    micros: u64,
    /// The coverage cells, only if other processes made them differ from the first run's.
    changed_cells: Option<Option<Vec<u64>>>,
}

impl Prober<'_> {
    /// Each test has passed once, with the real date.
    pub(super) fn repeat(&self, probed: &mut [Probed]) -> Result<(), LanguageError> {
        let tests = &self.pool.output.tests;
        let matters = |it: &Probed| {
            it.trace.reached.as_ref().is_none_or(|reached| !reached.is_empty())
                || it.accesses.has_read_the_date
                || tests.selecting(&it.test.name, &self.shared.lock()).next().is_some()
        };
        let twice: Vec<usize> =
            (0..probed.len()).filter(|&at| matters(&probed[at])).flat_map(|at| [at; 2]).collect();
        self.progress.add_steps(twice.len());
        let repeats = self.pool.map(&twice, |runner, &at| {
            let (first, fixed) = (&probed[at], self.levels(&probed[at])[0]);
            let conditions = conditions(&first.test.name, fixed);
            let (outcome, concurrency) =
                self.run_again(runner, first, conditions, first.test.concurrency)?;
            self.progress.step();
            let is_the_same =
                outcome.status == Status::Passed && outcome.trace.digest == first.test.trace;
            Ok::<_, LanguageError>(Repeat {
                has_passed: outcome.status == Status::Passed,
                is_the_same: is_the_same && concurrency == first.test.concurrency,
                steps: outcome.steps,
                micros: outcome.elapsed.as_micros() as u64,
                changed_cells: Some(outcome.trace.cells)
                    .filter(|cells| *cells != first.trace.cells),
            })
        })?;
        let mut unsettled = Vec::new();
        for (at, pair) in twice.chunks(2).map(|it| it[0]).zip(repeats.chunks(2)) {
            if pair.iter().all(|it| it.is_the_same) && !probed[at].has_failed {
                let top = self.levels(&probed[at])[0];
                (probed[at].test.fixed, probed[at].test.steps) = (top, pair[0].steps);
                if let Some(cells) = &pair[1].changed_cells {
                    probed[at].trace.cells.clone_from(cells);
                }
                // The first run was cold and logged.
                probed[at].test.micros = pair[0].micros.min(pair[1].micros);
            } else {
                unsettled.push((at, pair.iter().all(|it| it.has_passed)));
            }
        }
        self.progress.add_steps(unsettled.len());
        for (at, repeats_passed) in unsettled {
            let top = self.levels(&probed[at])[0];
            let settle =
                |runner: &mut dyn Runner, it: &&Probed| self.settle(runner, Probed::clone(it));
            probed[at] = self.pool.map(&[&probed[at]], settle)?.remove(0);
            // A test that passes alone, under conditions it just failed in, clashed with another.
            let has_clashed = probed[at].test.fixed == top && !repeats_passed;
            let was_alone = self.pool.is_alone(probed[at].test.concurrency);
            probed[at].test.varies |= has_clashed && was_alone;
            self.check_concurrency(&mut probed[at], has_clashed)?;
            if probed[at].test.varies {
                self.widen_the_reach(&mut probed[at])?;
            }
            self.progress.step();
        }
        Ok(())
    }

    /// What may be fixed for the test, most first.
    fn levels(&self, probed: &Probed) -> &'static [Fixed] {
        match probed.test.fixed {
            Fixed::Nothing => &[Fixed::Nothing],
            _ if self.may_fix_the_date => &[Fixed::All, Fixed::Randomness, Fixed::Nothing],
            _ => &[Fixed::Randomness, Fixed::Nothing],
        }
    }

    fn run_again(
        &self,
        runner: &mut dyn Runner,
        first: &Probed,
        conditions: Conditions,
        concurrency: Concurrency,
    ) -> Result<(Outcome, Concurrency), LanguageError> {
        self.run(runner, &first.test.name, self.allowance(&first.test, conditions), concurrency)
    }

    /// Finds the most that can be fixed for a test whose runs differed, and whether it still
    /// varies.
    fn settle(&self, runner: &mut dyn Runner, mut probed: Probed) -> Result<Probed, LanguageError> {
        let mut chosen = None;
        for &fixed in self.levels(&probed) {
            let runs = self.series(runner, &probed, fixed)?;
            if runs.iter().any(|it| it.status == Status::Passed) {
                chosen = Some((fixed, runs));
                break;
            }
        }
        let (mut fixed, mut runs) = chosen.unwrap_or((probed.test.fixed, Vec::new()));
        if fixed == Fixed::All && is_steady(&runs) && runs[0].trace.digest != probed.test.trace {
            if !self.follows_the_date(runner, &probed, &runs[0])? {
                // The fixed date differs for another reason, such as an expired certificate.
                fixed = Fixed::Randomness;
            }
            runs = self.series(runner, &probed, fixed)?;
        }
        let repeats_the_first = fixed != probed.test.fixed
            || runs.iter().all(|it| it.trace.digest == probed.test.trace);
        probed.test.fixed = fixed;
        probed.test.varies |= !is_steady(&runs) || !repeats_the_first;
        if probed.test.varies {
            add_reach(&mut probed, runs);
        } else if let Some(last) = runs.pop() {
            (probed.test.trace, probed.test.steps) = (last.trace.digest, last.steps);
            probed.trace = last.trace;
        }
        match fixed {
            _ if probed.test.varies => {}
            Fixed::All => {}
            Fixed::Randomness if !self.may_fix_the_date => {}
            Fixed::Nothing => {
                tracing::info!("`{}` needs the system's own randomness and date", probed.test.name)
            }
            Fixed::Randomness => tracing::info!("`{}` needs the real date", probed.test.name),
        }
        Ok(probed)
    }

    fn widen_the_reach(&self, probed: &mut Probed) -> Result<(), LanguageError> {
        let conditions = conditions(&probed.test.name, probed.test.fixed);
        // All are made even if the first fail, as a test that passes seldom must not seem to reach less.
        let runs = self.pool.map(&[(); RUNS_OF_A_VARYING_TEST], |runner, ()| {
            self.run_again(runner, probed, conditions, probed.test.concurrency).map(|it| it.0)
        })?;
        add_reach(probed, runs);
        Ok(())
    }

    /// Runs the test alone [`RUNS`] times, unless it only fails.
    fn series(
        &self,
        runner: &mut dyn Runner,
        probed: &Probed,
        fixed: Fixed,
    ) -> Result<Vec<Outcome>, LanguageError> {
        let (mut runs, conditions) = (Vec::<Outcome>::new(), conditions(&probed.test.name, fixed));
        while runs.len() < RUNS
            && (runs.len() < FAILURES || runs.iter().any(|it| it.status == Status::Passed))
        {
            runs.push(self.run_again(runner, probed, conditions, Concurrency::Alone)?.0);
        }
        Ok(runs)
    }

    /// Whether the test passes in another way on some other date.
    fn follows_the_date(
        &self,
        runner: &mut dyn Runner,
        probed: &Probed,
        usual: &Outcome,
    ) -> Result<bool, LanguageError> {
        for date in (1..=OTHER_DATES).map(|step| fixed_date() + DATE_STEP * step) {
            let conditions =
                Conditions { date: Some(date), ..conditions(&probed.test.name, Fixed::All) };
            let (other, _) = self.run_again(runner, probed, conditions, Concurrency::Alone)?;
            if other.status == Status::Passed && other.trace.digest != usual.trace.digest {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn check_concurrency(
        &self,
        probed: &mut Probed,
        has_clashed: bool,
    ) -> Result<(), LanguageError> {
        if self.pool.is_alone(probed.test.concurrency) {
            return Ok(());
        }
        let conditions = conditions(&probed.test.name, probed.test.fixed);
        let fared_well = self.pool.map(&[(); RUNS], |runner, ()| {
            let (outcome, concurrency) =
                self.run_again(runner, probed, conditions, Concurrency::Any)?;
            let is_the_same = probed.test.varies || outcome.trace.digest == probed.test.trace;
            Ok::<_, LanguageError>(
                outcome.status == Status::Passed && is_the_same && concurrency == Concurrency::Any,
            )
        })?;
        if has_clashed || fared_well.contains(&false) {
            tracing::info!(
                "`{}` does not always pass beside itself, so it runs alone",
                probed.test.name
            );
            probed.test.concurrency = Concurrency::Alone;
        }
        Ok(())
    }
}

/// A test that varies reaches what any of its passing runs did.
fn add_reach(probed: &mut Probed, runs: Vec<Outcome>) {
    let all = runs.into_iter().filter(|it| it.status == Status::Passed).map(|it| it.trace.reached);
    let all: Option<Vec<_>> = all.chain([probed.trace.reached.take()]).collect();
    probed.trace.reached = all.map(|all| BTreeSet::from_iter(all.concat()).into_iter().collect());
}

fn is_steady(runs: &[Outcome]) -> bool {
    let is_as_first = |it: &Outcome| it.trace.digest == runs[0].trace.digest;
    !runs.is_empty() && runs.iter().all(|it| it.status == Status::Passed && is_as_first(it))
}
