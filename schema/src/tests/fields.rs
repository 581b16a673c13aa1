//! Fields that contradict each other.

use crate::samples::{self, manifest, manifest_with_points, path};
use crate::{
    ChangedLines, Document, InlineSkip, Manifest, Measure, Next, Ordinal, Plan, Ratio, ReachIndex,
    Route, Routine, ScoutResult, Shard, SkipReason, SkippedFile, Split, TestIndex, Threshold,
    Verdict,
};

/// `expected` is the field's name, and then its problem.
#[track_caller]
pub(super) fn check<D: Document + Clone>(valid: &D, spoil: impl Fn(&mut D), expected: &str) {
    assert_eq!(valid.validate(), Ok(()));
    let mut document = valid.clone();
    spoil(&mut document);
    let (field, problem) = expected.split_once(' ').unwrap();
    let error = D::decode(&document.encode()).err().map(|error| error.to_string());
    assert_eq!(error, Some(format!("field `{field}` {problem}")));
}

#[test]
fn a_manifest_is_sorted() {
    let mut valid = manifest(3);
    valid.map.mutants[2].end = valid.map.mutants[2].start;
    let disorder = "map.mutants is out of order or repeats a mutant";
    check(&valid, |it| it.map.mutants.swap(0, 1), disorder);
    check(&valid, |it| it.map.mutants[1] = it.map.mutants[0].clone(), disorder);
    let backwards = "map.mutants holds a mutant that ends before it starts";
    check(&valid, |it| it.map.mutants[0].end = 0, backwards);
    let disorder = "artifact.files is out of order or repeats a path";
    check(&valid, |it| it.artifact.files.reverse(), disorder);
    check(&valid, |it| it.artifact.files[1] = it.artifact.files[0].clone(), disorder);
}

#[test]
fn a_routine_has_points_and_its_decisions_lead_to_an_outcome() {
    let mut valid = manifest_with_points(2);
    let empty = valid.map.points[1].arms[0];
    valid.map.points[1] = Routine::new(path("src/lib.rs"), "closure".into());
    valid.map.points[1].arms.push(crate::Place { end: empty.start, ..empty });
    check(&valid, |it| it.map.points[0].file = path("z.rs"), "map.points is out of order");
    let unsound = "map.points holds an empty or impossible routine";
    check(&valid, |it| it.map.points[1].arms.clear(), unsound);
    check(&valid, |it| it.map.points[0].arms[0].end = 0, unsound);
    check(&valid, |it| it.map.points[0].decisions[0].conditions.clear(), unsound);
    let decision = valid.map.points[0].decisions[0].clone();
    valid.map.points[0].decisions.push(decision);
    let past_the_last = Next::Condition(1);
    check(
        &valid,
        |it| it.map.points[0].decisions[0].conditions[0].if_true = past_the_last,
        unsound,
    );
    check(
        &valid,
        |it| it.map.points[0].decisions[1].conditions[0].if_false = past_the_last,
        unsound,
    );
}

#[test]
fn skips_are_sorted_and_granted() {
    let skip = |file| InlineSkip { end: 9, file: path(file), line: 1, note: "".into(), start: 0 };
    let mut valid = manifest(1);
    (valid.map.skips, valid.policy.inline_skips) = (vec![skip("a"), skip("b")], true);
    check(&valid, |it| it.map.skips.reverse(), "map.skips is out of order");
    let refused = "map.skips holds skips that the policy does not allow";
    check(&valid, |it| it.policy.inline_skips = false, refused);
}

#[test]
fn skipped_files_are_sorted() {
    let skipped = |file| SkippedFile { file: path(file), reason: SkipReason::Ignored };
    let mut valid = manifest(1);
    valid.map.skipped = vec![skipped("a"), skipped("b")];
    let disorder = "map.skipped is out of order or repeats a file";
    check(&valid, |it| it.map.skipped.reverse(), disorder);
    check(&valid, |it| it.map.skipped[1] = skipped("a"), disorder);
}

#[test]
fn a_policys_lines_are_sorted_and_its_groups_exist() {
    let lines = |json: &str| serde_json::from_str::<ChangedLines>(json).ok();
    let threshold = |group: &str| Threshold {
        group: Some(group.into()),
        limit: Ratio::new(1, 2).unwrap(),
        measure: Measure::Score,
    };
    let mut valid = manifest(1);
    valid.policy.lines = lines(r#"[{"path":"a","ranges":[[1,1],[2,3]]},{"path":"b","ranges":[]}]"#);
    valid.policy.groups.insert("core".into(), Vec::new());
    valid.policy.thresholds.push(threshold("core"));
    for disorder in [
        r#"[{"path":"a","ranges":[]},{"path":"a","ranges":[]}]"#,
        r#"[{"path":"a","ranges":[]},{"path":"b","ranges":[[1,1],[3,2]]}]"#,
        r#"[{"path":"a","ranges":[[1,2],[2,3]]}]"#,
    ] {
        check(&valid, |it| it.policy.lines = lines(disorder), "policy.lines is out of order");
    }
    let unknown = "policy.thresholds names a group outside `groups`";
    check(&valid, |it| it.policy.thresholds.push(threshold("other")), unknown);
}

#[test]
fn a_partial_holds_exactly_what_it_declares() {
    let partial = samples::partial(&manifest(6), Shard::new(1, 2).unwrap());
    let stray = "verdicts holds attempt 6, which the partial does not declare";
    check(&partial, |it| it.verdicts.extend([6, 8].map(|n| (Ordinal(n), Verdict::Killed))), stray);
    let disorder = "verdicts is out of order or repeats an attempt";
    check(&partial, |it| it.verdicts[1] = it.verdicts[0], disorder);
    let open = "verdicts lacks an attempt that the partial declares";
    check(&partial, |it| it.declared.push(Ordinal(6)), open);
    let disorder = "declared is out of order or repeats an attempt";
    check(&partial, |it| it.declared[1] = it.declared[0], disorder);
    let unrelated = "identities.run does not follow from the other identities";
    check(&partial, |it| it.identities.map = manifest(7).identities().map, unrelated);

    let mut planned = partial;
    planned.split = Split::Plan(samples::plan(&manifest(6), 3).id());
    planned.shard = Shard::new(1, 4).unwrap();
    check(&planned, |it| it.split = Split::Matrix, "declared holds an attempt of another shard");
}

fn plan() -> Plan {
    let lead = ScoutResult {
        killer: Some(TestIndex(1)),
        micros: 0,
        mutant: Ordinal(5),
        passed: vec![TestIndex(0)],
    };
    Plan { leads: vec![lead; 2], ..samples::plan(&manifest(6), 3) }
}

#[test]
fn a_plan_has_no_index_out_of_range() {
    check(&plan(), |it| it.reach[0].push(TestIndex(2)), "reach names a test outside `tests`");
    let outside = "routes names a set outside `reach`";
    check(&plan(), |it| it.routes[0] = Route::Tests(ReachIndex(1)), outside);
    check(&plan(), |it| it.alike = vec![(Ordinal(1), 1); 2], "alike is out of order");
    let outside = "layout names a mutant outside the map";
    check(&plan(), |it| it.layout.absent = [Ordinal(6)].into(), outside);
    let outside = "leads names a mutant outside the map or a test outside `tests`";
    check(&plan(), |it| it.leads[1].mutant = Ordinal(6), outside);
    check(&plan(), |it| it.leads[1].killer = Some(TestIndex(2)), outside);
    check(&plan(), |it| it.leads[1].passed.push(TestIndex(2)), outside);
}

#[test]
fn a_plans_shards_partition_the_map() {
    let uneven = "shards does not hold each mutant exactly once";
    check(&plan(), |it| it.shards[0].push(Ordinal(3)), uneven);
    check(&plan(), |it| it.shards[1].push(Ordinal(6)), uneven);
    check(&plan(), |it| it.shards[1].clear(), uneven);
    check(&plan(), |it| it.shards[1].reverse(), "shards holds a shard that is out of order");
    let none = "shards is refused: the number of shards must be from 1 to 10000, not 0";
    check(&plan(), |it| it.shards.clear(), none);
}

#[test]
fn a_plan_is_checked_against_its_manifest() {
    let refusal = |plan: Plan, mutants| {
        let manifest = manifest(mutants);
        plan.check_for(manifest.identities().run, &manifest.map).err().map(|it| it.to_string())
    };
    assert_eq!(refusal(plan(), 6), None);
    assert_eq!(refusal(plan(), 5).unwrap(), "field `run` names another run");
    let short = Plan { routes: Vec::new(), ..plan() };
    assert_eq!(
        refusal(short, 6).unwrap(),
        "field `routes` does not have one entry for each mutant"
    );
}

#[test]
fn a_report_agrees_with_itself() {
    let report = samples::report(&manifest(6));
    let miscounted = "totals does not agree with the verdicts";
    check(&report, |it| it.verdicts[1] = Verdict::Killed, miscounted);
    check(&report, |it| it.totals.killed = u64::MAX, miscounted);
    check(
        &report,
        |it| it.verdicts.truncate(5),
        "verdicts does not have one entry for each mutant",
    );
    check(&report, |it| it.complete = false, "complete does not agree with the verdicts");
    let unrelated = "identities does not agree with the manifest";
    check(&report, |it| it.manifest.policy.min_score = None, unrelated);
    let disorder = "map.mutants is out of order or repeats a mutant";
    check(&report, |it| it.manifest.map.mutants.reverse(), disorder);
}

#[test]
fn each_part_of_a_manifest_changes_its_own_identity_and_the_run() {
    let changed = |change: fn(&mut Manifest)| {
        let (before, mut after) = (manifest(2).identities(), manifest(2));
        change(&mut after);
        assert_ne!(after.identities().run, before.run);
        after.identities().differences(&before)
    };
    assert_eq!(changed(|it| it.artifact.lock = None), ["artifact"]);
    assert_eq!(changed(|it| it.map.mutants[0].replacement.clear()), ["map"]);
    assert_eq!(changed(|it| it.policy.budgets.min_steps += 1), ["policy"]);
}

#[test]
fn workers_follow_the_last_plan_with_the_most_shards() {
    let plans = [6, 3, 4, 6].map(|shard_size| samples::plan(&manifest(6), shard_size));
    assert_eq!(Plan::to_follow(plans.to_vec()).as_ref(), Some(&plans[2]));
    assert_eq!(Plan::to_follow(Vec::new()), None);
}

#[test]
fn the_nearest_tests_are_the_plans_own_and_in_order() {
    let of = |mutant| crate::NearestTests {
        alike: false,
        tests: vec![TestIndex(1)],
        mutant: Ordinal(mutant),
    };
    let valid = Plan { nearest: vec![of(0), of(1)], ..samples::plan(&manifest(2), 2) };
    check(&valid, |it| it.nearest[1] = of(0), "nearest is out of order");
    check(
        &valid,
        |it| it.nearest[1].tests.push(TestIndex(2)),
        "nearest names a mutant outside the map or a test outside `tests`",
    );
}
