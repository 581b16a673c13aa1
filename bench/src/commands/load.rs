//! Whether the report is the same with every core busy.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use anyhow::{Result, ensure};

use super::{Check, Workload};
use crate::mutare::Mutare;
use crate::subject::Subject;
use crate::table::{Table, seconds};

pub(crate) fn run(mutare: &Mutare, workload: &Workload) -> Result<Check> {
    let cores = thread::available_parallelism()?;
    let table = Table::start(["Subject", "Busy cores", "Seconds idle", "Seconds loaded", "Report"]);
    let mut check = Check::Passed;
    for subject in &workload.subjects {
        let subject = Subject::obtain(subject)?;
        let idle = mutare.run(&subject, workload.jobs, &[])?;
        ensure!(idle.report.complete, "mutare's report on {subject} is incomplete");
        let loaded = while_busy(cores, || mutare.run(&subject, workload.jobs, &[]))?;
        let difference = idle.report.difference(&loaded.report).inspect(|_| check = Check::Failed);
        let outcome = difference.as_deref().unwrap_or("identical");
        table.row([&subject, &cores, &seconds(idle.elapsed), &seconds(loaded.elapsed), &outcome]);
    }
    Ok(check)
}

fn while_busy<T>(cores: NonZero<usize>, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        // Dropped when the work ends, by a panic too.
        let working = Arc::new(());
        for _ in 0..cores.get() {
            let working = Arc::downgrade(&working);
            scope.spawn(move || while working.strong_count() > 0 {});
        }
        work()
    })
}
