use super::fields::check;
use crate::samples::{self, manifest, path};
use crate::{Bundle, Document, Ordinal, Route, Totals, Verdict, inspect};

#[test]
fn a_bundle_is_canonical_and_can_be_inspected() {
    let bundle = samples::bundle(&samples::plan(&manifest(2), 2));
    let bytes = bundle.encode();
    assert_eq!(super::golden::skip_canonical(&bytes), Some(&[][..]));
    assert_eq!(Bundle::decode(&bytes), Ok(bundle));
    assert!(inspect(&bytes).unwrap().contains("target/b/out"));
}

#[test]
fn no_archive_leaves_its_folder_or_lies_in_another() {
    let valid = samples::bundle(&samples::plan(&manifest(2), 2));
    let (disorder, nested) =
        ("archives is out of order or repeats a path", "archives holds one inside another");
    check(&valid, |it| it.nest = path("../up"), "nest leaves its folder");
    check(&valid, |it| it.archives.swap(0, 1), disorder);
    check(&valid, |it| it.archives[1] = it.archives[0].clone(), disorder);
    check(
        &valid,
        |it| it.archives[0].path = path("../up"),
        "archives holds a path that leaves its folder",
    );
    check(&valid, |it| it.archives[2].path = path("target/a/b/c"), nested);
    check(&valid, |it| it.archives[0].path = path("target"), nested);
}

#[test]
fn a_layout_is_told_from_another_by_its_digest() {
    let mut plan = samples::plan(&manifest(2), 2);
    let before = plan.layout.digest();
    assert_eq!(
        before.to_string(),
        "0f7ba028666744e6e9c62fb37f508df8fab1386e062f531b2b8310fb5de2cc10"
    );
    plan.layout.absent.insert(Ordinal(1));
    assert_ne!(plan.layout.digest(), before);
}

#[test]
fn only_a_plain_edit_that_has_tests_to_run_needs_a_build() {
    let mut plan = samples::plan(&manifest(3), 3);
    plan.routes = vec![Route::Tests(crate::ReachIndex(0)); 3];
    plan.routes[2] = Route::Settled(Verdict::NoCoverage);
    plan.layout.absent = [1, 2].map(Ordinal).into();
    let states =
        [0, 1, 2].map(|it| (plan.needs_a_build(Ordinal(it)), plan.is_settled(Ordinal(it))));
    assert_eq!(states, [(false, false), (true, false), (false, true)]);
}

#[test]
fn totals_add_up() {
    let [once, twice] = [1, 2].map(|times| {
        let verdicts = (0..12).map(Ordinal).map(samples::verdict).chain([Verdict::Unmeasured]);
        Totals::of(&Vec::from_iter(verdicts).repeat(times))
    });
    let mut sum = once;
    sum += once;
    assert_eq!(sum, twice);
}
