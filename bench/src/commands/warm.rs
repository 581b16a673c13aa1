//! Runs in a kept sandbox, beside cold ones and an incremental `cargo test`.

use std::{fs, slice};

use anyhow::{Context, Result};

use super::{Check, Workload};
use crate::mutare::{Mutare, Run};
use crate::process;
use crate::report::{Mutant, Report, Verdict};
use crate::subject::{Checkout, Subject};
use crate::table::{Table, median, seconds};

const CHANGED_LINES: usize = 10;
/// A time is the median over this many edits. One more edit comes first, to warm every build.
const EDITS: usize = 3;
/// How many functions of the whole project are edited in turn.
const FUNCTIONS: usize = 15;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    workload: Workload,
    /// The file to edit, by its path in the subject [default: the one with the most mutants]
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table = Table::start([
        "Subject",
        "Command",
        "Seconds",
        "Of that, testing",
        "Mutants",
        "Measured",
        "To cold",
    ]);
    for subject in &options.workload.subjects {
        let (subject, jobs) = (Subject::obtain(subject)?, options.workload.jobs);
        let (mut cold, mut unrecorded) = (Vec::new(), Vec::new());
        for _ in 0..EDITS {
            cold.push(mutare.run(&subject, jobs, &[])?);
            unrecorded.push(mutare.run(&subject, jobs, &["--without", "reuse"])?);
        }
        let time = |runs: &[Run]| median(runs.iter().map(|run| run.elapsed).collect());
        let row = |name: &str, runs: &[Run]| {
            let testing = median(runs.iter().filter_map(|run| run.phase("Testing")).collect());
            let (mutants, measured) = (runs[0].report.attempted().count(), runs[0].measured());
            let share = format!("{:.0}%", 100.0 * time(runs).div_duration_f64(time(&cold)));
            table.row([
                &subject,
                &name,
                &seconds(time(runs)),
                &seconds(testing),
                &mutants,
                &measured,
                &share,
            ]);
        };
        row("cold", &cold);
        row("cold, --without reuse", &unrecorded);

        let checkout = subject.checkout()?;
        let cargo_test = || process::time(&mut process::cargo(checkout.root(), &["test"]));
        let measure = |sandbox, args: &[&str]| mutare.rerun(&checkout, sandbox, jobs, args);
        cargo_test()?;
        commit(&checkout)?;
        let whole = measure("whole", &[])?.report;
        let after_a_readme_edit = |serial: usize| {
            fs::write(checkout.root().join("README.md"), serial.to_string())?;
            measure("whole", &[])
        };
        row(
            "after a README edit",
            &(0..EDITS).map(after_a_readme_edit).collect::<Result<Vec<_>>>()?,
        );

        let body = typical_body(&whole, options.file.as_deref())?;
        let path = checkout.root().join(&body.file);
        let original = fs::read_to_string(&path)?;
        let scopes = [("whole", &[][..]), ("by-diff", &["--since", "HEAD"])];
        let (mut tests, mut runs) = (Vec::new(), [Vec::new(), Vec::new()]);
        for serial in 0..=EDITS {
            fs::write(&path, edited(&original, body.start, serial, CHANGED_LINES))?;
            tests.push(cargo_test()?);
            for ((sandbox, args), runs) in scopes.iter().zip(&mut runs) {
                runs.push(measure(sandbox, args)?);
            }
        }
        let edit =
            format!("cargo test, {CHANGED_LINES} lines changed at {}:{}", body.file, body.line);
        table.row([&subject, &edit, &seconds(median(tests.split_off(1))), &"", &"", &"", &""]);
        for ((_, args), runs) in scopes.iter().zip(&runs) {
            row(&format!("after that edit {}", args.join(" ")), &runs[1..]);
        }

        fs::write(&path, original)?;
        measure("whole", &[])?;
        let mut runs = Vec::new();
        // From the end, so that the edits before leave each function where it was.
        for body in spread_bodies(&whole).into_iter().rev() {
            let path = checkout.root().join(&body.file);
            fs::write(&path, edited(&fs::read_to_string(&path)?, body.start, 0, 0))?;
            runs.push((measure("whole", &[])?, body));
        }
        runs.sort_by_key(|(run, _)| run.elapsed);
        let last = runs.len() - 1;
        for (rank, position) in [("quickest", 0), ("median", last / 2), ("slowest", last)] {
            let (run, Mutant { file, line, .. }) = &runs[position];
            row(
                &format!("the {rank} of {} edited functions, at {file}:{line}", runs.len()),
                slice::from_ref(run),
            );
        }
    }
    Ok(Check::Passed)
}

fn commit(checkout: &Checkout) -> Result<()> {
    let git = |args: &[&str]| process::time(process::command("git", checkout.root()).args(args));
    git(&["init"])?;
    fs::create_dir_all(checkout.root().join(".git/info"))?;
    fs::write(checkout.root().join(".git/info/exclude"), "/target\n")?;
    git(&["add", "."])?;
    let author = ["-c", "user.name=bench", "-c", "user.email=", "-c", "commit.gpgsign=false"];
    git(&[&author[..], &["commit", "--message=As published"]].concat()).map(drop)
}

/// Of a file's function bodies that are long enough, the one of median length.
fn typical_body<'a>(report: &'a Report, file: Option<&str>) -> Result<&'a Mutant> {
    let files = report.mutants.chunk_by(|one, other| one.file == other.file);
    let mutants = match file {
        Some(file) => files.into_iter().find(|mutants| mutants[0].file == file),
        None => files.max_by_key(|mutants| mutants.len()),
    };
    let mutants = mutants.context("the file has no mutants")?;
    let lines = |body: &Mutant| {
        let inside = mutants.iter().filter(|it| body.start <= it.start && it.end <= body.end);
        inside.map(|it| (it.line - body.line) as usize + 1).max().unwrap_or(0)
    };
    let bodies = mutants.iter().filter(|it| it.operator == "function_body");
    let mut bodies: Vec<_> = bodies.filter(|body| lines(body) >= CHANGED_LINES).collect();
    bodies.dedup_by_key(|body| body.start);
    bodies.sort_by_key(|body| lines(body));
    let median = bodies.get(bodies.len() / 2).copied();
    median.with_context(|| format!("the file has no function of {CHANGED_LINES} lines"))
}

/// Evenly spaced among the tested functions, in the order of the source.
fn spread_bodies(report: &Report) -> Vec<&Mutant> {
    let is_tested = |it: &&Mutant| matches!(it.verdict, Verdict::Killed | Verdict::Survived);
    let mut bodies = Vec::from_iter(
        report.mutants.iter().filter(|it| it.operator == "function_body").filter(is_tested),
    );
    bodies.dedup_by_key(|body| (&body.file, body.start));
    let count = FUNCTIONS.min(bodies.len());
    (0..count).map(|it| bodies[(2 * it + 1) * bodies.len() / (2 * count)]).collect()
}

/// A new statement at `start`, and a comment on these many lines from there, so that a diff holds them.
fn edited(original: &str, start: usize, serial: usize, lines: usize) -> String {
    let (before, after) = original.split_at(start);
    let after = after.replacen('\n', &format!(" // {serial}\n"), lines);
    format!("{before}let _edit = {serial}; {after}")
}
