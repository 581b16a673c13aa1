//! When a view is written, and when it is not.

use mutare_reducer::Format;
use mutare_schema::samples;

use super::{EVERY_FORMAT, awkward, awkward_views, example, publish, text};
use crate::support::Scratch;

fn views_in(scratch: &Scratch, out: &str) -> Vec<&'static str> {
    let exists = |format: &Format| scratch.path(out).join(format.file_name()).exists();
    Format::ALL.into_iter().filter(exists).map(Format::name).collect()
}

#[test]
fn a_run_and_its_merged_shards_give_the_same_views() {
    let scratch = example();
    scratch.mutare(&format!("run project --out whole {EVERY_FORMAT}")).exits(0);
    for shard in ["2/2", "1/2"] {
        scratch.mutare(&format!("run project --shard {shard} --store shards")).exits(0);
    }
    scratch.mutare(&format!("reduce shards --source project --out merged {EVERY_FORMAT}")).exits(0);
    for name in Format::ALL.map(Format::file_name) {
        let [whole, merged] =
            ["whole", "merged"].map(|out| text(&scratch, &format!("{out}/{name}")));
        assert!(whole == merged, "{name} differs");
        assert!(
            !whole.contains(scratch.path("").to_str().unwrap()),
            "{name} names this machine's folder"
        );
    }
    assert!(text(&scratch, "whole/report.md").contains("+ if order_cents > 5_000 {"));
}

#[test]
fn an_earlier_runs_views_are_removed_and_the_users_files_are_not() {
    let scratch = awkward_views();
    assert_eq!(views_in(&scratch, "out").len(), Format::ALL.len());
    scratch.reduce("store --out out --format JUnit").exits(0);
    assert_eq!(views_in(&scratch, "out"), ["junit"]);

    scratch.write("out/report.md", "my notes");
    scratch.write("store/torn.partial.cbor", "torn");
    scratch.reduce("store --out out --format junit").exits(5);
    assert_eq!(views_in(&scratch, "out"), ["markdown"]);
    assert_eq!(text(&scratch, "out/report.md"), "my notes");
}

#[test]
fn an_incomplete_run_says_so_in_a_view_or_writes_none() {
    let scratch = awkward(&[0]);
    let ran = scratch.reduce(&format!("store --source project --out out {EVERY_FORMAT}"));
    ran.exits(4)
        .says("report.sarif is not written")
        .prints("::error title=mutare::the report is incomplete");
    assert_eq!(views_in(&scratch, "out"), ["html", "stryker", "junit", "markdown", "github"]);
    assert!(text(&scratch, "out/report.md").contains("The report is incomplete"));
}

#[test]
fn a_view_that_lacks_the_measured_source_says_so() {
    let scratch = awkward(&[]);
    scratch.write("src/lib.rs", "fn of_another_commit() {}");
    let ran = scratch.reduce("store --out out --format html --format markdown,stryker").exits(2);
    ran.says("report.stryker.json is not written: it needs the measured source of src/lib.rs and 1 other file")
        .says("report.html shows only the mutated spans")
        .says("--source");
    assert_eq!(views_in(&scratch, "out"), ["html", "markdown"]);
    assert!(!text(&scratch, "out/report.html").contains("of_another_commit"));
    assert!(text(&scratch, "out/report.md").contains("show only the mutated spans"));
    scratch.reduce("store --out out --format html --source .").exits(5).says("src/lib.rs");
}

#[test]
fn a_run_with_nothing_in_it_still_writes_every_view() {
    let scratch = Scratch::empty();
    publish(&scratch, samples::manifest(0), &[], &[]);
    let ran = scratch.reduce(&format!("store --out out {EVERY_FORMAT}")).exits(0);
    ran.says("report.lcov lists no file: coverage is not applicable")
        .prints("Score not applicable");
    assert_eq!(views_in(&scratch, "out").len(), Format::ALL.len());
}

#[test]
fn a_view_that_cannot_be_had_is_refused_before_any_work() {
    let scratch = Scratch::empty();
    scratch.mutare("run --format pdf").exits(2).says("possible values: html");
    scratch.mutare("run --format html --shard 1/2").exits(2).says("--shard");
    scratch.mutare("run --format sarif --path-prefix /abs").exits(2).says("is absolute");
}
