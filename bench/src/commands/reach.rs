//! The functions that tests reach, against `-C instrument-coverage`.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Check, Workload};
use crate::llvm;
use crate::mutare::Mutare;
use crate::report::Point;
use crate::subject::Subject;
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    workload: Workload,
    /// The folder of an llvm-profdata and an llvm-cov that fit rustc [default: rustup's llvm-tools]
    #[arg(long, value_name = "DIR")]
    llvm: Option<Utf8PathBuf>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let tools = options.llvm.clone().map_or_else(llvm::of_rustup, Ok)?;
    let headings = ["Subject", "Reached in both", "In neither", "Differ", "Known to one only"];
    let (table, mut remarks, mut check) = (Table::start(headings), Vec::new(), Check::Passed);
    for name in &options.workload.subjects {
        let subject = Subject::obtain(name)?;
        let points = mutare.run(&subject, options.workload.jobs, &[])?.report.points;
        eprintln!("{subject}: cargo test with -C instrument-coverage");
        let mut theirs = llvm::functions(&subject.checkout()?, &tools)?;
        theirs.retain(|(file, _), _| points.iter().any(|point| point.file == *file));

        let (mut both, mut neither, mut differ) = (0, 0, 0);
        let mut alone = BTreeMap::<_, Vec<_>>::new();
        let functions = || points.iter().filter(|point| point.dimension == "functions");
        for Point { file, item, start, seen, .. } in functions() {
            match (&**seen, theirs.remove(&(file.clone(), *start)).map(|it| it.is_reached)) {
                ("hit", Some(true)) => both += 1,
                ("missed", Some(false)) => neither += 1,
                ("hit" | "missed", Some(reached)) => {
                    (differ, check) = (differ + 1, Check::Failed);
                    let verb = if reached { "reaches" } else { "does not reach" };
                    remarks.push((name, format!("{seen}, and LLVM {verb} it"), vec![item.clone()]));
                }
                (_, found) => {
                    let has = if found.is_some() { "has it" } else { "has no record" };
                    alone.entry(format!("{seen}, and LLVM {has}")).or_default().push(item.clone());
                }
            }
        }
        for ((file, start), function) in theirs {
            let is_around = |it: &Point| it.file == file && (it.start..it.end).contains(&start);
            let what = match functions().any(is_around) {
                true => "only in LLVM: inside a function, such as a closure",
                false if function.follows_cfg_test => "only in LLVM: below `#[cfg(test)]`",
                false => "only in LLVM: other, such as a doctest or a macro's output",
            };
            alone.entry(what.to_owned()).or_default().push(format!("{file}:{}", function.line));
        }
        table.row([
            &subject,
            &both,
            &neither,
            &differ,
            &alone.values().map(Vec::len).sum::<usize>(),
        ]);
        remarks.extend(alone.into_iter().map(|(what, places)| (name, what, places)));
    }
    let table = Table::start(["Subject", "Functions", "What", "The first"]);
    for (subject, what, places) in remarks {
        table.row([subject, &places.len(), &what, &places[..places.len().min(3)].join(", ")]);
    }
    Ok(check)
}
