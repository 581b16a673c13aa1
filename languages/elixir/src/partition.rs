//! What tells one job's database and ports from those of the others.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::net::Ipv4Addr;
use std::process::Command;

use mutare_language::Workers;

use super::mix::Mix;

/// Workers that have no number take their partitions from here. A project may add one to a port.
const UNNUMBERED: std::ops::Range<u64> = 1000..25_000;

/// Which of a job's VMs.
#[derive(Clone, Copy, Hash)]
pub(super) enum Slot {
    Warm,
    /// For one mutant.
    Own,
}

pub(super) fn set(command: &mut Command, mix: &Mix, job: usize, slot: Slot) {
    // Phoenix sizes its pool by the schedulers. With one for each core, the jobs together would
    // use up a server's connections.
    if mix.deps().join("db_connection").exists() {
        let own = std::env::var("ERL_FLAGS").unwrap_or_default();
        command.env("ERL_FLAGS", format!("+S 2:2 {own}"));
    }
    let context = &mix.context;
    let machine = std::fs::read("/proc/sys/kernel/hostname").unwrap_or_default();
    let worker = hash((machine, &context.state));
    command.env("MIX_TEST_PARTITION", number(context.workers, worker, job as u64).to_string());
    if context.jobs > 1 || context.workers != Workers::One {
        let [.., b, c, d] = hash((worker, job, slot)).to_be_bytes();
        // Neither 127.0.x.x, where the system has servers, nor the broadcast address.
        mutare_sandbox::serve_fixed_ports_at(command, Ipv4Addr::new(127, b % 254 + 1, c, d & !1));
    }
}

/// Shards get different numbers whatever their counts of jobs.
fn number(workers: Workers, worker: u64, job: u64) -> u64 {
    match workers {
        Workers::One => job + 1,
        Workers::Shard(shard) => u64::from(shard.index()) + job * u64::from(shard.count()),
        Workers::Unnumbered => {
            UNNUMBERED.start + worker % (UNNUMBERED.end - UNNUMBERED.start) + job
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
