//! The commands as a suite of one test.

mod runner;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mutare_language::{Allowance, BuildContext, LanguageError, Runner, Status, Suite, TestGroup};
use mutare_sandbox::{Conditions, Confinement, End};
use mutare_schema::{Budgets, Map, Mutant, Ordinal, Policy, RelPath};
use parking_lot::Mutex;

use self::runner::PlainRunner;
use super::behaviour::{EditContext, FileBehaviour, NONSENSE, SyntaxError};
use super::command_job::CommandJob;
use super::run::CommandRun;
use super::{Commands, Edit};

pub struct PlainSuite {
    context: BuildContext,
    commands: Box<dyn Commands>,
    budgets: Budgets,
    groups: [TestGroup; 1],
    mutants: BTreeMap<Ordinal, Mutant>,
    /// Each is learnt before the file's first mutant is tried.
    behaviours: BTreeMap<RelPath, Mutex<Option<FileBehaviour>>>,
    /// By job. Each is built when first used, and outlives its runner.
    command_jobs: Mutex<BTreeMap<usize, JobSlot>>,
    /// Whether a build can put the project where the tests load it from, outside the job's copy.
    may_install: bool,
    /// Whether the tests load none of the files, although the build reads them.
    is_only_built: AtomicBool,
}

const RETRIES: usize = 3;

type JobSlot = Arc<Mutex<Option<CommandJob>>>;

impl PlainSuite {
    /// Nothing runs until a runner does. The one test selects exactly `mutants`.
    pub fn new(
        context: &BuildContext,
        commands: Box<dyn Commands>,
        policy: &Policy,
        map: &Map,
        mutants: impl IntoIterator<Item = Ordinal>,
    ) -> Self {
        let mutants: BTreeMap<_, _> = mutants.into_iter().map(|it| (it, map[it].clone())).collect();
        Self {
            context: context.clone(),
            groups: [TestGroup { ways: vec![vec![commands.name().to_owned()]] }],
            commands,
            budgets: policy.budgets,
            behaviours: mutants.values().map(|it| (it.file.clone(), Mutex::default())).collect(),
            mutants,
            command_jobs: Mutex::default(),
            may_install: !policy.writable.is_empty()
                || context.test_supervisor.confinement() == Confinement::None,
            is_only_built: AtomicBool::new(false),
        }
    }

    /// Proves that the unmutated project passes here, and that the commands test the sandbox's
    /// copy: they must notice when a mutated file, or else one of `others`, is broken.
    pub fn check(&self, others: &[RelPath]) -> Result<(), LanguageError> {
        self.in_job(0, |command_job| {
            let patient = Allowance::unmutated(&self.budgets);
            let logged = Conditions { is_logged: true, ..Conditions::default() };
            let first = Allowance { conditions: logged, ..patient };
            let mut baseline = command_job.run_unmutated(self.commands.as_ref(), first)?;
            // A flaky suite is for the probe to name. The library that logs may also be the cause.
            for _ in 0..RETRIES {
                if baseline.status != Status::Passed
                    && matches!(baseline.end, End::Exited(_) | End::Crashed(_))
                {
                    let again = command_job.run_unmutated(self.commands.as_ref(), patient)?;
                    baseline = if again.status == Status::Passed { again } else { baseline };
                }
            }
            if baseline.status != Status::Passed {
                return Err(super::refusal::of_tests(&baseline, self.commands.reader()));
            }
            let context = self.context(Allowance::like(0, baseline.elapsed, &self.budgets));
            if command_job.has_a_build() && !self.behaviours.is_empty() {
                // That a build notices a broken file does not show that the tests use the build.
                let (files, nonsense) = (self.behaviours.keys(), NONSENSE.as_bytes());
                let unbuilt = command_job.run_unbuilt(
                    context.commands,
                    context.allowance,
                    files,
                    nonsense,
                )?;
                let is_only_built = unbuilt.status == Status::Passed && !self.may_install;
                self.is_only_built.store(is_only_built, Ordering::Relaxed);
                if unbuilt.status == Status::Passed {
                    tracing::warn!(
                        "the tests pass with the files broken and nothing built; unless the build \
                         installs what they load, they test another copy and reach no mutant"
                    );
                }
            }
            for file in self.behaviours.keys() {
                if self.behaviour(file, command_job, &context)?.syntax_error
                    != SyntaxError::Unnoticed
                {
                    return Ok(());
                }
            }
            for file in others.iter().filter(|file| !self.behaviours.contains_key(file)) {
                if FileBehaviour::learn(file, command_job, &context)?.syntax_error
                    != SyntaxError::Unnoticed
                {
                    return Ok(());
                }
            }
            self.behaviours.keys().next().map_or(Ok(()), |_| Err(LanguageError::Unnoticed))
        })
    }

    fn in_job<T>(
        &self,
        job: usize,
        work: impl FnOnce(&mut CommandJob) -> Result<T, LanguageError>,
    ) -> Result<T, LanguageError> {
        let slot = self.command_jobs.lock().entry(job).or_default().clone();
        let mut slot = slot.lock();
        let is_edited = |path: &camino::Utf8Path| {
            RelPath::new(path.as_str()).is_ok_and(|path| self.behaviours.contains_key(&path))
        };
        let open =
            || CommandJob::open(&self.context, job, &*self.commands, &self.budgets, is_edited);
        let command_job = slot.take().map_or_else(open, Ok)?;
        work(slot.insert(command_job))
    }

    fn context(&self, allowance: Allowance) -> EditContext<'_> {
        EditContext { commands: self.commands.as_ref(), mirror: &self.context.mirror, allowance }
    }

    fn behaviour(
        &self,
        file: &RelPath,
        command_job: &mut CommandJob,
        context: &EditContext,
    ) -> Result<FileBehaviour, LanguageError> {
        let mut known = self.behaviours[file].lock();
        if let Some(behaviour) = *known {
            return Ok(behaviour);
        }
        let behaviour = FileBehaviour::learn(file, command_job, context)?;
        if behaviour.syntax_error == SyntaxError::Unnoticed {
            tracing::warn!(
                "the tests pass with {file} broken, so they do not load it, or load another copy"
            );
        }
        Ok(*known.insert(behaviour))
    }

    /// `None` if the tests do not load its file.
    fn try_mutant(
        &self,
        ordinal: Ordinal,
        command_job: &mut CommandJob,
        context: &EditContext,
    ) -> Result<Option<CommandRun>, LanguageError> {
        let lacking = || LanguageError::PlanDoesNotBuild(format!("it lacks mutant {}", ordinal.0));
        let Mutant { file, start, end, replacement, .. } =
            self.mutants.get(&ordinal).ok_or_else(lacking)?;
        let original = self.context.mirror.read(file)?;
        let kept = original.get(..*start as usize).zip(original.get(*end as usize..));
        let (before, after) = kept.ok_or_else(lacking)?;
        let edit =
            Edit { file: file.clone(), content: [before, replacement.as_bytes(), after].concat() };
        let behaviour = self.behaviour(file, command_job, context)?;
        if behaviour.syntax_error == SyntaxError::Unnoticed {
            return Ok(None);
        }
        let run = behaviour.try_edit(&edit, command_job, context)?;
        let is_unloaded =
            run.status == Status::Passed && self.is_only_built.load(Ordering::Relaxed);
        Ok((!is_unloaded).then_some(run))
    }
}

impl Suite for PlainSuite {
    fn groups(&self) -> &[TestGroup] {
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
