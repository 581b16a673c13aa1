//! Fields that contradict each other.

use crate::samples::{self, manifest};
use crate::{
    Document, DocumentError, Manifest, Ordinal, Partial, ReachIndex, Route, Shard, Split,
    TestIndex, Verdict,
};

#[track_caller]
fn check<D: Document + Clone>(valid: &D, spoil: impl Fn(&mut D), field: &str) {
    let mut document = valid.clone();
    spoil(&mut document);
    match D::decode(&document.encode()).err() {
        Some(DocumentError::Field(error)) => assert_eq!(error.field, field),
        other => panic!("expected an error in {field}, not {other:?}"),
    }
}

#[test]
fn a_manifest_is_sorted() {
    check(&manifest(3), |it| it.map.mutants.swap(0, 1), "map.mutants");
    check(&manifest(3), |it| it.map.mutants[1] = it.map.mutants[0].clone(), "map.mutants");
    check(&manifest(3), |it| it.map.mutants[0].end = 0, "map.mutants");
    check(&manifest(3), |it| it.artifact.files.reverse(), "artifact.files");
}

#[test]
fn a_partial_holds_exactly_what_it_declares() {
    let partial = samples::partial(&manifest(6), Shard::new(1, 2).unwrap());
    check(&partial, |it| it.verdicts.push((Ordinal(6), Verdict::Killed)), "verdicts");
    check(&partial, |it| it.verdicts[1] = it.verdicts[0], "verdicts");
    check(&partial, |it| it.declared.push(Ordinal(6)), "verdicts");
    check(&partial, |it| it.declared.reverse(), "declared");
    check(&partial, |it| it.shard = Shard::new(2, 2).unwrap(), "declared");
    check(&partial, |it| it.identities.map = manifest(7).identities().map, "identities.run");
}

#[test]
fn an_empty_partial_is_valid_and_a_large_manifest_stays_outside() {
    let large = vec![0; crate::MAX_EMBEDDED_BYTES + 1];
    let partial =
        Partial::new(manifest(0).identities(), Shard::WHOLE, Split::Matrix, [].into(), &large);
    assert_eq!(partial.manifest, None);
    assert_eq!(Partial::decode(&partial.encode()), Ok(partial));
}

#[test]
fn a_plan_has_no_index_out_of_range_and_its_shards_partition_the_map() {
    let plan = samples::plan(&manifest(6), 3);
    check(&plan, |it| it.reach[0].push(TestIndex(2)), "reach");
    check(&plan, |it| it.routes[0] = Route::Tests(ReachIndex(1)), "routes");
    check(&plan, |it| it.alike = vec![(Ordinal(1), 1); 2], "alike");
    check(&plan, |it| it.layout.absent = [Ordinal(6)].into(), "layout");
    check(&plan, |it| it.shards[0].push(Ordinal(3)), "shards");
    check(&plan, |it| it.shards[1].push(Ordinal(6)), "shards");
    check(&plan, |it| it.shards[1].clear(), "shards");
    check(&plan, |it| it.shards[1].reverse(), "shards");
    assert_eq!(plan.check(&manifest(6)), Ok(()));
    assert_eq!(plan.check(&manifest(5)).unwrap_err().field, "run");
}

#[test]
fn a_report_agrees_with_itself() {
    let report = samples::report(&manifest(6));
    check(&report, |it| it.verdicts[1] = Verdict::Killed, "totals");
    check(&report, |it| it.totals.killed = u64::MAX, "totals");
    check(&report, |it| it.verdicts.truncate(5), "verdicts");
    check(&report, |it| it.complete = false, "complete");
    check(&report, |it| it.manifest.policy.min_score = None, "identities");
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
