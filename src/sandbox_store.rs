//! The sandbox's own store, whose verdicts hold only while nothing that a test can see has changed.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8PathBuf;
use mutare_checkout::{Checkout, CheckoutError, DetectedProject};
use mutare_coordinator::OutsideInputs;
use mutare_schema::{Digest, RunId};
use mutare_store::Store;

use crate::error::CliError;

/// A shell sets these anew for every command, so no test gets the user's value.
const OF_THE_SHELL: [&str; 4] = ["OLDPWD", "PWD", "SHLVL", "_"];

/// The store holds the last run only.
pub(crate) struct SandboxStore {
    folder: Utf8PathBuf,
    surroundings: String,
}

impl SandboxStore {
    pub(crate) fn of(checkout: &Checkout, detected: &DetectedProject) -> Result<Self, CliError> {
        let folder = checkout.sandbox.state_dir("store").map_err(CheckoutError::from)?;
        Ok(Self { folder, surroundings: surroundings(checkout, detected) })
    }

    pub(crate) fn open(&self, run: RunId) -> Result<Store, CliError> {
        let record = fs::read(self.record()).unwrap_or_default();
        let then = serde_json::from_slice::<(String, OutsideInputs)>(&record).ok();
        let inputs = then.filter(|(then, _)| *then == self.surroundings).map(|(_, it)| it);
        if let Some(service) = inputs.as_ref().and_then(|it| it.service.as_ref()) {
            tracing::info!(
                "no verdict is reused, as a test calls {service}; name a --store to resume"
            );
        }
        let store = Store::open(self.folder.as_str())?;
        store.keep_only(inputs.filter(OutsideInputs::are_unchanged).map(|_| run).as_slice())?;
        Ok(store)
    }

    /// Must be called before the store gets the plan of this probe.
    pub(crate) fn note(&self, inputs: &OutsideInputs) -> Result<(), CliError> {
        let record = serde_json::to_vec(&(&self.surroundings, inputs)).expect("they are strings");
        fs::write(self.record(), record).map_err(CliError::io("write", &self.record()))
    }

    fn record(&self) -> Utf8PathBuf {
        self.folder.with_extension("surroundings")
    }
}

/// A digest of what is no part of a run's identity, because it differs between like machines.
fn surroundings(checkout: &Checkout, detected: &DetectedProject) -> String {
    let withheld = checkout.context.supervisor.withheld();
    let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
    variables.retain(|name, _| {
        !OF_THE_SHELL.into_iter().chain(withheld.iter().map(String::as_str)).any(|it| name == it)
    });
    let in_place =
        detected.project_paths().in_place.iter().map(|path| mutare_sandbox::fingerprint(path).ok());
    // A variable may name a test's fixture.
    let named = variables.values().filter_map(|value| fs::metadata(value).ok());
    let named = named.filter(fs::Metadata::is_file).map(|it| (it.len(), it.modified().ok()));
    let all = (&variables, Vec::from_iter(in_place), Vec::from_iter(named));
    Digest::of_content(format!("{all:?}").as_bytes()).to_string()
}
