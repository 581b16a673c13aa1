//! The sandbox's own store, whose verdicts hold only while nothing that a test can see has changed.

use std::collections::BTreeMap;
use std::fs;

use mutare_coordinator::{Checkout, Located, PlanError};
use mutare_schema::Digest;
use mutare_store::Store;

use crate::error::CliError;

/// A shell sets these anew for every command, so no test gets the user's value.
const OF_THE_SHELL: [&str; 4] = ["OLDPWD", "PWD", "SHLVL", "_"];

/// It holds the last run only.
pub(crate) fn store(checkout: &Checkout, located: &Located) -> Result<Store, CliError> {
    let folder = checkout.sandbox.state_dir("store").map_err(PlanError::from)?;
    let (record, now) = (folder.with_extension("surroundings"), surroundings(checkout, located));
    let is_the_same = fs::read_to_string(&record).is_ok_and(|then| then == now);
    let store = Store::open(folder.as_str())?;
    store.keep_only(is_the_same.then_some(checkout.identities.run).as_slice())?;
    fs::write(&record, now).map_err(CliError::io("write", &record))?;
    Ok(store)
}

/// A digest of what is no part of a run's identity, because it differs between like machines.
fn surroundings(checkout: &Checkout, located: &Located) -> String {
    let withheld = checkout.workshop.supervisor.withheld();
    let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
    variables.retain(|name, _| {
        !OF_THE_SHELL.into_iter().chain(withheld.iter().map(String::as_str)).any(|it| name == it)
    });
    let in_place =
        located.whereabouts().in_place.iter().map(|path| mutare_sandbox::fingerprint(path).ok());
    // A variable may name a test's fixture.
    let named = variables.values().filter_map(|value| fs::metadata(value).ok());
    let named = named.filter(fs::Metadata::is_file).map(|it| (it.len(), it.modified().ok()));
    let all = (&variables, Vec::from_iter(in_place), Vec::from_iter(named));
    Digest::of_content(format!("{all:?}").as_bytes()).to_string()
}
