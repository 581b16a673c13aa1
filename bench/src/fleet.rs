//! A simulation of workers that claim a plan's shards, by the rules that `mutare work` follows.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::time::Duration;

use mutare_schema::{Ordinal, Plan};
use mutare_worker::{CLAIM_WINDOW, LOOK_EVERY, PUBLISH_EVERY};

const REQUESTS_TO_PUBLISH: u32 = 4;
const REQUESTS_TO_SURVEY: u32 = 2;
const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

pub(crate) struct Times {
    pub(crate) attempts: Vec<Duration>,
    pub(crate) unpacking: Duration,
    pub(crate) building: Duration,
    /// What a job's first plain edit costs more than its later ones.
    pub(crate) first_edit: Duration,
    /// One request to the store.
    pub(crate) request: Duration,
}

#[derive(Clone, Copy)]
pub(crate) struct Fleet {
    pub(crate) runners: usize,
    pub(crate) jobs: usize,
    pub(crate) has_a_bundle: bool,
    /// So many die, each at a time drawn from those that the whole fleet would take.
    pub(crate) lost: usize,
}

/// One runner's turn at one shard.
struct Turn {
    runner: usize,
    shard: usize,
    waiting: Vec<Ordinal>,
    running: usize,
    done: Vec<Ordinal>,
    began: Duration,
    /// Whether several runners are in the shard, and so publish often.
    is_shared: bool,
    is_helping: bool,
}

#[derive(Default)]
struct Runner {
    dies: Duration,
    /// When its build is ready, once it has begun one.
    built: Option<Duration>,
    turn: Option<usize>,
    taken: HashSet<usize>,
    idle_jobs: Vec<usize>,
    jobs_that_edited: HashSet<usize>,
}

/// A job is free, and may have finished an attempt of a turn.
type Event = Reverse<(Duration, usize, usize, Option<(usize, Ordinal)>)>;

struct Simulation<'a> {
    fleet: Fleet,
    plan: &'a Plan,
    times: &'a Times,
    random: fastrand::Rng,
    runners: Vec<Runner>,
    turns: Vec<Turn>,
    /// The shards that nobody has claimed, in the plan's order.
    free: Vec<usize>,
    /// For each attempt.
    published: Vec<Duration>,
    events: BinaryHeap<Event>,
}

impl Fleet {
    /// How long it is until the last runner ends. All start at once.
    pub(crate) fn work(self, plan: &Plan, times: &Times, seed: u64) -> Duration {
        let mut random = fastrand::Rng::with_seed(seed);
        let whole =
            if self.lost > 0 { Self { lost: 0, ..self }.work(plan, times, seed) } else { NEVER };
        let lost = random.choose_multiple(0..self.runners, self.lost);
        let runner = |number| Runner {
            dies: if lost.contains(&number) { whole.mul_f64(random.f64()) } else { NEVER },
            ..Runner::default()
        };
        let runners = (0..self.runners).map(runner).collect();
        let (free, published) = ((0..plan.shards.len()).collect(), vec![NEVER; plan.routes.len()]);
        let mut simulation = Simulation {
            fleet: self,
            plan,
            times,
            random,
            runners,
            turns: Vec::new(),
            free,
            published,
            events: BinaryHeap::new(),
        };
        (0..self.runners).for_each(|runner| simulation.start(runner));
        let (mut of_owners, mut of_all) = (Duration::ZERO, Duration::ZERO);
        while let Some(Reverse((now, runner, job, finished))) = simulation.events.pop() {
            if now < simulation.runners[runner].dies {
                finished
                    .into_iter()
                    .for_each(|(turn, mutant)| simulation.finish(now, runner, turn, mutant));
                simulation.go_on(now, runner, job);
                of_all = now;
                if finished.is_some_and(|(turn, _)| !simulation.turns[turn].is_helping) {
                    of_owners = now;
                }
            }
        }
        // A helper gives up its attempt when it sees that nothing is left.
        let complete = simulation.published.into_iter().max().unwrap_or_default();
        of_all.min(complete + LOOK_EVERY).max(of_owners) + times.request * REQUESTS_TO_PUBLISH
    }
}

impl Simulation<'_> {
    fn has_edits(&self, shard: usize) -> bool {
        self.plan.shards[shard].first().is_some_and(|&it| self.plan.needs_a_build(it))
    }

    fn is_finished(&self, shard: usize, now: Duration) -> bool {
        self.plan.shards[shard].iter().all(|it| self.published[it.index()] <= now)
    }

    fn start(&mut self, runner: usize) {
        let builds =
            !self.fleet.has_a_bundle || self.free.first().is_some_and(|&it| self.has_edits(it));
        let ready = if builds { self.times.building } else { self.times.unpacking };
        self.runners[runner].built = builds.then_some(ready);
        if builds && self.fleet.has_a_bundle {
            self.claim(ready, runner);
        }
        self.events.extend((0..self.fleet.jobs).map(|job| Reverse((ready, runner, job, None))));
    }

    fn finish(&mut self, now: Duration, runner: usize, turn: usize, mutant: Ordinal) {
        let Turn { running, done, began, is_shared, .. } = &mut self.turns[turn];
        *running -= 1;
        done.push(mutant);
        let every = if *is_shared { LOOK_EVERY } else { PUBLISH_EVERY };
        let next = *began + every.mul_f64((now - *began).div_duration_f64(every).ceil());
        self.publish(next, runner, &[mutant]);
        self.end_if_done(now, runner, turn);
    }

    fn end_if_done(&mut self, now: Duration, runner: usize, turn: usize) {
        let Turn { waiting, running, done, .. } = &mut self.turns[turn];
        if waiting.is_empty() && *running == 0 {
            let done = std::mem::take(done);
            self.publish(now, runner, &done);
        }
    }

    fn publish(&mut self, at: Duration, runner: usize, mutants: &[Ordinal]) {
        let at = at + self.times.request * REQUESTS_TO_PUBLISH;
        for mutant in mutants.iter().filter(|_| at < self.runners[runner].dies) {
            self.published[mutant.index()] = self.published[mutant.index()].min(at);
        }
    }

    fn go_on(&mut self, now: Duration, runner: usize, job: usize) {
        if self.attempt(now, runner, job) {
            return;
        }
        if self.claim(now, runner) {
            let requests = if self.fleet.jobs == 1 { 1 + REQUESTS_TO_PUBLISH } else { 1 };
            return self.events.push(Reverse((
                now + self.times.request * requests,
                runner,
                job,
                None,
            )));
        }
        // A runner helps with one shard at a time, and only when all its jobs are free.
        self.runners[runner].idle_jobs.push(job);
        if self.runners[runner].idle_jobs.len() == self.fleet.jobs
            && let Some(next) = self
                .help(now + self.times.request * (REQUESTS_TO_PUBLISH + REQUESTS_TO_SURVEY), runner)
        {
            let jobs = std::mem::take(&mut self.runners[runner].idle_jobs);
            self.events.extend(jobs.into_iter().map(|job| Reverse((next, runner, job, None))));
        }
    }

    fn attempt(&mut self, now: Duration, runner: usize, job: usize) -> bool {
        let Some(number) = self.runners[runner].turn else { return false };
        let turn = &mut self.turns[number];
        let looked = turn.began
            + LOOK_EVERY
                .mul_f64(now.saturating_sub(turn.began).div_duration_f64(LOOK_EVERY).floor());
        while let Some(mutant) = turn.waiting.pop() {
            if self.published[mutant.index()] > looked {
                turn.running += 1;
                let is_first = self.plan.needs_a_build(mutant)
                    && self.runners[runner].jobs_that_edited.insert(job);
                let end = now.max(turn.began)
                    + self.times.attempts[mutant.index()]
                    + self.times.first_edit * u32::from(is_first);
                self.events.push(Reverse((end, runner, job, Some((number, mutant)))));
                return true;
            }
        }
        self.end_if_done(now, runner, number);
        false
    }

    fn claim(&mut self, now: Duration, runner: usize) -> bool {
        let can_build = self.runners[runner].built.is_some();
        let possible = self.free.iter().copied().filter(|&it| can_build || !self.has_edits(it));
        let mut window = Vec::from_iter(possible.take(CLAIM_WINDOW));
        if window.first().is_some_and(|&it| self.has_edits(it)) {
            window.retain(|&it| self.has_edits(it));
        }
        let Some(shard) = self.random.choice(window) else { return false };
        self.free.retain(|&it| it != shard);
        self.take(now, runner, shard, false);
        true
    }

    /// When the runner's jobs go on. `None` if it ends.
    fn help(&mut self, now: Duration, runner: usize) -> Option<Duration> {
        let Runner { taken, built, .. } = &self.runners[runner];
        let open = (0..self.plan.shards.len())
            .filter(|it| !taken.contains(it) && !self.is_finished(*it, now));
        let (is_built, open) = (built.is_some_and(|it| it <= now), Vec::from_iter(open));
        let possible =
            Vec::from_iter(open.iter().copied().filter(|&it| is_built || !self.has_edits(it)));
        if let Some(shard) = self.random.choice(possible) {
            self.take(now, runner, shard, true);
            return Some(now);
        }
        // Only edits are left. It builds for them, and gives that up if others finish them.
        self.runners[runner].built.get_or_insert(now + self.times.building);
        (!open.is_empty()).then_some(now + LOOK_EVERY)
    }

    fn take(&mut self, began: Duration, runner: usize, shard: usize, is_helping: bool) {
        let mut waiting = Vec::from_iter(self.plan.shards[shard].iter().rev().copied());
        if is_helping {
            self.random.shuffle(&mut waiting);
            // The owner sees the helper's first partial at its next look, and publishes at the one after.
            if let Some(owner) = self.turns.iter_mut().find(|it| it.shard == shard && !it.is_shared)
            {
                owner.is_shared = true;
                let (owner, done) = (owner.runner, owner.done.clone());
                self.publish(began + 2 * LOOK_EVERY + LOOK_EVERY / 2, owner, &done);
            }
        }
        self.runners[runner].taken.insert(shard);
        self.runners[runner].turn = Some(self.turns.len());
        self.turns.push(Turn {
            runner,
            shard,
            waiting,
            running: 0,
            done: Vec::new(),
            began,
            is_shared: is_helping,
            is_helping,
        });
    }
}

#[cfg(test)]
mod tests {
    use mutare_schema::samples;

    use super::*;

    #[test]
    fn a_fleet_takes_its_start_and_its_share_and_makes_up_for_the_lost() {
        let plan = samples::plan(&samples::manifest(4000), 5);
        let [attempt, unpacking, building] = [1, 2, 100].map(Duration::from_secs);
        let times = Times {
            attempts: vec![attempt; 4000],
            unpacking,
            building,
            first_edit: Duration::ZERO,
            request: Duration::from_millis(30),
        };
        let work = |has_a_bundle, lost| {
            Fleet { runners: 10, jobs: 2, has_a_bundle, lost }.work(&plan, &times, 1).as_secs()
        };
        assert!((202..215).contains(&work(true, 0)), "{}", work(true, 0));
        assert!((300..313).contains(&work(false, 0)), "{}", work(false, 0));
        assert!((230..420).contains(&work(true, 5)), "{}", work(true, 5));
    }
}
