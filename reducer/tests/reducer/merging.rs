use mutare_reducer::{Options, Rejection};
use mutare_schema::Verdict::{Excluded, Killed, Survived, Unmeasured};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Document, Exit, Partial, Reason, Report, Shard};

use crate::{reduce, reduce_with, shard, some};

#[track_caller]
fn rejected(documents: &[Vec<u8>]) -> String {
    let rejection = reduce(documents).unwrap_err();
    assert_eq!(rejection.exit(), Exit::Rejected);
    rejection.to_string()
}

#[test]
fn a_measured_verdict_fills_an_unmeasured_one_and_is_no_duplicate() {
    let manifest = manifest(2);
    let first = some(&manifest, &[(0, Unmeasured), (1, Survived)]);
    let second = some(&manifest, &[(0, Killed), (1, Unmeasured)]);
    let reduction = reduce(&[first, second]).unwrap();
    assert_eq!(reduction.report, Report::new(manifest, vec![Killed, Survived]));
    assert_eq!((reduction.gaps, reduction.duplicates), (None, vec![]));
}

#[test]
fn a_conflict_names_the_mutant_both_files_and_the_way_out() {
    let manifest = manifest(2);
    let message = rejected(&[
        some(&manifest, &[(1, Killed)]),
        some(&manifest, &[(1, Excluded(Reason::Unsafe))]),
        manifest.encode(),
    ]);
    let id = manifest.map.mutants[1].id.short();
    for part in
        [&id, "src/lib.rs:5:7", "killed in a", "excluded (unsafe) in b", "delete both files"]
    {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn duplicates_are_mentioned_or_denied_but_copies_of_the_manifest_are_none() {
    let manifest = manifest(4);
    let deny =
        |documents: &[_]| reduce_with(Options { deny_duplicates: true, run: None }, documents);
    let (whole, copy) = (shard(&manifest, "1/1"), manifest.encode());
    assert!(deny(&[whole.clone(), copy.clone(), copy]).is_ok());

    let twice = [whole.clone(), whole.clone()];
    assert_eq!(reduce(&twice).unwrap().duplicates[0].to_string(), "b is a duplicate of a");
    assert_eq!(deny(&twice).unwrap_err().exit(), Exit::Rejected);
    let overlap = deny(&[whole, shard(&manifest, "1/2")]).unwrap_err().to_string();
    let either = ["a duplicates 2 attempts of b", "b duplicates 2 attempts of a"];
    assert!(
        either.contains(&overlap.trim_start_matches("duplicates are denied:\n  ")),
        "{overlap}"
    );
}

#[test]
fn a_second_run_is_rejected_by_file_and_field_unless_one_is_picked() {
    let (ours, mut theirs) = (manifest(4), manifest(4));
    (theirs.policy.min_score, theirs.artifact.lock) = (None, None);
    let documents = [shard(&ours, "1/2"), shard(&ours, "2/2"), shard(&theirs, "1/1")];
    let message = rejected(&documents);
    assert!(message.contains(&format!("{}: 2 documents, such as ", ours.identities().run.short())));
    assert!(
        message.ends_with(
            "1 document with another artifact and policy (Cargo.lock differs), such as c"
        )
    );

    let swapped = [shard(&ours, "1/1"), shard(&theirs, "1/2"), shard(&theirs, "2/2")];
    assert!(rejected(&swapped).ends_with("(Cargo.lock differs), such as a"));

    let pick = |run: &str| {
        reduce_with(Options { run: Some(run.into()), ..Options::default() }, &documents)
    };
    for manifest in [ours, theirs] {
        let prefix = manifest.identities().run.short().to_uppercase();
        let reduction = pick(&prefix).unwrap();
        assert_eq!((reduction.report, reduction.duplicates), (samples::report(&manifest), vec![]));
    }
    assert_eq!(pick("nothing").unwrap_err().exit(), Exit::Usage);
}

#[test]
fn an_attempt_outside_the_map_is_rejected() {
    assert_eq!(
        rejected(&[some(&manifest(2), &[(0, Killed), (2, Killed)])]),
        "rejected 1 file:\n  a: field `declared` holds attempt 2, which is outside the map of 2 mutants"
    );
}

#[test]
fn a_partial_that_carries_another_manifest_is_rejected() {
    let ours = samples::partial(&manifest(2), Shard::WHOLE);
    let partial = Partial { manifest: Some(manifest(3).encode()), ..ours };
    assert!(
        rejected(&[partial.encode()]).contains("a: field `manifest` has another artifact and map")
    );
    let partial = Partial { manifest: Some(b"junk".to_vec()), ..partial };
    assert!(
        rejected(&[partial.encode()]).ends_with("`manifest` is refused: not a mutare document")
    );
}

#[test]
fn a_plan_for_another_map_is_rejected() {
    let mut plan = samples::plan(&manifest(3), 2);
    plan.run = manifest(2).identities().run;
    assert!(rejected(&[manifest(2).encode(), plan.encode()]).contains("b: field `routes`"));
}

#[test]
fn every_bad_file_is_named_even_when_the_rest_are_complete() {
    let manifest = manifest(2);
    let report = samples::report(&manifest).encode();
    let message = rejected(&[shard(&manifest, "1/1"), b"junk".to_vec(), report]);
    assert!(message.contains("b: not a mutare document"), "{message}");
    assert!(message.contains("c: is a report document"), "{message}");
}

#[test]
fn a_partial_without_its_manifest_needs_the_manifest_file() {
    let manifest = manifest(2);
    let bare = Partial { manifest: None, ..samples::partial(&manifest, Shard::WHOLE) }.encode();
    let documents = [bare, manifest.encode()];
    assert_eq!(reduce(&documents[..1]), Err(Rejection::NoManifest(manifest.identities().run)));
    assert_eq!(reduce(&documents).unwrap().report, samples::report(&manifest));
}

#[test]
fn no_evidence_is_an_incomplete_run() {
    assert_eq!(reduce(&[]).unwrap_err().exit(), Exit::Incomplete);
}

#[test]
fn a_plan_alone_names_a_run_that_lacks_its_manifest() {
    let plan = samples::plan(&manifest(2), 2);
    assert_eq!(reduce(&[plan.encode()]), Err(Rejection::NoManifest(plan.run)));
}

#[test]
fn documents_of_a_run_that_is_not_picked_are_passed_over() {
    let (ours, theirs) = (manifest(2), manifest(3));
    let documents = [
        shard(&ours, "1/1"),
        samples::plan(&theirs, 2).encode(),
        samples::notes(&theirs).encode(),
        samples::evidence(&theirs).encode(),
    ];
    let options = Options { run: Some(ours.identities().run.short()), ..Options::default() };
    assert_eq!(reduce_with(options.clone(), &documents).unwrap().report, samples::report(&ours));
    assert_eq!(reduce_with(options, &[]), Err(Rejection::NoEvidence));
}

#[test]
fn a_long_list_of_faults_is_cut_after_ten() {
    let junk = |files: u8| rejected(&Vec::from_iter((0..files).map(|byte| vec![byte])));
    assert_eq!((junk(10).lines().count(), junk(10).contains("more")), (11, false));
    assert_eq!(junk(13).lines().skip(11).collect::<Vec<_>>(), ["  and 3 more"]);
}

#[test]
fn of_copies_the_first_by_name_is_named() {
    let (whole, junk) = (shard(&manifest(1), "1/1"), b"junk".to_vec());
    assert_eq!(rejected(&[junk.clone(), junk]), "rejected 1 file:\n  a: not a mutare document");
    let duplicates = reduce(&[whole.clone(), whole.clone(), whole]).unwrap().duplicates;
    let lines: Vec<_> = duplicates.iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["b is a duplicate of a", "c is a duplicate of a"]);
}
