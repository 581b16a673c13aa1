//! From what was typed to a checkout and a plan, for the commands that measure.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_checkout::{Checkout, DetectedProject, Host};
use mutare_coordinator::{EarlierRun, PlanError, Planned};
use mutare_language::{BuildContext, Isolation, Shortcut};
use mutare_runner::Progress;
use mutare_sandbox::Snapshot;
use mutare_schema::{Exit, Policy};
use mutare_store::Store;

use crate::config::{Config, Purpose};
use crate::cost_notice::announce_costs;
use crate::error::CliError;
use crate::options::{Machine, Subject};
use crate::sandbox_store::SandboxStore;
use crate::{out_folder, retry, reuse};

pub(crate) struct Project {
    pub(crate) detected: DetectedProject,
    pub(crate) snapshot: Snapshot,
    pub(crate) policy: Policy,
}

impl Project {
    /// `own` are the folders that this command writes to.
    pub(crate) fn read(subject: &Subject, own: &[&Utf8Path]) -> Result<Self, CliError> {
        Self::read_for(Purpose::Verdicts, subject, own)
    }

    pub(crate) fn read_for(
        purpose: Purpose,
        subject: &Subject,
        own: &[&Utf8Path],
    ) -> Result<Self, CliError> {
        let (detected, config) = Config::locate(subject, purpose)?;
        let root = detected.root();
        if own.iter().any(|folder| folder.canonicalize_utf8().is_ok_and(|folder| folder == root)) {
            return Err(CliError::Usage(format!(
                "the output and the store need folders of their own, not the project's root {root}"
            )));
        }
        // Only what mutare writes is left out, since the folder may hold the project's files too.
        let names = || out_folder::written().chain(mutare_store::folders());
        let written = own.iter().flat_map(|folder| names().map(|name| folder.join(name)));
        // A log that is being written into the project is no part of it either, nor is the diff.
        let logs = ["/dev/stdout", "/dev/stderr"].map(Utf8PathBuf::from);
        let existing = written
            .chain(logs)
            .chain(subject.diff.file())
            .filter_map(|path| path.canonicalize_utf8().ok());
        let never: Vec<Utf8PathBuf> = existing.filter(|path| path.starts_with(root)).collect();
        let snapshot = detected.snapshot(&config.include, &never)?;
        let mut policy = config.policy(subject, root);
        policy.lines = subject.diff.lines(&snapshot)?;
        if !subject.mutant.is_empty() {
            let (program, _) = detected.survey(&snapshot, &policy)?;
            retry::narrow(&mut policy, retry::named(&subject.mutant, program.map())?, subject);
        }
        Ok(Self { detected, snapshot, policy })
    }

    pub(crate) fn check_out(&self, host: &Host) -> Result<Checkout, CliError> {
        let checkout = self.detected.check_out(&self.snapshot, host, self.policy.clone(), None)?;
        for skipped in &checkout.manifest.map.skipped {
            tracing::warn!("{} {}", skipped.file, skipped.reason);
        }
        Ok(checkout)
    }

    /// The runs that this one may take verdicts from: those in the sandbox, and then those in `named`.
    pub(crate) fn earlier_runs(
        checkout: &Checkout,
        kept: &SandboxStore,
        named: Option<&Store>,
    ) -> Result<Vec<EarlierRun>, CliError> {
        let mut earlier = kept.earlier_runs()?;
        let BuildContext { shortcuts, isolation, .. } = &checkout.context;
        // `--isolate` is asked for by those who doubt a warm VM's verdicts.
        if !shortcuts.has(Shortcut::Reuse) || *isolation == Isolation::EveryMutant {
            return Ok(Vec::new());
        }
        // Whoever turns a shortcut off wants to see the tests run without it.
        earlier.retain(|_| shortcuts.has_all());
        earlier.extend(named.into_iter().flat_map(|it| reuse::latest_runs(it, &checkout.manifest)));
        Ok(earlier)
    }

    pub(crate) fn plan(
        &self,
        checkout: &Checkout,
        earlier: &[EarlierRun],
        machine: &Machine,
        progress: &dyn Progress,
    ) -> Result<Planned, CliError> {
        let announce = |Planned { plan, record, .. }: &Planned| {
            record.iter().filter(|_| !earlier.is_empty()).for_each(|it| reuse::announce(&it.notes));
            announce_costs(plan, &checkout.manifest.map);
        };
        let recorded = checkout.context.shortcuts.has(Shortcut::Reuse).then_some(earlier);
        let planned = mutare_coordinator::plan(checkout, recorded, machine.jobs(), progress);
        planned.inspect(announce).map_err(|error| {
            if error.exit() != Exit::Baseline || matches!(error, PlanError::NoTests) {
                return error.into();
            }
            // A project that fails unmutated may lack a file that git ignores.
            let lock = checkout.manifest.artifact.lock.as_ref().map(|lock| &lock.path);
            let ignored = self.snapshot.ignored().iter().filter(|path| Some(*path) != lock);
            let advice = self.detected.advice_on_a_red_baseline();
            CliError::Baseline { error, ignored: ignored.cloned().collect(), advice }
        })
    }

    /// For a store inside the project.
    pub(crate) fn keep_out_of_git(&self, store: &Store) -> Result<(), CliError> {
        let is_inside = |it: &&Utf8Path| {
            std::path::absolute(it).is_ok_and(|it| it.starts_with(self.detected.root()))
        };
        folder_of(store).filter(is_inside).map_or(Ok(()), out_folder::create_ignored)
    }

    pub(crate) fn publish(
        &self,
        checkout: &Checkout,
        Planned { plan, record, .. }: &Planned,
        store: &Store,
    ) -> Result<(), CliError> {
        self.keep_out_of_git(store)?;
        if let Some(record) = record {
            if !record.notes.reused.is_empty() || !record.notes.again.is_empty() {
                store.put_notes(&record.notes)?;
            }
            store.offer_evidence(&record.evidence(plan));
        }
        Ok(store.put_run(&checkout.manifest, plan)?)
    }
}

pub(crate) fn folder_of(store: &Store) -> Option<&Utf8Path> {
    store.folder().and_then(Utf8Path::from_path)
}
