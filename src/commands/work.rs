//! `mutare work`.

use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use mutare_checkout::{BuildUse, CheckoutError, DetectedProject, Host, chosen_by};
use mutare_language::Workers;
use mutare_runner::Progress;
use mutare_sandbox::ChildError;
use mutare_schema::{BuildOptions, Exit, Manifest, Shard};
use mutare_store::Store;
use mutare_worker::{
    Assignment, BundleSource, RunSearch, TestSource, check_for_a_bundle, check_out_matching,
};

use crate::config::Consent;
use crate::console::Console;
use crate::error::CliError;
use crate::options::{Machine, RunChoice, TimeLimit, path};
use crate::source_check::checkout_around;
use crate::worker_run::WorkerRun;
use crate::{LANGUAGES, shard_choice, signals};

const POLL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A checkout of the project
    #[arg(default_value = ".", value_parser = path)]
    dir: Utf8PathBuf,
    #[command(flatten)]
    machine: Machine,
    /// The store that holds the plan
    #[arg(long, value_name = "URL")]
    store: String,
    /// Measure only this shard, and take on no other; `auto` asks the CI system
    #[arg(long, value_name = "K/N", value_parser = shard_choice::parse)]
    shard: Option<Shard>,
    #[command(flatten)]
    run: RunChoice,
    /// How long to wait for a plan that matches the checkout
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    wait: u32,
    /// Run the tests that `mutare plan --bundle` has published, in place of building them
    #[arg(long)]
    bundle: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    time_limit: TimeLimit,
}

pub(super) fn work(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    arguments.time_limit.start()?;
    let (store, supervisor) = (Store::open(&arguments.store)?, signals::supervisor()?);
    let dir = &arguments.dir;
    // To find the project's root is to ask its tool, which a worker with a bundle may lack.
    let languages = if arguments.bundle { &[] } else { LANGUAGES };
    // A text project needs no marker, so the lack of one is an error only once the run is known.
    let detected = match DetectedProject::find(languages, dir, &BuildOptions::new(), &supervisor) {
        Err(error @ CheckoutError::NoFolder { .. }) => return Err(error.into()),
        detected => detected.ok(),
    };
    let deadline = Instant::now() + Duration::from_secs(arguments.wait.into());
    if arguments.wait > 0 {
        console.phase("Waiting for a plan", None);
    }
    let root_for = |manifest: &Manifest| {
        let root = match &detected {
            _ if chosen_by(LANGUAGES, &manifest.artifact.options).is_some() => None,
            Some(detected) => Some(detected.root().to_owned()),
            None => checkout_around(dir, manifest),
        };
        root.unwrap_or_else(|| dir.clone())
    };
    let (mut search, mut found) = (RunSearch::default(), Vec::new());
    while found.is_empty() {
        found = search.look(&store, |run| arguments.run.allows(*run), root_for)?;
        match found.len() {
            0 if supervisor.is_interrupted() => return Err(ChildError::Interrupted.into()),
            0 if Instant::now() >= deadline => {
                return Err(why_none(search, &store, &arguments.run));
            }
            0 => std::thread::sleep(POLL),
            1 => {}
            _ => {
                let runs = Vec::from_iter(found.iter().map(|(_, it)| it[0].run.short())).join(", ");
                return Err(CliError::Usage(format!(
                    "several runs in {store} match this checkout; pick one with --run: {runs}"
                )));
            }
        }
    }
    let (manifest, plans) = found.remove(0);

    arguments.consent.check(&manifest, || Ok(root_for(&manifest)))?;

    let (plan, assignment) =
        Assignment::choose(plans, arguments.shard).expect("a run is found only if it has a plan");
    let workers = arguments.shard.map_or(Workers::Unnumbered, Workers::Shard);
    let language = LANGUAGES.iter().find(|it| it.name == manifest.artifact.language);
    let bundled =
        language.filter(|_| arguments.bundle).and_then(|it| Some((it, it.bundles.as_ref()?)));
    arguments.machine.measure(|machine| {
        let job = WorkerRun {
            manifest: &manifest,
            plan: &plan,
            store: &store,
            machine,
            progress: console,
        };
        let check_out = || {
            Ok(check_out_matching(LANGUAGES, &manifest, dir, &machine.host(workers)?, &supervisor)?)
        };
        let Some((language, bundles)) = bundled else {
            return job.conclude(job.work(assignment, TestSource::Checkout(&check_out()?, None)));
        };
        let host =
            &Host { build_use: BuildUse::Bundled, ..machine.keeping_nothing().host(workers)? };
        let snapshot = &check_for_a_bundle(&manifest, &root_for(&manifest), host)?;
        let source = BundleSource { language, bundles, snapshot, host, supervisor: &supervisor };
        job.conclude(job.work_with_a_bundle(assignment, source, check_out))
    })
}

fn why_none(search: RunSearch, store: &Store, wanted: &RunChoice) -> CliError {
    match (search.nearest_mismatch(), &wanted.prefix) {
        (Some(mismatch), _) => CheckoutError::from(mismatch).into(),
        (_, Some(prefix)) => CliError::Usage(format!("{store} holds no plan for run {prefix}")),
        (_, None) => CliError::Usage(format!(
            "{store} holds no plan; make one with `mutare plan`, or give --wait"
        )),
    }
}
