//! Successive commits of a repository, each measured in a kept sandbox and in a new one.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZero;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{AttemptId, Document, Note, Notes, Report};

use super::Check;
use crate::mutare::{Mutare, with_a_result};
use crate::process;
use crate::table::{Table, median, seconds};
use crate::temporary::Temporary;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A git repository, which is only read
    repository: Utf8PathBuf,
    /// The last commit to measure
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    until: String,
    /// How many commits follow the first
    #[arg(long, default_value_t = 30)]
    commits: usize,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let (folder, source) = (Temporary::new()?, options.repository.canonicalize_utf8()?);
    let git =
        |dir: &Utf8Path, args: &[&str]| process::stdout(process::command("git", dir).args(args));
    let most = format!("--max-count={}", options.commits + 1);
    let commits =
        git(&source, &["rev-list", "--first-parent", "--reverse", &most, &options.until])?;
    git(&folder, &["clone", "--shared", "--no-checkout", source.as_str(), "project"])?;
    let project = folder.join("project");
    let measure = |out: &str, sandbox: &[&str]| {
        let mut command = process::command(mutare.path(), &folder);
        command.args(["run", "project", "--jobs", &options.jobs.to_string(), "--out", out]);
        let elapsed = with_a_result(command.args(sandbox))?.elapsed;
        let notes = Notes::decode(&fs::read(folder.join(out).join("notes.cbor"))?)?;
        anyhow::Ok((elapsed, fs::read(folder.join(out).join("report.cbor"))?, notes))
    };

    let table = Table::start([
        "Commit",
        "Attempts",
        "Run again",
        "Seconds",
        "Cold",
        "Report",
        "Most are run again as",
    ]);
    let (mut shares, mut ratios, mut check) = (Vec::new(), Vec::new(), Check::Passed);
    for (position, commit) in String::from_utf8_lossy(&commits).lines().enumerate() {
        git(&project, &["checkout", "--force", commit])?;
        let kept = measure("kept.out", &["--sandbox", "sandbox"]);
        if position == 0 {
            continue;
        }
        let cold = measure("cold.out", &["--fresh"]);
        if let (Err(_), Err(error)) = (&kept, &cold) {
            let why = error.to_string();
            let why = why.lines().find(|it| it.starts_with("error")).unwrap_or_default();
            table.row([&&commit[..7], &"", &"", &"", &"", &"neither has one", &why]);
            continue;
        }
        let ((elapsed, report, notes), (cold, cold_report, cold_notes)) = (kept?, cold?);
        let decoded = Report::decode(&cold_report)?;
        let (attempts, again) = (tested(&cold_notes, &decoded), tested(&notes, &decoded));
        let why =
            notes.again.iter().max_by_key(|(_, mutants)| mutants.len()).map_or("", |it| &it.0);
        let sameness = if report == cold_report { "same" } else { "DIFFERS" };
        check = if report == cold_report { check } else { Check::Failed };
        table.row([
            &&commit[..7],
            &attempts,
            &again,
            &seconds(elapsed),
            &seconds(cold),
            &sameness,
            &why,
        ]);
        shares.push(1000 * again / attempts.max(1));
        ratios.push((1000.0 * elapsed.div_duration_f64(cold)) as usize);
    }
    ensure!(!shares.is_empty(), "no commit could be measured");
    let percents = |all: Vec<usize>| {
        let mean = all.iter().sum::<usize>() / all.len().max(1);
        format!("median {:.1}%, mean {:.1}%", median(all) as f64 / 10.0, mean as f64 / 10.0)
    };
    println!(
        "\nAttempts run again: {}. Time against cold: {}.",
        percents(shares),
        percents(ratios)
    );
    Ok(check)
}

/// The attempts of this very run that took a test or a build.
fn tested(notes: &Notes, report: &Report) -> usize {
    let reused =
        notes.reused.iter().map(|it| AttemptId::new(notes.run, report.manifest.map[*it].id));
    let reused = BTreeSet::from_iter(reused);
    let took_work = |it: &&Note| it.test_count > 0 || it.alike.is_none();
    notes.attempts.iter().filter(took_work).filter(|it| !reused.contains(&it.attempt)).count()
}
