//! What the jobs of a run saw of its tests.

use mutare_reducer::Rejection;
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Digest, Document, Exit, Plan, ProbedTest};

use crate::{reduce, shard};

/// Reduces a run with two plans that have traces.
fn reduce_with_both_plans(change: impl Fn(&mut [Plan; 2])) -> Result<(), Rejection> {
    let manifest = manifest(2);
    let mut plans = [1, 2].map(|shard_size| samples::plan(&manifest, shard_size));
    for test in plans.iter_mut().flat_map(|plan| &mut plan.tests) {
        test.trace = Some(Digest::of_content(test.name.as_bytes()));
    }
    change(&mut plans);
    reduce(&[plans[0].encode(), plans[1].encode(), shard(&manifest, "1/1")]).map(drop)
}

fn reduce_with_plans(change_the_second: impl Fn(&mut Plan)) -> Result<(), Rejection> {
    reduce_with_both_plans(|plans| change_the_second(&mut plans[1]))
}

#[test]
fn jobs_in_which_a_test_did_something_else_do_not_merge() {
    let tests = samples::plan(&manifest(2), 2).tests;
    let (first, second) =
        (tests.iter().map(|it| it.name.as_str()).min().unwrap(), tests[1].name.as_str());
    let changes: [(fn(&mut Plan), _); 3] = [
        (|it| it.tests.iter_mut().for_each(|it| it.trace = Some(Digest::of_content(b""))), first),
        (|it| it.tests[1].variables = ["DATABASE_URL".into()].into(), second),
        (|it| it.tests.push(ProbedTest { name: "zebra".into(), ..Default::default() }), "zebra"),
    ];
    for (change, test) in changes {
        let rejection = reduce_with_plans(change).unwrap_err();
        assert_eq!(rejection.exit(), Exit::Rejected);
        let message = rejection.to_string();
        assert!(message.starts_with(&format!("`{test}` did not do the same")), "{message}");
        assert!(message.contains("\n  a") && message.contains("\n  b"), "{message}");
    }
}

#[test]
fn jobs_merge_if_their_tests_differ_only_in_time_or_have_no_trace() {
    reduce_with_plans(|it| it.tests[0].micros += 1).unwrap();
    for lacking in [0, 1] {
        reduce_with_both_plans(|plans| plans[lacking].tests[0].trace = None).unwrap();
    }

    reduce_with_plans(|it| {
        it.tests.iter_mut().for_each(|test| test.trace = None);
        it.tests.push(ProbedTest { name: "zebra".into(), ..Default::default() });
    })
    .unwrap();
}

#[test]
fn the_flaky_tests_of_all_shards_are_named() {
    let partials = [("1/2", "a"), ("2/2", "b")].map(|(shard, test)| {
        let mut partial = samples::partial(&manifest(4), shard.parse().unwrap());
        partial.flaky.insert(test.into());
        partial.encode()
    });
    assert_eq!(reduce(&partials).unwrap().flaky, ["a".into(), "b".into()].into());
}
