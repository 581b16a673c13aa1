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
    let run = |mut command: Command| command.env("RUST_BACKTRACE", "0").output().unwrap();
    let compile = |lints| {
        let arguments = format!("--edition=2021 --test {lints} -Cstrip=debuginfo edited.rs");
        run(scratch.command("rustc", &arguments))
    };
    // With lints capped, the compiler would never leave an endless loop.
    let strict = compile("-Awarnings");
    let said = String::from_utf8_lossy(&strict.stderr);
    let may_be_linted = !said.contains("long_running_const_eval");
    if !(strict.status.success() || may_be_linted && compile("--cap-lints=allow").status.success())
    {
        "unviable"
    } else if run(Command::new(scratch.path("edited"))).status.success() {
        "survived"
    } else {
        "killed"
    }
}
