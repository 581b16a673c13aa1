//! `mutare audit`: a report measured again from its source, with nothing taken from a store.

use camino::Utf8PathBuf;
use mutare_checkout::Host;
use mutare_coordinator::Planned;
use mutare_language::Engine;
use mutare_language::Workers;
use mutare_reducer::{Audit, count};
use mutare_schema::{Exit, Ordinal, Plan, Report, Sighting};
use mutare_worker::{check_out_matching, measure};

use crate::config::{Consent, root_of};
use crate::console::Console;
use crate::error::CliError;
use crate::options::{Machine, path};
use crate::out_folder::read_report;
use crate::{LANGUAGES, output, signals};

/// Each edit costs a build.
const SAMPLE_BY_EDIT: u32 = 50;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sampled").args(["sample", "by_edit"]).multiple(true))]
pub(crate) struct Arguments {
    /// A report.cbor, or the folder that holds it
    #[arg(value_parser = path)]
    report: Utf8PathBuf,
    /// The source that the report is about
    #[arg(default_value = ".", value_parser = path)]
    dir: Utf8PathBuf,
    #[command(flatten)]
    machine: Machine,
    /// Run the tests of only this many mutants, drawn at random
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Draw the sample that an earlier audit drew
    #[arg(long, requires = "sampled")]
    seed: Option<u64>,
    /// Use no switch: make each mutant as a plain edit, build it and run every test [default sample: 50]
    #[arg(long)]
    by_edit: bool,
    #[command(flatten)]
    consent: Consent,
}

pub(super) fn audit(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    let report = read_report(&arguments.report)?;
    if !report.complete {
        tracing::error!(
            "the report is incomplete: {} mutants and {} coverage points are unmeasured",
            report.totals.unmeasured,
            report.points.iter().filter(|seen| **seen == Sighting::Unmeasured).count()
        );
        return Ok(Exit::Incomplete);
    }
    arguments.machine.measure(|machine| audit_on(machine, &report, arguments, console))
}

fn audit_on(
    machine: &Machine,
    report: &Report,
    arguments: &Arguments,
    console: &Console,
) -> Result<Exit, CliError> {
    let manifest = &report.manifest;
    let supervisor = signals::supervisor()?;
    arguments.consent.check(manifest, || root_of(manifest, &arguments.dir, &supervisor))?;
    let engine = if arguments.by_edit { Engine::PlainEdit } else { Engine::Fastest };
    let host = Host { engine, ..machine.host(Workers::One)? };
    let checkout = check_out_matching(LANGUAGES, manifest, &arguments.dir, &host, &supervisor)?;
    let sample = arguments.sample.or(arguments.by_edit.then_some(SAMPLE_BY_EDIT));
    let Planned { plan, pool, .. } =
        mutare_coordinator::plan(&checkout, None, machine.jobs(), console)?;
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u32(..).into());
    if let Some(size) = sample {
        // Said now, so that an audit that is cut short can be repeated.
        tracing::info!("sampling with --sample {size} --seed {seed}");
    }
    let chosen = choose(&plan, sample, seed);
    let verdicts = measure(manifest, &plan, pool.as_ref(), &chosen, console)?;
    console.clear();

    let edited = chosen.iter().filter(|&&mutant| !plan.is_settled(mutant)).count();
    let (run, all) = (report.identities.run.short(), report.verdicts.len());
    let extent = match sample {
        Some(size) if arguments.by_edit => format!(
            "{} of run {run} (--by-edit --sample {size} --seed {seed})",
            count(edited, "plain edit")
        ),
        Some(size) => format!(
            "{} of the {all} verdicts of run {run} (--sample {size} --seed {seed})",
            chosen.len()
        ),
        None => format!("all {all} verdicts of run {run}"),
    };
    let found = chosen.into_iter().zip(verdicts);
    let audit = Audit::new(report, found, &plan.points, arguments.by_edit);
    output::print(|stdout| write!(stdout, "{}", audit.describe(&extent)))?;
    Ok(audit.exit())
}

/// What the build and the probe settle costs nothing more, so a sample is only of the rest.
fn choose(plan: &Plan, sample: Option<u32>, seed: u64) -> Vec<Ordinal> {
    let (mut chosen, mut tested): (Vec<_>, Vec<_>) =
        (0..plan.routes.len() as u32).map(Ordinal).partition(|&mutant| plan.is_settled(mutant));
    if let Some(size) = sample {
        fastrand::Rng::with_seed(seed).shuffle(&mut tested);
        tested.truncate(size as usize);
    }
    chosen.extend(tested);
    chosen.sort();
    chosen
}
