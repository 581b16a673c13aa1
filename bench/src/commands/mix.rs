//! Mix projects: a cold run beside `mix test`, and its verdicts beside plain edits and new VMs.

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Check;
use crate::mutare::{Mutare, phase};
use crate::process;
use crate::report::Verdict;
use crate::subject::{Checkout, Subject};
use crate::table::{Table, median, seconds};

const APPLICATION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/lending");
const TIMINGS_OF_MIX_TEST: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// [default: the Phoenix application in subjects/lending]
    #[arg(value_name = "FOLDER")]
    subjects: Vec<Utf8PathBuf>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
    /// How many mutants each audit measures again
    #[arg(long, default_value = "50")]
    sample: NonZero<u32>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// What an audit found, and how long its mutants took.
struct Audit {
    agrees: bool,
    testing: Duration,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table = Table::start([
        "Subject",
        "Mutants tested",
        "Unmeasured",
        "Compiles",
        "VMs",
        "Seconds",
        "To mix test",
        "Rate to --isolate",
        "Plain edits",
        "New VMs",
    ]);
    let default = options.subjects.is_empty().then_some(Utf8Path::new(APPLICATION));
    let mut check = Check::Passed;
    for folder in options.subjects.iter().map(Utf8PathBuf::as_path).chain(default) {
        let subject = Subject::of_folder(folder.file_name().unwrap_or("."), folder)?;
        let checkout = subject.checkout()?;
        let mix_test = time_mix_test(&checkout)?;
        let run = mutare.run_in(&checkout, options.jobs, &[])?;
        let having = |verdicts: &[Verdict]| {
            run.report.mutants.iter().filter(|it| verdicts.contains(&it.verdict)).count()
        };
        let (tested, unmeasured) =
            (having(&[Verdict::Killed, Verdict::Survived]), having(&[Verdict::Unmeasured]));
        let (by_edit, isolated) = (
            audit(mutare, &checkout, options, "--by-edit")?,
            audit(mutare, &checkout, options, "--isolate")?,
        );
        if !by_edit.agrees || !isolated.agrees {
            check = Check::Failed;
        }
        let rate =
            tested as f64 / run.phase("Testing").context("the run tested nothing")?.as_secs_f64();
        let sampled = tested.min(options.sample.get() as usize);
        let rate_isolated = sampled as f64 / isolated.testing.as_secs_f64();
        let shown = |audit: &Audit| if audit.agrees { "agree" } else { "differ" };
        table.row([
            &subject,
            &tested,
            &unmeasured,
            &run.count("compiling the project"),
            &run.count("starting a VM"),
            &seconds(run.elapsed),
            &format!("{:.1}×", run.elapsed.div_duration_f64(mix_test)),
            &format!("{:.1}×", rate / rate_isolated),
            &shown(&by_edit),
            &shown(&isolated),
        ]);
    }
    Ok(check)
}

/// With the dependencies built, and the project not. It is left so.
fn time_mix_test(checkout: &Checkout) -> Result<Duration> {
    let mix = |task| {
        let mut command = process::command("mix", checkout.root());
        process::time(command.arg(task).env("MIX_ENV", "test"))
    };
    ["deps.get", "test", "clean"].into_iter().try_for_each(|task| mix(task).map(drop))?;
    let timing = |_| mix("test").and_then(|time| mix("clean").map(|_| time));
    Ok(median((0..TIMINGS_OF_MIX_TEST).map(timing).collect::<Result<_>>()?))
}

fn audit(mutare: &Mutare, checkout: &Checkout, options: &Options, how: &str) -> Result<Audit> {
    let mut command = mutare.cold("audit", checkout, options.jobs);
    command.arg(checkout.scratch("run")?.join("out")).args([how, "--verbose"]);
    command.args(["--sample", &options.sample.to_string(), "--seed", &options.seed.to_string()]);
    let captured = process::process_group()?.capture(&mut command)?;
    let [said, log] = [&captured.stdout, &captured.stderr].map(|it| String::from_utf8_lossy(it));
    eprint!("{said}");
    Ok(Audit {
        agrees: captured.end.is_success(),
        testing: phase(&log, "Testing").unwrap_or_default(),
    })
}
