//! The verdict that a plain edit gets, for a library that is one file with its own tests.

use std::process::Command;

use serde_json::Value;

use crate::support::Scratch;

pub(super) fn agrees(scratch: &Scratch, report: &Value) {
    let source = String::from_utf8(scratch.read("project/src/lib.rs")).unwrap();
    for mutant in report["mutants"].as_array().unwrap() {
        let expected = match mutant["verdict"].as_str().unwrap() {
            "excluded" => continue,
            "no_coverage" => "survived",
            verdict => verdict,
        };
        let [start, end] = ["start", "end"].map(|key| mutant[key].as_u64().unwrap() as usize);
        scratch.write(
            "edited.rs",
            [&source[..start], mutant["replacement"].as_str().unwrap(), &source[end..]].concat(),
        );
        assert_eq!(verdict(scratch), expected, "{mutant}");
    }
}

fn verdict(scratch: &Scratch) -> &'static str {
    let succeeds = |mut command: Command| {
        command.env("RUST_BACKTRACE", "0").output().unwrap().status.success()
    };
    if !succeeds(
        scratch.command(
            "rustc",
            "--edition=2021 --test --cap-lints=allow -Cstrip=debuginfo edited.rs",
        ),
    ) {
        "unviable"
    } else if succeeds(Command::new(scratch.path("edited"))) {
        "survived"
    } else {
        "killed"
    }
}
