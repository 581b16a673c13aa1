//! A run that `mutare plan` has put in a store, and what its workers did.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutare_schema::{AttemptId, Manifest, Plan};
use mutare_store::Store;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::table::median;

pub(crate) struct PlannedRun {
    pub(crate) manifest: Manifest,
    pub(crate) plan: Plan,
}

impl PlannedRun {
    /// The store's only one.
    pub(crate) fn read(store: &str) -> Result<Self> {
        let store = Store::open(store)?;
        let run = store.runs()?.pop().context("the store holds no run")?;
        let plan = store.plans(run)?.pop().context("the store holds no plan")?;
        let manifest = store.manifest(run)?;
        plan.check_for(run, &manifest.map)?;
        Ok(Self { manifest, plan })
    }

    pub(crate) fn put_in(&self, folder: &Utf8Path) -> Result<()> {
        Ok(Store::open(folder.as_str())?.put_run(&self.manifest, &self.plan)?)
    }

    /// The median of each attempt's noted times. What the build or the probe settled has no note.
    pub(crate) fn times(&self, stores: &[impl AsRef<str>]) -> Result<Vec<Option<Duration>>> {
        let (run, mut noted) = (self.plan.run, HashMap::<_, Vec<_>>::new());
        for store in stores {
            for note in
                Store::open(store.as_ref())?.notes(run)?.into_iter().flat_map(|it| it.attempts)
            {
                noted.entry(note.attempt).or_default().push(Duration::from_micros(note.micros));
            }
        }
        ensure!(!noted.is_empty(), "the work left no notes");
        let attempts = self.manifest.map.mutants.iter().map(|it| AttemptId::new(run, it.id));
        Ok(attempts.map(|it| noted.remove(&it).map(median)).collect())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Until {
    Testing,
    End,
}

pub(crate) struct Worked {
    /// From the start of the process until its first attempt begins.
    pub(crate) start_up: Duration,
    pub(crate) elapsed: Duration,
    pub(crate) log: String,
}

pub(crate) fn watch(worker: &mut Command, until: Until) -> Result<Worked> {
    let (started, mut start_up, mut log) = (Instant::now(), None, String::new());
    let mut child = worker.stdin(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    for line in BufReader::new(child.stderr.take().context("the worker has no log")?).lines() {
        let line = line?;
        if line.starts_with("Testing") && start_up.is_none() {
            start_up = Some(started.elapsed());
            if until == Until::Testing {
                kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM)?;
            }
        }
        log += &(line + "\n");
    }
    child.wait()?;
    let start_up = start_up.with_context(|| format!("the worker tested nothing:\n{log}"))?;
    Ok(Worked { start_up, elapsed: started.elapsed(), log })
}
