//! Workers that have a bundle and no compiler, beside one that builds.

use std::env;
use std::ffi::OsString;

use anyhow::Result;
use camino::Utf8Path;

use super::{Check, ONE_JOB, TWO_JOBS};
use crate::mutare::{Mutare, with_a_result};
use crate::planned::{PlannedRun, Until, watch};
use crate::process;
use crate::report::Report;
use crate::subject::Subject;
use crate::table::{Table, seconds};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(required = true, value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// A bucket's URL, under which each subject gets a new store [default: a folder]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table = Table::start([
        "Subject",
        "Mutants",
        "Bundle",
        "Start with it",
        "Start with a build",
        "Ratio",
        "Compiles",
        "Left",
        "Report, against one job's",
    ]);
    let mut check = Check::Passed;
    for name in &options.subjects {
        let subject = match Utf8Path::new(name) {
            folder if folder.join("mix.exs").exists() => {
                Subject::of_folder(folder.file_name().unwrap_or("."), folder)?
            }
            _ => Subject::obtain(name)?,
        };
        let serial = mutare.run(&subject, ONE_JOB, &[])?.report;
        let collector = subject.checkout()?;
        let store = match &options.store {
            Some(url) => format!("{url}/{:x}", fastrand::u64(..)),
            None => collector.scratch("store")?.into_string(),
        };
        let command = |verb, checkout: &_, store: &str| {
            let mut command = mutare.cold(verb, checkout, TWO_JOBS);
            command.args(["--store", store, "--verbose"]);
            command
        };
        eprintln!("{subject}: mutare plan --bundle, then mutare work");
        let planned = with_a_result(command("plan", &subject.checkout()?, &store).arg("--bundle"))?;
        let said = String::from_utf8_lossy(&planned.output);
        let size = said.lines().find_map(|it| it.split_once(" of them, ")).unwrap_or_default().1;

        let apart = collector.scratch("apart")?;
        PlannedRun::read(&store)?.put_in(&apart)?;
        let building =
            watch(&mut command("work", &subject.checkout()?, apart.as_str()), Until::Testing)?;
        let bundled = |share: &[&str]| {
            let checkout = subject.checkout()?;
            let mut command = command("work", &checkout, &store);
            watch(command.arg("--bundle").args(share).env("PATH", without_rust()?), Until::End)
        };
        let workers = [bundled(&["--shard", "1/2"])?, bundled(&[])?];
        let compiles: usize =
            workers.iter().map(|it| it.log.matches("compiling the project").count()).sum();
        let reduce = || {
            let out = collector.scratch("out")?;
            with_a_result(process::command(mutare.reducer(), &out).args([&store, "--out", "."]))?;
            Report::read(&out)
        };
        let left = reduce()?
            .mutants
            .iter()
            .zip(&serial.mutants)
            .filter(|(ours, serial)| ours.verdict != serial.verdict)
            .count();
        if left > 0 {
            with_a_result(command("work", &subject.checkout()?, &store).arg("--bundle"))?;
        }
        let difference = serial.difference(&reduce()?).inspect(|_| check = Check::Failed);
        let start_up = workers[0].start_up.max(workers[1].start_up);
        table.row([
            &subject,
            &serial.mutants.len(),
            &size,
            &seconds(start_up),
            &seconds(building.start_up),
            &format!("{:.1}%", 100.0 * start_up.div_duration_f64(building.start_up)),
            &compiles,
            &left,
            &difference.as_deref().unwrap_or("identical"),
        ]);
    }
    Ok(check)
}

fn without_rust() -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let others = env::split_paths(&path)
        .filter(|folder| !["cargo", "rustc"].iter().any(|it| folder.join(it).exists()));
    Ok(env::join_paths(others)?)
}
