//! The sandbox's own store, which holds its last few runs.

use std::fs;

use mutare_checkout::{Checkout, CheckoutError, DetectedProject};
use mutare_coordinator::{EarlierRun, LATEST_RUNS, Variables};
use mutare_language::{Shortcut, environment};
use mutare_sandbox::{empty_folder, is_empty};
use mutare_schema::Digest;
use mutare_store::{Seen, Store};

use crate::error::CliError;

pub(crate) struct SandboxStore {
    pub(crate) store: Store,
}

impl SandboxStore {
    /// Empties the store if any variable or installed dependency has changed, since a program can
    /// read those unseen.
    pub(crate) fn open(checkout: &Checkout, detected: &DetectedProject) -> Result<Self, CliError> {
        let folder = checkout.sandbox.state_dir("store").map_err(CheckoutError::from)?;
        let (record, now) =
            (folder.with_extension("surroundings"), surroundings(checkout, detected));
        let has_reuse = checkout.context.shortcuts.has(Shortcut::Reuse);
        if !has_reuse || fs::read_to_string(&record).ok().as_ref() != Some(&now) {
            if has_reuse && !is_empty(&folder) {
                tracing::info!(
                    "a variable or an installed dependency has changed, so this sandbox's runs are not reused"
                );
            }
            empty_folder(&folder).map_err(CliError::io("empty", &folder))?;
            fs::write(&record, now).map_err(CliError::io("write", &record))?;
        }
        Ok(Self { store: Store::open(folder.as_str())? })
    }

    /// Whether the store has this very run, and nothing that its verdicts rest on has changed.
    pub(crate) fn can_resume(&self, checkout: &Checkout) -> bool {
        let (store, run) = (&self.store, checkout.identities.run);
        let is_whole =
            store.notes(run).is_ok() && store.new_partials(run, &mut Seen::default()).is_ok();
        let earlier = EarlierRun::read(store, run, Variables::Unchanged).filter(|_| is_whole);
        let why_not = earlier.map(|it| it.why_not_to_resume(checkout));
        if let Some(Some(why)) = &why_not {
            tracing::info!(
                "the last run of these files does not go on, as {why}; one with a --store would"
            );
        }
        why_not == Some(None)
    }

    /// The latest first. All others are removed, but for the last one of the whole project, which a
    /// series of narrow ones must not push out.
    pub(crate) fn earlier_runs(&self) -> Result<Vec<EarlierRun>, CliError> {
        let mut kept = Vec::<EarlierRun>::new();
        for (run, _) in self.store.runs_by_age()? {
            let is_whole = |it: &EarlierRun| !it.manifest.policy.is_narrowed();
            let has_room = kept.len() < LATEST_RUNS;
            let is_wanted = has_room || !kept.iter().any(is_whole);
            let earlier =
                is_wanted.then(|| EarlierRun::read(&self.store, run, Variables::Unchanged));
            match earlier.flatten().filter(|it| has_room || is_whole(it)) {
                Some(earlier) => kept.push(earlier),
                None => self.store.remove_run(run)?,
            }
        }
        Ok(kept)
    }
}

/// A digest of what is no part of a run's identity, because it differs between like machines.
fn surroundings(checkout: &Checkout, detected: &DetectedProject) -> String {
    let withheld = checkout.context.supervisor.withheld();
    let mut variables = environment::of_the_machine();
    variables.retain(|name, _| !withheld.iter().any(|it| name == &**it));
    let in_place =
        detected.project_paths().in_place.iter().map(|path| mutare_sandbox::fingerprint(path).ok());
    // A variable may name a test's fixture.
    let named = variables.values().filter_map(|value| fs::metadata(value).ok());
    let named = named.filter(fs::Metadata::is_file).map(|it| (it.len(), it.modified().ok()));
    let all = (&variables, Vec::from_iter(in_place), Vec::from_iter(named));
    Digest::of_content(format!("{all:?}").as_bytes()).to_string()
}
