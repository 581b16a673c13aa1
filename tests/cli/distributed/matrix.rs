//! Jobs that share nothing but the folders that they leave.

use super::rig::{Rig, finish};
use crate::support::copy_folder;

#[test]
fn each_ci_system_numbers_its_shard_and_a_lost_one_is_named_with_its_command() {
    let rig = Rig::new();
    let job = |name: &str, shard: &str, variables: &[(&str, &str)]| {
        rig.scratch.copy_fixture("distributed", name);
        let mut job = rig.command(&format!("run {name} --shard {shard} --store jobs/{name}"));
        finish(job.envs(variables.iter().copied())).exits(0);
    };
    job("gitlab", "auto", &[("CI_NODE_INDEX", "1"), ("CI_NODE_TOTAL", "4")]);
    job("kite", "auto", &[("BUILDKITE_PARALLEL_JOB", "1"), ("BUILDKITE_PARALLEL_JOB_COUNT", "4")]);
    job("kubernetes", "auto/4", &[("JOB_COMPLETION_INDEX", "3")]);
    let early = rig.scratch.reduce("jobs --out out --min-score 0").exits(4);
    early.says("missing: shard 3/4").says("mutare run --shard 3/4 --store jobs");

    for name in ["gitlab", "kite", "kubernetes"] {
        copy_folder(&rig.scratch.path(&format!("jobs/{name}")), &rig.scratch.path("merged"));
    }
    let status = rig.mutare("status --store merged").exits(0);
    let status = status.prints("matrix of 4 shards: 3 done, 0 claimed, 1 missing (3)");
    assert!(!status.stdout.contains("plan"), "{}", status.stdout);

    job("circle", "auto", &[("CIRCLE_NODE_INDEX", "2"), ("CIRCLE_NODE_TOTAL", "4")]);
    rig.scratch.reduce("jobs --out out --deny-duplicates --source project").exits(0);
    rig.assert_serial_report("out");

    rig.scratch.reduce("jobs merged --out out").exits(0).says("counted once");
    rig.assert_serial_report("out");
    rig.scratch.reduce("jobs merged --out out --deny-duplicates").exits(5).says("duplicates");
    assert!(!rig.scratch.path("out/report.json").exists());
}

#[test]
fn a_complete_run_of_an_older_commit_does_not_pass_for_this_one() {
    let rig = Rig::new();
    rig.mutare("run project --shard 1/1 --store store").exits(0);
    rig.scratch.reduce("store --out out --source project").exits(0);
    rig.scratch.write("project/tests/checks/main.rs", "");
    let stale = rig.scratch.reduce("store --out out --source project").exits(5);
    stale.says("tests/checks/main.rs has other content");
    assert!(!rig.scratch.path("out/report.json").exists());
}

#[test]
fn the_command_for_a_lost_shard_survives_a_shell_and_mentions_the_options() {
    let rig = Rig::new();
    let store = "my shards";
    finish(rig.command("run project --shard 1/2 --min-score 50 --store").arg(store)).exits(0);
    let early = finish(rig.command("reduce").arg(store)).exits(4);
    early.says("--shard 2/2 --store 'my shards'").says("add any options");
}

#[test]
fn losing_every_shard_is_no_success() {
    let rig = Rig::new();
    rig.scratch.reduce("jobs").exits(2).says("no such file or folder");
    rig.scratch.write("jobs/log.txt", "");
    rig.scratch.reduce("jobs").exits(4).says("every shard is missing");
    rig.mutare("run project --shard auto").exits(2).says("CI_NODE_INDEX");
}

#[test]
fn a_job_that_takes_on_the_rest_makes_up_for_one_that_is_stuck() {
    let rig = Rig::new();
    let gate = rig.gate("stuck").closing_after(60);
    let mut stuck = rig.start("run project --shard 2/2 --store store --take-on --fresh", &gate);
    gate.wait_for([&mut stuck]);
    rig.start("run project --shard 1/2 --store store --take-on", &rig.gate("free"))
        .finish()
        .exits(0)
        .says("taking on shard 2/2");
    rig.mutare("reduce store --out out").exits(0);
    rig.assert_serial_report("out");
    gate.open();
    stuck.finish().exits(0);
    rig.mutare("reduce store --out later").exits(0);
    rig.assert_serial_report("later");
}
