//! The speed-up of large fleets, by a simulation that two real workers give the times for.

use std::num::NonZero;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Ordinal, Plan, Route, Verdict};
use serde::{Deserialize, Serialize};

use super::{Check, ONE_JOB, TWO_JOBS};
use crate::fleet::{Fleet, Times};
use crate::mutare::Mutare;
use crate::planned::{PlannedRun, Until, watch};
use crate::process;
use crate::subject::{Checkout, Subject};
use crate::table::{Table, median, seconds};

const RUNNERS: [usize; 3] = [16, 64, 256];
/// About what a bucket takes for a request from inside its region. It is assumed, not measured.
const REQUEST: Duration = Duration::from_millis(30);
const SEEDS: u64 = 5;

#[derive(clap::Args)]
pub(crate) struct Options {
    subject: String,
    /// Measure one attempt in so many. Each of the others takes as long as the measured one before it
    #[arg(long, default_value = "1", value_name = "N")]
    sample: NonZero<usize>,
    /// A file for the measured times. If it exists, they are taken from it
    #[arg(long, value_name = "FILE")]
    keep: Option<Utf8PathBuf>,
    /// More options of `mutare plan`
    #[arg(last = true)]
    plan_options: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Measured {
    plan: Plan,
    /// With a time for the sampled attempts only.
    attempts: Vec<Option<Duration>>,
    unpacking: Duration,
    building: Duration,
    first_edit: Duration,
    two_workers: Duration,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let measured = match options.keep.as_ref().filter(|it| it.exists()) {
        Some(file) => serde_json::from_slice(&fs::read(file)?)?,
        None => measure(mutare, options)?,
    };
    if let Some(file) = &options.keep {
        fs::write(file, serde_json::to_vec(&measured)?)?;
    }
    let Measured { plan, attempts, unpacking, building, first_edit, two_workers } = measured;
    let times = |plan, request| Times {
        attempts: filled(plan, &attempts),
        unpacking,
        building,
        first_edit,
        request,
    };
    let (pair, sample) = (
        Fleet { runners: 2, jobs: 1, has_a_bundle: true, lost: 0 },
        sampled(&plan, options.sample, false),
    );
    let table = Table::start(["Two workers", "Seconds"]);
    table.row([&"Real", &seconds(two_workers)]);
    table.row([&"Simulated", &seconds(simulated(pair, &sample, &times(&sample, Duration::ZERO)))]);
    print_fleets(&plan, &times(&plan, REQUEST));
    Ok(Check::Passed)
}

fn measure(mutare: &Mutare, options: &Options) -> Result<Measured> {
    let subject = Subject::obtain(&options.subject)?;
    let collector = subject.checkout()?;
    let (store, apart) = (collector.scratch("store")?, collector.scratch("apart")?);
    eprintln!("{subject}: mutare plan --bundle, and the start of each kind of worker");
    let mut plan = mutare.cold("plan", &collector, TWO_JOBS);
    process::time(plan.args(["--bundle", "--store", store.as_str()]).args(&options.plan_options))?;
    let whole = PlannedRun::read(store.as_str())?;
    whole.put_in(&apart)?;
    let building = watch(
        mutare.cold("work", &subject.checkout()?, TWO_JOBS).args(["--store", apart.as_str()]),
        Until::Testing,
    )?;

    // Switches and edits are measured apart, so that no build runs beside the workers that are timed.
    let sample = |of_edits| PlannedRun {
        manifest: whole.manifest.clone(),
        plan: sampled(&whole.plan, options.sample, of_edits),
    };
    let (switches, edits) = (sample(false), sample(true));
    fs::remove_dir_all(store.join("plans"))?;
    switches.put_in(&store)?;
    eprintln!("{subject}: two workers of one job each");
    let checkouts = [subject.checkout()?, subject.checkout()?];
    let [one, other] = thread::scope(|scope| {
        let work =
            |checkout| watch(&mut as_on_its_own_machine(mutare, checkout, &store)?, Until::End);
        checkouts
            .each_ref()
            .map(|it| scope.spawn(move || work(it)))
            .map(|it| it.join().expect("no worker's thread panics"))
    });
    let (one, other) = (one?, other?);
    let mut measured = whole.times(&[&store])?;
    let mut first_edit = Duration::ZERO;
    if edits.manifest.map.ordinals().any(|it| edits.plan.needs_a_build(it)) {
        eprintln!("{subject}: the plain edits");
        let store = collector.scratch("edits")?;
        edits.put_in(&store)?;
        watch(
            mutare.cold("work", &subject.checkout()?, ONE_JOB).args(["--store", store.as_str()]),
            Until::End,
        )?;
        let mut times = whole.times(&[&store])?;
        let usual = median(times.iter().flatten().copied().collect());
        // The slowest has built all that the others found built.
        first_edit = times
            .iter_mut()
            .flatten()
            .max()
            .map(|it| std::mem::replace(it, usual) - usual)
            .unwrap_or_default();
        measured.iter_mut().zip(times).for_each(|(time, of_an_edit)| *time = time.or(of_an_edit));
    }

    let (unpacking, two_workers) =
        (one.start_up.max(other.start_up), one.elapsed.max(other.elapsed));
    Ok(Measured {
        plan: whole.plan,
        attempts: measured,
        unpacking,
        building: building.start_up,
        first_edit,
        two_workers,
    })
}

fn print_fleets(plan: &Plan, times: &Times) {
    let ordinals = || (0..plan.routes.len() as u32).map(Ordinal);
    let table = Table::start([
        "Mutants",
        "Tested",
        "Edits",
        "Shards",
        "Unpacking",
        "Building",
        "First edit",
        "Longest attempt",
        "One runner",
    ]);
    let alone = simulated(Fleet { runners: 1, jobs: 2, has_a_bundle: true, lost: 0 }, plan, times);
    table.row([
        &plan.routes.len(),
        &ordinals().filter(|&it| !plan.is_settled(it)).count(),
        &ordinals().filter(|&it| plan.needs_a_build(it)).count(),
        &plan.shards.len(),
        &seconds(times.unpacking),
        &seconds(times.building),
        &seconds(times.first_edit),
        &seconds(times.attempts.iter().copied().max().unwrap_or_default()),
        &seconds(alone),
    ]);
    let table = Table::start(["Runners", "Bundle", "Lost", "Seconds", "Speed-up", "Efficiency"]);
    for runners in RUNNERS {
        for (has_a_bundle, lost) in
            [(false, 0), (true, 0), (false, runners.div_ceil(10)), (true, runners.div_ceil(10))]
        {
            let time = simulated(Fleet { runners, jobs: 2, has_a_bundle, lost }, plan, times);
            let speed_up = alone.div_duration_f64(time);
            let efficiency = format!("{:.0}%", 100.0 * speed_up / runners as f64);
            table.row([
                &runners,
                &if has_a_bundle { "yes" } else { "no" },
                &lost,
                &seconds(time),
                &format!("{speed_up:.1}"),
                &efficiency,
            ]);
        }
    }
}

fn simulated(fleet: Fleet, plan: &Plan, times: &Times) -> Duration {
    median((0..SEEDS).map(|seed| fleet.work(plan, times, seed)).collect())
}

/// All attempts but the sample count as settled, which costs nothing.
fn sampled(plan: &Plan, one_in: NonZero<usize>, of_edits: bool) -> Plan {
    let all = (0..plan.routes.len() as u32).map(Ordinal);
    let of_the_kind = all.filter(|&it| !plan.is_settled(it) && plan.needs_a_build(it) == of_edits);
    let mut routes = vec![Route::Settled(Verdict::Unviable); plan.routes.len()];
    of_the_kind.step_by(one_in.get()).for_each(|it| routes[it.index()] = plan.routes[it.index()]);
    let mut sampled = Plan { routes, ..plan.clone() };
    let is_tested = |mutant: Ordinal| !matches!(sampled.routes[mutant.index()], Route::Settled(_));
    sampled.leads.retain(|it| is_tested(it.mutant));
    sampled.alike.retain(|it| is_tested(it.0));
    sampled
}

fn filled(plan: &Plan, measured: &[Option<Duration>]) -> Vec<Duration> {
    let mut last = [Duration::ZERO; 2];
    let time = |(mutant, measured): (Ordinal, &Option<Duration>)| {
        let last = &mut last[usize::from(plan.needs_a_build(mutant))];
        *last = measured.unwrap_or(*last);
        if plan.is_settled(mutant) { Duration::ZERO } else { *last }
    };
    (0..).map(Ordinal).zip(measured).map(time).collect()
}

/// With a `/tmp` of its own, since workers that share one take turns at a bundle.
fn as_on_its_own_machine(
    mutare: &Mutare,
    checkout: &Checkout,
    store: &Utf8Path,
) -> Result<Command> {
    let inside = |path: &Utf8Path| {
        path.strip_prefix("/tmp").map_or(path.to_owned(), |it| Utf8Path::new("/tmp/outer").join(it))
    };
    let own = checkout.scratch("tmp")?;
    fs::create_dir(own.join("outer")).context("cannot make the worker's folder")?;
    let mut command = process::command("unshare", checkout.root());
    let script = r#"mount --rbind /tmp "$0/outer" && mount --rbind "$0" /tmp && cd "$1" && shift && exec "$@""#;
    command.args(["--map-root-user", "--mount", "sh", "-c", script]).args([
        own,
        inside(checkout.root()),
        inside(mutare.path()),
    ]);
    command.args(["work", "--bundle", "--jobs=1", "--store"]).arg(inside(store));
    Ok(command)
}
