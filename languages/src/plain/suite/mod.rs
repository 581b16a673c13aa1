//! The commands as a suite of one test.

mod runner;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use mutare_sandbox::{Conditions, Confinement, End};
use mutare_schema::{Budgets, Map, Mutant, Ordinal, Policy, RelPath};

use self::runner::PlainRunner;
use super::desk::Desk;
use super::habit::{Breakage, Habit, NONSENSE, Setting};
use super::trial::Trial;
use super::{Commands, Edit};
use crate::lock::lock;
use crate::{Allowance, Group, LanguageError, Runner, Status, Suite, Workshop};

pub(crate) struct PlainSuite {
    workshop: Workshop,
    commands: Box<dyn Commands>,
    budgets: Budgets,
    groups: [Group; 1],
    mutants: BTreeMap<Ordinal, Mutant>,
    /// Each is learnt before the file's first mutant is tried.
    habits: BTreeMap<RelPath, Mutex<Option<Habit>>>,
    /// By job. Each is built when first used, and outlives its runner.
    desks: Mutex<BTreeMap<usize, Seat>>,
    /// Whether a build can put the project where the tests load it from, outside the job's copy.
    may_install: bool,
    /// Whether the tests load none of the files, although the build reads them.
    is_only_built: AtomicBool,
}

const RETRIES: usize = 3;

type Seat = Arc<Mutex<Option<Desk>>>;

impl PlainSuite {
    /// Nothing runs until a runner does. The one test selects exactly `mutants`.
    pub(crate) fn new(
        workshop: &Workshop,
        commands: Box<dyn Commands>,
        policy: &Policy,
        map: &Map,
        mutants: impl IntoIterator<Item = Ordinal>,
    ) -> Self {
        let mutants: BTreeMap<_, _> = mutants.into_iter().map(|it| (it, map[it].clone())).collect();
        Self {
            workshop: workshop.clone(),
            groups: [Group { ways: vec![vec![commands.name().to_owned()]] }],
            commands,
            budgets: policy.budgets,
            habits: mutants.values().map(|it| (it.file.clone(), Mutex::default())).collect(),
            mutants,
            desks: Mutex::default(),
            may_install: !policy.writable.is_empty()
                || workshop.test_lanes.confinement() == Confinement::None,
            is_only_built: AtomicBool::new(false),
        }
    }

    /// Proves that the unmutated project passes here, and that the commands test the sandbox's
    /// copy: they must notice when a mutated file, or else one of `others`, is broken.
    pub(crate) fn check(&self, others: &[RelPath]) -> Result<(), LanguageError> {
        self.at_desk(0, |desk| {
            let patient = Allowance::unmutated(&self.budgets);
            let logged = Conditions { is_logged: true, ..Conditions::default() };
            let first = Allowance { conditions: logged, ..patient };
            let mut baseline = desk.run_unmutated(self.commands.as_ref(), first)?;
            // A flaky suite is for the probe to name. The library that logs may also be the cause.
            for _ in 0..RETRIES {
                if baseline.status != Status::Passed
                    && matches!(baseline.end, End::Exited(_) | End::Crashed(_))
                {
                    let again = desk.run_unmutated(self.commands.as_ref(), patient)?;
                    baseline = if again.status == Status::Passed { again } else { baseline };
                }
            }
            if baseline.status != Status::Passed {
                return Err(super::refusal::of_tests(&baseline, self.commands.reader()));
            }
            let setting = self.setting(Allowance::like(0, baseline.elapsed, &self.budgets));
            if desk.has_a_build() && !self.habits.is_empty() {
                // That a build notices a broken file does not show that the tests use the build.
                let (files, nonsense) = (self.habits.keys(), NONSENSE.as_bytes());
                let unbuilt =
                    desk.run_unbuilt(setting.commands, setting.allowance, files, nonsense)?;
                let is_only_built = unbuilt.status == Status::Passed && !self.may_install;
                self.is_only_built.store(is_only_built, Ordering::Relaxed);
                if unbuilt.status == Status::Passed {
                    tracing::warn!(
                        "the tests pass with the files broken and nothing built; unless the build \
                         installs what they load, they test another copy and reach no mutant"
                    );
                }
            }
            for file in self.habits.keys() {
                if self.habit(file, desk, &setting)?.breakage != Breakage::Unnoticed {
                    return Ok(());
                }
            }
            for file in others.iter().filter(|file| !self.habits.contains_key(file)) {
                if Habit::learn(file, desk, &setting)?.breakage != Breakage::Unnoticed {
                    return Ok(());
                }
            }
            self.habits.keys().next().map_or(Ok(()), |_| Err(LanguageError::Unnoticed))
        })
    }

    fn at_desk<T>(
        &self,
        job: usize,
        work: impl FnOnce(&mut Desk) -> Result<T, LanguageError>,
    ) -> Result<T, LanguageError> {
        let seat = lock(&self.desks).entry(job).or_default().clone();
        let mut seat = lock(&seat);
        let is_edited = |path: &camino::Utf8Path| {
            RelPath::new(path.as_str()).is_ok_and(|path| self.habits.contains_key(&path))
        };
        let open = || Desk::open(&self.workshop, job, &*self.commands, &self.budgets, is_edited);
        let desk = seat.take().map_or_else(open, Ok)?;
        work(seat.insert(desk))
    }

    fn setting(&self, allowance: Allowance) -> Setting<'_> {
        Setting { commands: self.commands.as_ref(), mirror: &self.workshop.mirror, allowance }
    }

    fn habit(
        &self,
        file: &RelPath,
        desk: &mut Desk,
        setting: &Setting,
    ) -> Result<Habit, LanguageError> {
        let mut known = lock(&self.habits[file]);
        if let Some(habit) = *known {
            return Ok(habit);
        }
        let habit = Habit::learn(file, desk, setting)?;
        if habit.breakage == Breakage::Unnoticed {
            tracing::warn!(
                "the tests pass with {file} broken, so they do not load it, or load another copy"
            );
        }
        Ok(*known.insert(habit))
    }

    /// `None` if the tests do not load its file.
    fn try_mutant(
        &self,
        ordinal: Ordinal,
        desk: &mut Desk,
        setting: &Setting,
    ) -> Result<Option<Trial>, LanguageError> {
        let lacking = || LanguageError::PlanDoesNotBuild(format!("it lacks mutant {}", ordinal.0));
        let Mutant { file, start, end, replacement, .. } =
            self.mutants.get(&ordinal).ok_or_else(lacking)?;
        let original = self.workshop.mirror.read(file)?;
        let kept = original.get(..*start as usize).zip(original.get(*end as usize..));
        let (before, after) = kept.ok_or_else(lacking)?;
        let edit =
            Edit { file: file.clone(), content: [before, replacement.as_bytes(), after].concat() };
        let habit = self.habit(file, desk, setting)?;
        if habit.breakage == Breakage::Unnoticed {
            return Ok(None);
        }
        let trial = habit.try_edit(&edit, desk, setting)?;
        let is_unloaded =
            trial.status == Status::Passed && self.is_only_built.load(Ordering::Relaxed);
        Ok((!is_unloaded).then_some(trial))
    }
}

impl Suite for PlainSuite {
    fn groups(&self) -> &[Group] {
        &self.groups
    }

    fn runner(&self, job: usize) -> Result<Box<dyn Runner + '_>, LanguageError> {
        Ok(Box::new(PlainRunner { suite: self, job }))
    }

    /// Jobs share no files.
    fn is_disturbed(&self) -> bool {
        false
    }

    fn restore(&self) -> Result<(), LanguageError> {
        Ok(())
    }

    fn stray_hits(&self) -> Result<Vec<Ordinal>, LanguageError> {
        Ok(Vec::new())
    }
}
