use mutare_reducer::{Gaps, Status};
use mutare_schema::Verdict::{Killed, Survived, Unmeasured};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Document, Split};

use crate::{partial, reduce, shard};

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
    let documents = [begun.encode(), plan.encode()];
    let shards = |gaps: Gaps| (gaps.missing, gaps.unfinished);
    assert_eq!(shards(gaps(&documents)), (vec![1, 3], vec![2]));
    assert_eq!(shards(gaps(&documents[..1])), (vec![1, 3], vec![]));
}

#[test]
fn of_two_splits_the_one_that_delivered_more_is_described() {
    let manifest = manifest(12);
    let gaps = gaps(&[shard(&manifest, "1/12"), shard(&manifest, "2/3"), shard(&manifest, "3/3")]);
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
    let status = Status::new(&manifest, &[plan], &partials, &[(id, [1, 4].into())].into());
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
