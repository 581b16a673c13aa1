//! `plan`, `work` and `status` over a folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::rig::{Rig, finish, mutants};
use crate::support::{Ran, Scratch, table, wait_until};

#[track_caller]
fn assert_refused_before_building(rig: &Rig, refused: Ran) {
    let refused = refused.exits(5);
    assert!(!refused.stderr.contains("Building"), "{}", refused.stderr);
    rig.mutare("status --store store").exits(0).prints("0 done, 0 claimed");
}

#[test]
fn a_worker_that_differs_from_the_plan_names_the_difference_before_it_builds() {
    let rig = Rig::new();
    rig.mutare("plan project --store store").exits(0);

    rig.scratch.copy_fixture("distributed", "other");
    rig.scratch.write("other/tests/checks/main.rs", "");
    fs::remove_file(rig.scratch.path("other/mutare.toml")).unwrap();
    let refused = rig.mutare("work other --store store").says("mutare.toml is missing");
    assert_refused_before_building(&rig, refused.says("tests/checks/main.rs has other content"));

    let work = || rig.command("work project --store store");
    let refused =
        finish(work().env("RUSTFLAGS", "-Coverflow-checks=off")).says("flags: the run has");
    assert_refused_before_building(&rig, refused.says("-Coverflow-checks=off`"));

    let older = "#!/bin/sh\nif [ \"$1\" = -vV ]; then rustc -vV | sed '1s/.*/rustc 1.0.0/'; \
                 else exec rustc \"$@\"; fi\n";
    rig.scratch.write("older-rustc", older);
    let older = rig.scratch.path("older-rustc");
    fs::set_permissions(&older, fs::Permissions::from_mode(0o755)).unwrap();
    let refused = finish(work().env("RUSTC", older)).says("compiler: the run has `rustc 1.");
    assert_refused_before_building(&rig, refused.says("this machine has `rustc 1.0.0`"));
}

#[test]
fn a_worker_may_come_before_the_plan_or_after_the_end_and_have_stray_files() {
    let rig = Rig::new();
    rig.scratch.copy_fixture("distributed", "early");
    rig.scratch.write("early/tests/stray.rs", "this does not compile");
    rig.mutare("work early --store store").exits(2).says("holds no plan");
    rig.mutare("status --store store").exits(2).says("holds no run");

    let mut early = rig.start("work early --store store --wait 600", &rig.gate("early"));
    wait_until("it waits", || early.stderr().contains("Waiting for a plan") || early.has_ended());
    let run = rig.mutare("plan project --store store").exits(0).says("in 16 shards").stdout;
    assert_eq!(early.finish().exits(0).stderr.matches("Building\n").count(), 1);

    let late = rig.mutare("work project --store store").exits(0).says("nothing was left to do");
    assert!(!late.stderr.contains("Building"));
    let again = rig.mutare("plan project --store store").exits(0).prints(&run);
    assert!(!again.stderr.contains("Building"));
    rig.mutare(&format!("reduce store --out out --deny-duplicates --run {run}")).exits(0);
    rig.assert_serial_report("out");
}

#[test]
fn a_numbered_worker_takes_that_shard_of_the_plan_and_the_named_command_does_the_rest() {
    let rig = Rig::new();
    rig.mutare("plan project --store store --shards 4").exits(0);
    let mut third = rig.command("work project --store store --shard auto/4");
    finish(third.env("JOB_COMPLETION_INDEX", "2")).exits(0);

    let status = rig.mutare("status --store store").exits(0);
    let measured = format!("incomplete, {} of {} mutants", rig.verdicts_in("store"), mutants());
    status.prints(&measured).prints("of 4 shards: 1 done, 0 claimed, 3 missing (1, 2, 4)");
    let early = rig.mutare("reduce store --out out --min-score 0").exits(4);
    let early = early.says("missing: shards 1, 2, 4 of 4");
    assert_eq!(rig.scratch.report("out")["complete"], false);

    let (_, command) = early.stderr.rsplit_once("mutare ").unwrap();
    rig.mutare(&format!("{command} project")).exits(0);
    rig.mutare("reduce store --out out --deny-duplicates").exits(0);
    rig.assert_serial_report("out");
}

#[test]
fn of_several_runs_none_is_guessed() {
    let rig = Rig::new();
    let plan =
        |options| rig.mutare(&format!("plan project --store store {options}")).exits(0).stdout;
    let (plain, strict) = (plan(""), plan("--min-score 100"));
    let ambiguous = rig.mutare("work project --store store").exits(2).says("--run");
    ambiguous.says(&plain[..12]).says(&strict[..12]);
    rig.mutare("work project --store store --run=").exits(2).says("a value is required");

    rig.mutare(&format!("work project --store store --run {strict}")).exits(0);
    rig.mutare("reduce store --out out").exits(5).says("the inputs hold 2 runs");
    rig.mutare(&format!("reduce store --out out --run {plain}")).exits(4);
    rig.mutare(&format!("reduce store --out out --run {strict}")).exits(1);
}

#[test]
fn a_worker_whose_machine_fails_the_tests_kills_nothing_and_a_sound_one_fills_the_gap() {
    let rig = Rig::new();
    rig.mutare("plan project --store store --shards 2").exits(0);
    let mut broken = rig.command("work project --store store");
    finish(broken.env("GATE", rig.scratch.path("no/such/folder")))
        .exits(5)
        .says("passed for the planner, and fails here with no mutant on");
    rig.mutare("reduce store --out out").exits(4);
    assert_eq!(rig.scratch.report("out")["totals"]["killed"], 0);

    rig.mutare("work project --store store").exits(0);
    rig.mutare("reduce store --out out --deny-duplicates").exits(0);
    rig.assert_serial_report("out");
}

#[test]
fn a_plan_gives_each_shard_one_of_the_survivors_that_the_probe_cannot_tell_from_kills() {
    let functions = ["killed_a", "survived_b", "killed_c", "survived_d"];
    let library = functions.map(|name| format!("pub fn {name}() -> bool {{ true }}\n")).concat();
    let test = |n| {
        format!(
            "#[test] fn t{n}() {{
                 std::thread::sleep(std::time::Duration::from_millis(5));
                 assert!(killed_a() & killed_c()); survived_b(); survived_d();
             }}\n"
        )
    };
    // Scouting gets no longer than planning took.
    let slow = "#[test] fn slow() { std::thread::sleep(std::time::Duration::from_secs(2)) }";
    let scratch = Scratch::of_library(&(library + &(0..40).map(test).collect::<String>() + slow));
    scratch.mutare("plan project --store store --shards 2").exits(0);

    let store = mutare_store::Store::open(&scratch.path("store").to_string_lossy()).unwrap();
    let plan = store.plans(store.runs().unwrap()[0]).unwrap().remove(0);
    let has_a_killer: Vec<_> = plan.leads.iter().map(|lead| lead.killer.is_some()).collect();
    assert_eq!(has_a_killer, [true, false, true, false]);
    for shard in &plan.shards {
        assert_eq!(shard.iter().filter(|mutant| mutant.0 % 2 == 1).count(), 1, "{:?}", plan.shards);
    }

    assert!(!plan.leads[1].passed.is_empty());
    scratch.mutare("run project --store store").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert_eq!((report.matches(" killed").count(), report.matches(" survived").count()), (2, 2));
}

#[test]
fn a_helper_gives_up_its_attempt_when_the_owner_has_finished() {
    let rig = Rig::new();
    rig.mutare("plan project --shards 1 --store store").exits(0);
    let [first, second] = ["owner", "helper"].map(|it| rig.gate(it).closing_after(2));
    let mut owner = rig.start("work project --store store", &first);
    first.wait_for([&mut owner]);
    let mut helper = rig.start("work project --store store", &second);
    second.wait_for([&mut helper]);
    first.open();
    owner.finish().exits(0);
    helper.finish().exits(0).says("taking on shard 1/1");
}

#[test]
fn what_one_worker_could_not_measure_is_left_to_the_next_command() {
    let rig = Rig::new();
    let six = "pub fn six(is_sum: bool) -> u8 { if is_sum { 1 + 2 + 3 } else { 2 * 3 } }";
    rig.scratch
        .write("project/src/lib.rs", [rig.scratch.read("project/src/lib.rs"), six.into()].concat());
    rig.scratch.write("project/tests/varies.rs", r#"#[test] fn varies() {
            let file = std::env::var("GATES").unwrap() + "/last";
            postage::six(std::fs::remove_file(&file).or_else(|it| std::fs::write(&file, "").and(Err(it))).is_ok());
        }"#);
    let gates = ["first", "second"].map(|it| rig.gate(it).closing_after(2));
    rig.mutare("plan project --shards 2 --store store --jobs 1").exits(0);
    let workers = gates.each_ref().map(|gate| {
        let mut worker = rig.start("work project --store store", gate);
        gate.wait_for([&mut worker]);
        worker
    });
    // The first also goes through the second's shard, which has published nothing.
    let [first, second] = workers;
    gates[0].open();
    first.finish().exits(4);
    gates[1].open();
    assert!(!second.finish().stderr.contains("taking on"));
    rig.mutare("work project --store store").exits(4).says("taking on shard");
}
