//! Whether every split into jobs and shards gives the same report.

use std::num::NonZero;

use anyhow::{Result, ensure};
use mutare_schema::Shard;

use super::{Check, ONE_JOB, TWO_JOBS};
use crate::mutare::Mutare;
use crate::process;
use crate::report::Report;
use crate::subject::Subject;
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(required = true, value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// The numbers of shards to try
    #[arg(long, value_delimiter = ',', default_value = "1,5,20")]
    shards: Vec<NonZero<u32>>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table = Table::start(["Subject", "Split", "Report, against one job's"]);
    let mut check = Check::Passed;
    for subject in &options.subjects {
        let subject = Subject::obtain(subject)?;
        let serial = mutare.run(&subject, ONE_JOB, &[])?.report;
        ensure!(serial.complete, "mutare's report on {subject} is incomplete");
        let mut compare = |split: &str, report: Report| {
            let difference = serial.difference(&report).inspect(|_| check = Check::Failed);
            table.row([&subject, &split, &difference.as_deref().unwrap_or("identical")]);
        };
        compare("--jobs 2", mutare.run(&subject, TWO_JOBS, &[])?.report);
        for count in &options.shards {
            compare(&format!("--shard K/{count}"), run_matrix(mutare, &subject, count.get())?);
        }
    }
    Ok(check)
}

/// As a CI matrix would: every shard has a folder and a store of its own.
fn run_matrix(mutare: &Mutare, subject: &Subject, count: u32) -> Result<Report> {
    let collector = subject.checkout()?;
    let stores = collector.scratch("stores")?;
    let mut shards: Vec<_> = Shard::all(count).collect();
    fastrand::shuffle(&mut shards);
    for (turn, shard) in shards.iter().enumerate() {
        eprintln!("{subject}: mutare run --shard {shard}");
        let (checkout, store) = (subject.checkout()?, stores.join(turn.to_string()));
        let mut command = mutare.cold("run", &checkout, TWO_JOBS);
        process::time(command.args(["--shard", &shard.to_string(), "--store", store.as_str()]))?;
    }
    let folder = collector.scratch("reduce")?;
    process::time(process::command(mutare.reducer(), &folder).args([
        stores.as_str(),
        "--out",
        "out",
    ]))?;
    Report::read(&folder.join("out"))
}
