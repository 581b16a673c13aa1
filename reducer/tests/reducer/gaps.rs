use mutare_reducer::{Gaps, RunStatus};
use mutare_schema::Verdict::{Killed, Survived, Unmeasured};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Document, Partial, Shard, Split};

use crate::{partial, reduce, shard, some};

fn gaps(documents: &[Vec<u8>]) -> Gaps {
    let reduction = reduce(documents).unwrap();
    assert!(!reduction.report.complete);
    let gaps = reduction.gaps.unwrap();
    assert_eq!(reduction.report.totals.unmeasured as usize, gaps.absent + gaps.unmeasured);
    gaps
}

#[test]
fn a_matrix_names_each_shard_and_its_command() {
    let manifest = manifest(10);
    let begun =
        partial(&manifest, Split::Matrix, "2/5".parse().unwrap(), &[(1, Unmeasured), (6, Killed)]);
    assert_eq!(
        gaps(&[shard(&manifest, "1/5"), begun.encode()]).describe("out"),
        "the run is incomplete: of 10 attempts, 6 missing and 1 unmeasured
missing: shards 3-5 of 5
unfinished: shard 2/5
to finish it, run:
  mutare run --shard 2/5 --store out
  mutare run --shard 3/5 --store out
  mutare run --shard 4/5 --store out
  mutare run --shard 5/5 --store out"
    );
}

#[test]
fn a_plan_names_its_shards_before_any_partial_exists() {
    let manifest = manifest(6);
    let gaps = gaps(&[manifest.encode(), samples::plan(&manifest, 2).encode()]);
    assert_eq!(gaps.missing, [1, 2, 3]);
    let run = manifest.identities().run.short();
    assert_eq!(gaps.commands("s3://b"), [format!("mutare work --store s3://b --run {run}")]);
}

#[test]
fn without_its_plan_a_shard_is_known_to_be_missing_but_not_to_be_unfinished() {
    let manifest = manifest(6);
    let plan = samples::plan(&manifest, 2);
    let begun = partial(&manifest, Split::Plan(plan.id()), "2/3".parse().unwrap(), &[(2, Killed)]);
    let documents = [manifest.encode(), begun.encode(), plan.encode()];
    let shards = |gaps: Gaps| (gaps.missing, gaps.unfinished);
    assert_eq!(shards(gaps(&documents)), (vec![1, 3], vec![2]));
    assert_eq!(shards(gaps(&documents[..2])), (vec![1, 3], vec![]));
}

#[test]
fn of_two_splits_the_one_that_delivered_more_is_described() {
    let manifest = manifest(12);
    let gaps = gaps(&["1/12", "4/12", "2/12", "2/3", "3/3"].map(|it| shard(&manifest, it)));
    assert_eq!((gaps.split, gaps.unfinished), (Some((Split::Matrix, 3)), vec![1]));
}

#[test]
fn a_manifest_alone_asks_for_the_whole_run() {
    assert_eq!(gaps(&[manifest(2).encode()]).commands("out"), ["mutare run --store out"]);
}

#[test]
fn status_tells_done_from_claimed_and_missing() {
    let manifest = manifest(8);
    let (run, plan) = (manifest.identities().run, samples::plan(&manifest, 2));
    let id = plan.id();
    let of = |shard: &str, verdicts| {
        partial(&manifest, Split::Plan(id), shard.parse().unwrap(), verdicts)
    };
    let partials = [
        of("1/4", &[(0, Killed), (1, Survived)]),
        of("2/4", &[(2, Killed)]),
        of("2/4", &[(2, Survived)]),
    ];
    let status = RunStatus::new(&manifest, &[plan], &partials, &[(id, [1, 4].into())].into());
    let expected = format!(
        "run {}: incomplete, 2 of 8 mutants measured
  1 killed, 1 survived, 0 no coverage, 0 unviable, 0 excluded, 0 unmeasured
  1 mutant with two different verdicts, which reducing will reject
  plan {} of 4 shards: 1 done, 2 claimed (2, 4), 1 missing (3)",
        run.short(),
        id.short(),
    );
    assert_eq!(status.to_string(), expected);
}

#[test]
fn a_summary_counts_only_what_there_is() {
    let manifest = manifest(2);
    let unmeasured = gaps(&[some(&manifest, &[(0, Killed), (1, Unmeasured)])]);
    assert_eq!(unmeasured.summary(), "the run is incomplete: of 2 attempts, 1 unmeasured");
    let missing = "the run is incomplete: of 2 attempts, 2 missing
to finish it, run:
  mutare run --store STORE";
    assert_eq!(gaps(&[manifest.encode()]).to_string(), missing);
}

#[test]
fn shards_are_listed_in_ranges_of_three_or_more() {
    let manifest = manifest(9);
    let text =
        gaps(&[shard(&manifest, "3/9"), shard(&manifest, "7/9"), manifest.encode()]).to_string();
    assert!(text.contains("missing: shards 1, 2, 4-6, 8, 9 of 9\n"), "{text}");
}

#[test]
fn a_partial_that_miscounts_its_plans_shards_is_not_placed_by_that_plan() {
    let manifest = manifest(6);
    let plan = samples::plan(&manifest, 2);
    let begun = partial(&manifest, Split::Plan(plan.id()), "4/4".parse().unwrap(), &[(0, Killed)]);
    assert_eq!(gaps(&[begun.encode(), plan.encode()]).missing, [1, 2, 3]);
}

#[test]
fn status_counts_every_verdict_once_and_waits_for_points() {
    let manifest = samples::manifest_with_points(12);
    let status = |partials: &[_]| RunStatus::new(&manifest, &[], partials, &[].into());
    let whole = samples::partial(&manifest, Shard::WHOLE);
    let doubt = partial(&manifest, Split::Matrix, Shard::WHOLE, &[(0, Unmeasured), (12, Killed)]);
    let expected = format!(
        "run {}: complete, 12 of 12 mutants measured
  3 killed, 2 survived, 1 no coverage, 1 unviable, 5 excluded, 0 unmeasured
  matrix of 1 shard: 1 done, 0 claimed, 0 missing",
        manifest.identities().run.short()
    );
    assert_eq!(status(&[doubt.clone(), whole.clone(), whole.clone(), doubt]).to_string(), expected);
    assert!(!status(&[Partial { points: Vec::new(), ..whole }]).complete());
    let half = status(&[samples::partial(&manifest, "1/2".parse().unwrap())]).to_string();
    assert!(half.ends_with("matrix of 2 shards: 1 done, 0 claimed, 1 missing (2)"), "{half}");
}

#[test]
fn status_leaves_out_the_plans_that_the_jobs_of_a_matrix_do_not_follow() {
    let manifest = manifest(2);
    let (whole, halves) = (samples::plan(&manifest, 2), samples::plan(&manifest, 1));
    let lists = |plan: &mutare_schema::Plan, splits: &[Split], claimed: &[u32]| {
        let of = |&split| partial(&manifest, split, Shard::WHOLE, &[]);
        let partials: Vec<_> = splits.iter().map(of).collect();
        let claims = [(plan.id(), claimed.iter().copied().collect())].into();
        let status = RunStatus::new(&manifest, std::slice::from_ref(plan), &partials, &claims);
        status.to_string().contains(&format!("plan {}", plan.id().short()))
    };
    let planned = Split::Plan(halves.id());
    assert!(lists(&whole, &[], &[]));
    assert!(lists(&whole, &[planned], &[]));
    assert!(!lists(&whole, &[Split::Matrix, planned], &[]));
    assert!(lists(&whole, &[Split::Matrix], &[1]));
    assert!(lists(&halves, &[Split::Matrix], &[]));
}
