//! A sandbox with a project's mirror in it, and the rules that its tests run under.

use mutare_language::{BuildContext, ChosenBy, Engine, Isolation, Language, Shortcuts, Workers};
use mutare_sandbox::{
    Confinement, Sandbox, SandboxError, SandboxLocation, Snapshot, Supervisor, TestSupervisor,
};
use mutare_schema::{BuildOptions, Digest, Policy, Toolchain};

use crate::{CheckoutError, permissions};

/// The key of the confinement level in a toolchain.
pub const CONFINEMENT: &str = "confinement";
const BEHIND_LINKS: &str = "files behind links";

/// Where and how a machine runs a project's tests.
pub struct Host {
    pub sandbox_location: SandboxLocation,
    pub confinement: Confinement,
    pub isolation: Isolation,
    pub engine: Engine,
    pub shortcuts: Shortcuts,
    pub jobs: usize,
    pub workers: Workers,
    pub build_use: BuildUse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuildUse {
    Here,
    /// The build runs on other machines too, so it lies at a path that all of them can have.
    Bundled,
}

pub(crate) fn open(
    language: &Language,
    options: &BuildOptions,
    snapshot: &Snapshot,
    host: &Host,
    policy: &Policy,
    supervisor: &Supervisor,
) -> Result<(Sandbox, BuildContext), CheckoutError> {
    let location = &host.sandbox_location;
    let sandbox = match host.build_use {
        BuildUse::Bundled if language.bundles.is_some() => Sandbox::open_fixed(
            &bundle_name(language, options, snapshot),
            location,
            snapshot,
            supervisor,
        ),
        _ => Sandbox::open(location, snapshot),
    }?;
    supervisor.pass_on(&policy.pass_env);
    let withheld = Vec::from_iter(supervisor.withheld()).join(", ");
    if !withheld.is_empty() {
        tracing::info!("builds and tests do not get {withheld}, unless `pass_env` names them");
    }
    let (writable, folder) =
        (permissions::writable(policy, snapshot.root())?, sandbox.state_dir("preload")?);
    let test_supervisor =
        TestSupervisor::new(supervisor, host.confinement, writable, folder.clone())
            .map_err(|source| SandboxError::Io { path: folder, source })?;
    let context = BuildContext {
        mirror: sandbox.mirror(snapshot)?,
        state: sandbox.checked_state_dir(language.name)?,
        test_supervisor,
        supervisor: supervisor.clone(),
        isolation: host.isolation,
        engine: host.engine,
        shortcuts: host.shortcuts.clone(),
        jobs: host.jobs,
        workers: host.workers,
    };
    context.mirror.recall_opened(&context.state);
    Ok((sandbox, context))
}

/// The same for most commits of a project, so that a program that has not changed is the same blob.
fn bundle_name(language: &Language, options: &BuildOptions, snapshot: &Snapshot) -> String {
    let is_the_marker =
        |path: &str| matches!(language.chosen_by, ChosenBy::File(name) if name == path);
    let marker = snapshot.files().iter().find(|it| is_the_marker(it.path.as_str()));
    Digest::of_content(format!("{marker:?} {options:?}").as_bytes()).short()
}

/// The part of a toolchain that no language has a say in.
pub(crate) fn toolchain(snapshot: &Snapshot, host: &Host) -> Result<Toolchain, CheckoutError> {
    let behind_links =
        snapshot.digest_behind_links()?.map(|it| (BEHIND_LINKS.to_owned(), it.short()));
    Ok([(CONFINEMENT.to_owned(), host.confinement.to_string())]
        .into_iter()
        .chain(behind_links)
        .collect())
}

pub(crate) fn is_in_the_toolchain(key: &str) -> bool {
    [CONFINEMENT, BEHIND_LINKS].contains(&key)
}
