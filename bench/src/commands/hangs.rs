//! The time of the attempts that overran a budget.

use anyhow::{Result, ensure};
use mutare_schema::Cause;
use mutare_store::Store;

use super::{Check, Workload};
use crate::mutare::Mutare;
use crate::subject::Subject;
use crate::table::Table;

pub(crate) fn run(mutare: &Mutare, workload: &Workload) -> Result<Check> {
    let table = Table::start(["Subject", "Budget overrun", "Attempts", "Median ms", "Maximum ms"]);
    for subject in &workload.subjects {
        let subject = Subject::obtain(subject)?;
        let holder = subject.checkout()?;
        let store = holder.scratch("store")?;
        let report = mutare.run(&subject, workload.jobs, &["--store", store.as_str()])?.report;
        let notes = Store::open(store.as_str())?.notes(report.run)?;
        ensure!(!notes.is_empty(), "the run on {subject} left no notes");

        for (budget, cause) in
            [("steps", Cause::Steps), ("memory", Cause::Memory), ("time", Cause::Time)]
        {
            let mut micros: Vec<_> = (notes.iter().flat_map(|notes| &notes.attempts))
                .filter(|note| note.kill.as_ref().is_some_and(|kill| kill.cause == cause))
                .map(|note| note.micros)
                .collect();
            micros.sort_unstable();
            let [median, maximum] = [micros.get(micros.len() / 2), micros.last()].map(|it| {
                it.map(|&micros| format!("{:.1}", micros as f64 / 1e3)).unwrap_or_default()
            });
            table.row([&subject, &budget, &micros.len(), &median, &maximum]);
        }
    }
    Ok(Check::Passed)
}
