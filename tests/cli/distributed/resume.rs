//! The same command again does only what is missing.

use super::rig::{Rig, mutants};
use crate::support::wait_until;

/// More than the probe needs, and far fewer than the attempts do.
const RUNS: u64 = 90;

#[test]
fn sigterm_publishes_what_is_finished_and_one_machine_resumes_with_no_store_named() {
    let (rig, run) = (Rig::new(), "run project --out out");
    let gate = rig.gate("first").closing_after(RUNS);
    let mut first = rig.start(run, &gate);
    gate.wait_for([&mut first]);
    first.signal("TERM");
    first.finish().exits(143);
    let left = mutants() - rig.verdicts_in("cache");
    assert_eq!(rig.scratch.report("out")["totals"]["unmeasured"], left);
    assert!(left > 0 && left < mutants() - 10, "{left} are left");

    gate.open();
    let second = rig.start(run, &gate).finish().exits(0).says(&format!("Testing: 0/{left}\n"));
    assert!(!second.stderr.contains("Probing"));
    assert_eq!(rig.verdicts_in("cache"), mutants());
    rig.assert_serial_report("out");

    let runs = gate.runs();
    rig.start(run, &gate).finish().exits(0);
    assert_eq!(gate.runs(), runs);
    rig.assert_serial_report("out");
}

#[test]
fn a_long_shard_publishes_as_it_goes_so_sigkill_loses_little() {
    let (rig, run) = (Rig::new(), "run project --shard 1/1 --store store");
    let gate = rig.gate("first").closing_after(RUNS);
    let mut first = rig.start(run, &gate);
    gate.wait_for([&mut first]);
    wait_until("a partial is published", || {
        first.assert_alive();
        std::thread::sleep(std::time::Duration::from_millis(200));
        rig.verdicts_in("store") > 0
    });
    first.signal("KILL");
    assert_eq!(first.finish().code, None);
    rig.mutare("reduce store --out out").exits(4).says("unfinished: shard 1/1");

    let left = mutants() - rig.verdicts_in("store");
    gate.open();
    rig.start(run, &gate).finish().exits(0).says(&format!("made {left} attempts"));
    rig.mutare("reduce store --out out --deny-duplicates").exits(0);
    rig.assert_serial_report("out");
}
