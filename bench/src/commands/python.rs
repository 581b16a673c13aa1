//! The text language on a package from PyPI.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use mutare_sandbox::Limits;
use mutare_schema::{Budgets, Shard};

use super::{Check, ONE_JOB, TWO_JOBS};
use crate::mutare::Mutare;
use crate::process;
use crate::pypi::Package;
use crate::referee::{Outcome, apply};
use crate::report::{Mutant, Report, Verdict};
use crate::table::Table;

const SHARDS: u32 = 4;
const BASELINE_FACTOR: u32 = 10;
/// Runs `$COMMAND`, and notes in `$TIMES` when it starts and ends.
const TIMED: &str = r#"bash -c 'echo start $EPOCHREALTIME >>"$TIMES"; eval "$COMMAND"; code=$?; echo end $EPOCHREALTIME >>"$TIMES"; exit $code'"#;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A package on PyPI whose source archive holds its tests
    #[arg(value_name = "NAME==VERSION")]
    package: String,
    #[arg(long, value_name = "GLOB")]
    file: String,
    #[arg(long, value_name = "CMD")]
    test_command: String,
    /// What the tests need installed
    #[arg(long, value_name = "REQUIREMENT")]
    with: Vec<String>,
    /// How many mutants to check by plain edits
    #[arg(long, default_value_t = 30)]
    sample: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let package = Package::obtain(&options.package, &options.with)?;
    let collector = package.subject.checkout()?;
    let folder = collector.scratch("results")?;
    let measure = |jobs, times: &str, arguments: &[&str]| {
        eprintln!("{}: mutare run --jobs {jobs} {}", package.subject, arguments.join(" "));
        let checkout = package.subject.checkout()?;
        fs::write(
            checkout.root().join("mutare.toml"),
            format!("writable = [{:?}]", folder.as_str()),
        )?;
        let mut command = mutare.cold("run", &checkout, jobs);
        command.args(["--file", &options.file, "--test-command", TIMED]).args(arguments);
        command.env("COMMAND", &options.test_command).env("TIMES", folder.join(times));
        process::time(package.activate(&mut command))
    };
    let elapsed = measure(ONE_JOB, "times", &["--out", folder.join("whole").as_str()])?;
    let whole = Report::read(&folder.join("whole"))?;
    let in_commands = seconds_in_commands(&fs::read_to_string(folder.join("times"))?);
    let overhead = (elapsed.as_secs_f64() - in_commands) * 1000.0 / whole.mutants.len() as f64;

    for shard in Shard::all(SHARDS) {
        let store = folder.join(format!("stores/{}", shard.index()));
        measure(TWO_JOBS, "unused", &["--shard", &shard.to_string(), "--store", store.as_str()])?;
    }
    process::time(process::command(mutare.reducer(), &folder).args(["stores", "--out", "merged"]))?;
    let difference = whole.difference(&Report::read(&folder.join("merged"))?);

    let mut drawn: Vec<_> = whole.attempted().collect();
    fastrand::Rng::with_seed(options.seed).shuffle(&mut drawn);
    drawn.truncate(options.sample);
    let agreed = agreements(&package, options, &drawn)?;

    let count = |verdict| whole.mutants.iter().filter(|it| it.verdict == verdict).count();
    Table::start(["Package", "Killed", "Survived", "Unviable", "4 shards", "Agree", "Overhead"])
        .row([
            &package.subject,
            &count(Verdict::Killed),
            &count(Verdict::Survived),
            &count(Verdict::Unviable),
            &difference.as_deref().unwrap_or("identical"),
            &format!("{agreed} of {}", drawn.len()),
            &format!("{overhead:.1} ms a mutant"),
        ]);
    Ok(if difference.is_none() && agreed == drawn.len() { Check::Passed } else { Check::Failed })
}

/// A command that was stopped notes no end, and is taken to last until the next one starts.
fn seconds_in_commands(times: &str) -> f64 {
    let notes = times.lines().filter_map(|line| line.split_once(' '));
    let notes: Vec<(_, f64)> =
        notes.filter_map(|(word, at)| Some((word, at.parse().ok()?))).collect();
    notes.windows(2).filter(|pair| pair[0].0 == "start").map(|pair| pair[1].1 - pair[0].1).sum()
}

/// Each edit gets a new copy. Python's compiler and the exit code decide, and no output is read.
fn agreements(package: &Package, options: &Options, drawn: &[&Mutant]) -> Result<usize> {
    let rule = |mutant: Option<&Mutant>, time: Option<Duration>| -> Result<(Outcome, Duration)> {
        let checkout = package.subject.checkout()?;
        let run = |words: &[&str]| {
            let mut command = process::command("sh", checkout.root());
            let limits = Limits { time, memory_bytes: Some(Budgets::default().memory_mib << 20) };
            anyhow::Ok(
                process::process_group()?.run(package.activate(command.args(words)), limits)?,
            )
        };
        if let Some(mutant) = mutant {
            let path = checkout.root().join(&mutant.file);
            fs::write(&path, apply(mutant, &fs::read(&path)?)?)?;
            if !run(&["-c", r#"python -m py_compile "$0""#, path.as_str()])?.end.is_success() {
                return Ok((Outcome::DoesNotBuild, Duration::ZERO));
            }
        }
        let tests = run(&["-c", &options.test_command])?;
        Ok((Outcome::of_tests(&tests), tests.elapsed))
    };
    let (baseline, elapsed) = rule(None, None)?;
    ensure!(baseline == Outcome::TestsPass, "the tests of {} fail", package.subject);
    let time = Duration::from_secs(Budgets::default().min_seconds) + elapsed * BASELINE_FACTOR;
    let mut agreed = 0;
    for mutant in drawn {
        match rule(Some(mutant), Some(time))?.0 {
            outcome if outcome.agrees_with(mutant.verdict) => agreed += 1,
            outcome => {
                let mutant_text = mutare_schema::printable_inline(&mutant.to_string());
                eprintln!("{mutant_text}: {:?}, but as a plain edit {outcome:?}", mutant.verdict);
            }
        }
    }
    Ok(agreed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn time_between_commands_is_not_theirs() {
        assert_eq!(super::seconds_in_commands("start 1\nend 2\nstart 4\nstart 9\nend 9.5\n"), 6.5);
    }
}
