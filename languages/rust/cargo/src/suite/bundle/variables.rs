//! A test's variables: those that Cargo added travel in a bundle, and the others are the worker's.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;

use camino::Utf8Path;
use mutare_language::{BuildContext, environment};
use mutare_rust_harness::Call;
use mutare_sandbox::Supervisor;

pub(super) const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// How the names start that only tell which toolchain or wrapper is in use.
const OF_THE_TOOLS: [&str; 5] =
    ["MUTARE_", "RUSTC", "RUSTUP_", "RUST_RECURSION_", "CARGO_MAKEFLAGS"];

/// The names under `[env]` in Cargo's configuration.
pub(super) struct Configured {
    pub(super) by_the_project: BTreeSet<String>,
    pub(super) by_the_machine: BTreeSet<String>,
}

/// `libraries` is the folder that stands in for the toolchain's.
pub(super) fn added_by_cargo(
    call: &Call,
    configured: &Configured,
    context: &BuildContext,
    libraries: &Utf8Path,
) -> BTreeMap<String, String> {
    let is_portable =
        |it: &&str| !it.starts_with('/') || context.mirror.is_in_the_sandbox((*it).into());
    let added = |(name, value): (&OsString, &OsString)| {
        let (name, value) = (name.to_str()?, value.to_str()?);
        let is_inherited = env::var(name).is_ok_and(|it| it == value);
        let value = match name {
            "CARGO" => "cargo".to_owned(),
            LIBRARY_PATH => {
                let folders = value.split(':').filter(|it| it.starts_with('/')).filter(is_portable);
                Vec::from_iter(folders.chain([libraries.as_str()])).join(":")
            }
            // Cargo sets these whatever it has inherited.
            _ if name.starts_with("CARGO_PKG_") => value.to_owned(),
            _ if configured.by_the_machine.contains(name) => return None,
            _ if configured.by_the_project.contains(name) && !is_inherited => value.to_owned(),
            _ if is_inherited || name == "RUSTDOC" => return None,
            _ if OF_THE_TOOLS.iter().any(|it| name.starts_with(it)) => return None,
            _ => value
                .split(':')
                .all(|it| is_portable(&it) || it.starts_with("//"))
                .then(|| value.to_owned())?,
        };
        Some((name.to_owned(), value))
    };
    call.variables.iter().filter_map(added).collect()
}

pub(super) fn inherited(supervisor: &Supervisor) -> BTreeMap<OsString, OsString> {
    let mut variables = environment::of_a_test();
    supervisor.withheld().into_iter().for_each(|name| _ = variables.remove(&OsString::from(name)));
    variables
}

pub(super) fn joined(
    mut added: BTreeMap<String, String>,
    inherited: &BTreeMap<OsString, OsString>,
) -> BTreeMap<OsString, OsString> {
    if let (Some(first), Ok(own)) = (added.get_mut(LIBRARY_PATH), env::var(LIBRARY_PATH)) {
        *first += &format!(":{own}");
    }
    let added = added.into_iter().map(|(name, value)| (name.into(), value.into()));
    inherited.clone().into_iter().chain(added).collect()
}
