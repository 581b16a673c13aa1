//! `mutare work`.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_checkout::{CheckoutError, Located};
use mutare_runner::Progress;
use mutare_sandbox::{Snapshot, SnapshotError};
use mutare_schema::{BuildOptions, Exit, Manifest, Plan, RunId, Shard};
use mutare_store::Store;
use mutare_text::TextSettings;
use mutare_worker::{Assignment, check_out_matching};

use crate::config::Consent;
use crate::console::Console;
use crate::error::CliError;
use crate::job::Job;
use crate::options::{Machine, RunChoice, path};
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
    #[command(flatten)]
    consent: Consent,
}

pub(super) fn work(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    let (store, supervisor) = (Store::open(&arguments.store)?, signals::supervisor()?);
    // A text project needs no marker, so the lack of one is an error only once the run is known.
    let located = Located::find(LANGUAGES, &arguments.dir, &BuildOptions::new(), &supervisor);
    let located = match located {
        Err(error @ CheckoutError::NoFolder { .. }) => return Err(error.into()),
        located => located,
    };
    let deadline = Instant::now() + Duration::from_secs(arguments.wait.into());
    if arguments.wait > 0 {
        console.phase("Waiting for a plan", None);
    }
    let root = located.as_ref().map_or(arguments.dir.as_path(), Located::root);
    let mut search = Search { arguments, store: &store, root, runs: BTreeMap::new() };
    let (manifest, plans) = loop {
        match search.look()? {
            Some(found) => break found,
            None if Instant::now() >= deadline || supervisor.is_interrupted() => {
                return Err(search.why_none());
            }
            None => std::thread::sleep(POLL),
        }
    };

    let machine = &arguments.machine;
    arguments.consent.check(&manifest, &arguments.dir, &supervisor)?;
    let checkout =
        check_out_matching(LANGUAGES, &manifest, &arguments.dir, &machine.host()?, &supervisor)?;

    let (plan, assignment) = assign(plans, arguments.shard);
    let job = Job { checkout: &checkout, plan: &plan, store: &store, machine, progress: console };
    job.work_a_share(assignment, None)
}

/// Shard K/N is a plan's if one has N shards, since those are of equal cost.
fn assign(mut plans: Vec<Plan>, shard: Option<Shard>) -> (Plan, Assignment) {
    let fits = |plan: &Plan, shard: Shard| plan.shards.len() == shard.count() as usize;
    let assignment = match shard {
        None => Assignment::Claimed,
        Some(shard) if plans.iter().any(|plan| fits(plan, shard)) => {
            plans.retain(|plan| fits(plan, shard));
            Assignment::Planned(shard)
        }
        Some(shard) => Assignment::Matrix(shard),
    };
    (Plan::to_follow(plans).expect("a run is chosen only if it has a plan"), assignment)
}

/// For the one planned run whose files the checkout has.
struct Search<'a> {
    arguments: &'a Arguments,
    store: &'a Store,
    root: &'a Utf8Path,
    /// Each is fetched and compared with the checkout once, however long the wait.
    runs: BTreeMap<RunId, Result<Manifest, SnapshotError>>,
}

impl Search<'_> {
    fn look(&mut self) -> Result<Option<(Manifest, Vec<Plan>)>, CliError> {
        let store = self.store;
        let mut planned = Vec::new();
        for run in store.runs()?.into_iter().filter(|run| self.arguments.run.allows(*run)) {
            if !self.runs.contains_key(&run) {
                let manifest = store.manifest(run)?;
                let is_text = TextSettings::are_in(&manifest.artifact.options);
                let root = if is_text { &self.arguments.dir } else { self.root };
                let checked = Snapshot::expect(root, &manifest.artifact.files);
                self.runs.insert(run, checked.map(|_| manifest));
            }
            if let Ok(manifest) = &self.runs[&run] {
                let plans = store.plans(run)?;
                planned.extend((!plans.is_empty()).then(|| (manifest.clone(), plans)));
            }
        }
        if planned.len() > 1 {
            let runs: Vec<_> = planned.iter().map(|(_, plans)| plans[0].run.short()).collect();
            let runs = runs.join(", ");
            return Err(CliError::Usage(format!(
                "several runs in {store} match this checkout; pick one with --run: {runs}"
            )));
        }
        Ok(planned.pop())
    }

    fn why_none(self) -> CliError {
        let store = self.store;
        // Of many runs, the one that differs least is most likely the one that was meant.
        let nearest = self.runs.into_values().min_by_key(|checked| match checked {
            Ok(_) => 0,
            Err(SnapshotError::Mismatch(differences)) => differences.len(),
            Err(_) => usize::MAX,
        });
        match (nearest, &self.arguments.run.prefix) {
            (Some(Err(mismatch)), _) => CheckoutError::from(mismatch).into(),
            (_, Some(prefix)) => CliError::Usage(format!("{store} holds no plan for run {prefix}")),
            (_, None) => CliError::Usage(format!(
                "{store} holds no plan; make one with `mutare plan`, or give --wait"
            )),
        }
    }
}
