//! A project's commands as a suite of one test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::Utf8Path;
use mutare_language::{
    Allowance, Build, BuildContext, BuildOutput, LanguageError, Outcome, Runner, Status, Suite,
    Switch, TestGroup, Trace,
};
use mutare_sandbox::{Conditions, Confinement, End, Log};
use mutare_schema::{Budgets, Digest, Map, Mutant, Ordinal, Policy, RelPath};

use crate::behaviour::{FileBehaviour, NONSENSE, SyntaxError};
use crate::job::CommandJob;
use crate::run::CommandRun;
use crate::{Commands, Edit, baseline_errors};

const RETRIES: usize = 3;

/// What one job has learnt of the files that it has edited.
type Behaviours = BTreeMap<RelPath, FileBehaviour>;

pub struct CommandSuite {
    context: BuildContext,
    commands: Arc<dyn Commands>,
    budgets: Budgets,
    mutants: BTreeMap<Ordinal, Mutant>,
    mutated_files: BTreeSet<RelPath>,
    /// Whether a build can put the project where the tests load it from, outside the job's copy.
    may_install: bool,
    /// Whether the tests load none of the files, although the build reads them.
    is_only_built: bool,
}

impl CommandSuite {
    /// The one test selects exactly `mutants`.
    pub fn new(
        context: &BuildContext,
        commands: impl Commands + 'static,
        policy: &Policy,
        map: &Map,
        mutants: impl Iterator<Item = Ordinal>,
    ) -> Self {
        let mutants: BTreeMap<_, _> = mutants.map(|it| (it, map[it].clone())).collect();
        Self {
            context: context.clone(),
            commands: Arc::new(commands),
            budgets: policy.budgets,
            mutated_files: mutants.values().map(|it| it.file.clone()).collect(),
            mutants,
            may_install: !policy.writable.is_empty()
                || context.test_supervisor.confinement() == Confinement::None,
            is_only_built: false,
        }
    }

    /// Proves that the unmutated project passes here, and that the commands test the sandbox's
    /// copy: they must notice when a mutated file, or else one of `others`, is broken.
    pub fn check(
        mut self,
        mut output: BuildOutput,
        others: &[RelPath],
    ) -> Result<Build, LanguageError> {
        let mut job = self.open(0)?;
        job.allowance =
            Allowance::from_baseline(0, self.baseline(&mut job)?.elapsed, &self.budgets);
        // That a build notices a broken file does not show that the tests use the build.
        if job.has_a_build()
            && !self.mutated_files.is_empty()
            && job.run_unbuilt(self.mutated_files.iter(), NONSENSE.as_bytes())?.status
                == Status::Passed
        {
            self.is_only_built = !self.may_install;
            tracing::warn!(
                "the tests pass with the files broken and nothing built; unless the build installs \
                 what they load, they test another copy and reach no mutant"
            );
        }
        let mut known = Behaviours::new();
        if !self.mutated_files.is_empty()
            && !self.notices_a_broken_file(&mut job, &mut known, others)?
        {
            return Err(LanguageError::Unnoticed);
        }
        output.tests.groups = vec![TestGroup { ways: vec![vec![self.commands.name().into()]] }];
        let suite = Arc::new(self);
        let runner = CommandRunner { suite: Arc::clone(&suite), number: 0, job: Some(job), known };
        Ok(Build { output, suite, first_runner: Some(Box::new(runner)) })
    }

    fn open(&self, job: usize) -> Result<CommandJob, LanguageError> {
        let is_edited = |path: &Utf8Path| {
            RelPath::new(path.as_str()).is_ok_and(|path| self.mutated_files.contains(&path))
        };
        CommandJob::open(&self.context, job, Arc::clone(&self.commands), &self.budgets, is_edited)
    }

    fn baseline(&self, job: &mut CommandJob) -> Result<CommandRun, LanguageError> {
        job.allowance.conditions = Conditions { log: Log::Full, ..Conditions::default() };
        let first = job.run_unmutated()?;
        if first.status == Status::Passed {
            return Ok(first);
        }
        // Try again without the preloaded library. If the suite is flaky, the probe says so.
        job.allowance.conditions = Conditions::default();
        for _ in (0..RETRIES).filter(|_| matches!(first.end, End::Exited(_) | End::Crashed(_))) {
            let again = job.run_unmutated()?;
            if again.status == Status::Passed {
                return Ok(again);
            }
        }
        Err(baseline_errors::of_tests(&first, self.commands.reader()))
    }

    fn notices_a_broken_file(
        &self,
        job: &mut CommandJob,
        known: &mut Behaviours,
        others: &[RelPath],
    ) -> Result<bool, LanguageError> {
        let others = others.iter().filter(|file| !self.mutated_files.contains(*file));
        for file in self.mutated_files.iter().chain(others) {
            if self.behaviour(file, job, known)?.syntax_error != SyntaxError::Unnoticed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn behaviour(
        &self,
        file: &RelPath,
        job: &mut CommandJob,
        known: &mut Behaviours,
    ) -> Result<FileBehaviour, LanguageError> {
        if let Some(&behaviour) = known.get(file) {
            return Ok(behaviour);
        }
        let behaviour = FileBehaviour::learn(file, job, &self.context.mirror)?;
        if behaviour.syntax_error == SyntaxError::Unnoticed && self.mutated_files.contains(file) {
            tracing::warn!(
                "the tests pass with {file} broken, so they do not load it, or load another copy"
            );
        }
        known.insert(file.clone(), behaviour);
        Ok(behaviour)
    }

    /// `None` if the tests do not load the mutant's file.
    fn try_mutant(
        &self,
        ordinal: Ordinal,
        job: &mut CommandJob,
        known: &mut Behaviours,
    ) -> Result<Option<CommandRun>, LanguageError> {
        let lacking = || LanguageError::PlanDoesNotBuild(format!("it lacks mutant {}", ordinal.0));
        let (mutant, mirror) =
            (self.mutants.get(&ordinal).ok_or_else(lacking)?, &self.context.mirror);
        let behaviour = self.behaviour(&mutant.file, job, known)?;
        if behaviour.syntax_error == SyntaxError::Unnoticed {
            return Ok(None);
        }
        let edit = Edit::of(mutant, mirror, self.commands.later_lines())?;
        let run = behaviour.try_edit(&edit, job, mirror)?;
        Ok(Some(run).filter(|run| run.status != Status::Passed || !self.is_only_built))
    }
}

impl Suite for CommandSuite {
    fn runner(self: Arc<Self>, number: usize) -> Result<Box<dyn Runner>, LanguageError> {
        Ok(Box::new(CommandRunner { suite: self, number, job: None, known: Behaviours::new() }))
    }
}

struct CommandRunner {
    suite: Arc<CommandSuite>,
    number: usize,
    /// Opened by the first run, since that takes a build.
    job: Option<CommandJob>,
    known: Behaviours,
}

impl Runner for CommandRunner {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let suite = &self.suite;
        if test != suite.commands.name() {
            return Err(LanguageError::UnknownTest(test.to_owned()));
        }
        let job = self.job.take().map_or_else(|| suite.open(self.number), Ok)?;
        let job = self.job.insert(job);
        job.allowance = allowance;
        let run = match switch {
            Switch::On(mutant) => suite.try_mutant(mutant, job, &mut self.known)?,
            Switch::Probe | Switch::WatchTables | Switch::Off => Some(job.run_unmutated()?),
        };
        let Some(run) = run else { return Ok(Outcome::of(Status::NotLoaded)) };
        let (output, has_fired) = (run.tail().to_owned(), matches!(switch, Switch::On(_)));
        let CommandRun { status, elapsed, mut accesses, passed, .. } = run;
        // Only the first process's variables are logged, and here that is the shell.
        accesses.variables.clear();
        let mut outcome = Outcome { elapsed, output, has_fired, accesses, ..Outcome::of(status) };
        outcome.at_start = job.of_the_build.take();
        if switch == Switch::Probe {
            // The digest is of the number of passes, so that a worker notices tests that skip.
            let digest = Some(Digest::of_content(&passed.to_le_bytes()));
            let reached = Some(suite.mutants.keys().copied().collect());
            outcome.trace = Trace { digest, reached, ..Trace::empty() };
        }
        Ok(outcome)
    }
}
