use mutare_reducer::{Rejection, write_json};
use mutare_schema::samples::{self, manifest_with_points};
use mutare_schema::{Document, Partial, Report, Shard, Sighting};

use crate::{plain, reduce, shard, write_terminal};

fn summary(report: &Report) -> String {
    let text = plain(|out| write_terminal(report, |_| None, out));
    text[text.find("Coverage: ").unwrap()..].to_owned()
}

#[test]
fn any_splits_merge_to_the_same_bytes() {
    let manifest = manifest_with_points(7);
    let splits: [&[&str]; 4] =
        [&["1/1"], &["2/2", "1/2"], &["4/4", "1/2", "2/4"], &["1/3", "1/1", "3/3", "9/9"]];
    for shards in splits {
        let documents: Vec<_> = shards.iter().map(|which| shard(&manifest, which)).collect();
        assert_eq!(
            reduce(&documents).unwrap().report.encode(),
            samples::report(&manifest).encode()
        );
    }
}

#[test]
fn hits_are_united_and_a_sound_probe_settles_a_doubt() {
    let manifest = manifest_with_points(4);
    let whole = samples::partial(&manifest, Shard::WHOLE);
    for weaker in [Sighting::Doubtful, Sighting::NotCompiled] {
        let other = Partial { points: vec![weaker; whole.points.len()], ..whole.clone() };
        let report = reduce(&[other.encode(), whole.encode()]).unwrap().report;
        assert_eq!(report, samples::report(&manifest));
    }
}

#[test]
fn a_shard_that_lacks_only_its_points_is_named() {
    let manifest = manifest_with_points(4);
    let bare =
        Partial { points: Vec::new(), ..samples::partial(&manifest, "2/2".parse().unwrap()) };
    let reduction = reduce(&[shard(&manifest, "1/2"), bare.encode()]).unwrap();
    assert!(!reduction.report.complete);
    assert!(summary(&reduction.report).starts_with("Coverage: functions unmeasured"));
    assert_eq!(
        reduction.gaps.unwrap().describe("out"),
        "the run is incomplete: it lacks 16 coverage points\nunfinished: shard 2/2\n\
         to finish it, run:\n  mutare run --shard 2/2 --store out"
    );
}

#[test]
fn a_forged_witness_or_a_point_of_another_shard_is_rejected() {
    let manifest = manifest_with_points(4);
    let forgeries: [fn(&mut Vec<Sighting>); 3] = [
        |points| points[15] = points[7].clone(),
        |points| points.push(Sighting::Hit),
        |points| points.truncate(8),
    ];
    for forge in forgeries {
        let mut partial = samples::partial(&manifest, "1/2".parse().unwrap());
        forge(&mut partial.points);
        let rejection = reduce(&[partial.encode()]).unwrap_err();
        assert!(matches!(rejection, Rejection::Faults(_)), "{rejection}");
        assert!(rejection.to_string().contains("a: field `points`"), "{rejection}");
    }
}

#[test]
fn the_summary_and_the_json_give_each_dimension_apart() {
    let mut manifest = manifest_with_points(4);
    manifest.map.points.iter_mut().for_each(|routine| routine.arms.clear());
    let report = samples::report(&manifest);
    let expected = "Coverage: functions 66.6% (2/3), statements 66.6% (2/3), arms and clauses not \
        applicable\n  decision outcomes 50% (3/6), condition outcomes 50% (3/6), MC/DC 33.3% (1/3)\n";
    assert!(summary(&report).starts_with(expected), "{}", summary(&report));

    let mut json = Vec::new();
    write_json(&report, &mut json).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let tally = serde_json::json!({"hit": 1, "total": 3, "unknown": 0, "excluded": 1});
    assert_eq!(json["coverage"]["mcdc"], tally);
    assert_eq!(json["points"][6]["witness"], serde_json::json!(["T", "F"]));
}
