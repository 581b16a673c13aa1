//! What must hold for the reading of any output.

use std::sync::LazyLock;
use std::time::Duration;

use camino::Utf8Path;
use mutare_language::Status;
use mutare_sandbox::{End, Finished};
use mutare_schema::RelPath;
use regex_lite::Regex;

use super::Reader;
use super::run::CommandRun;

const RESULTS: &str = "results.xml";

static READERS: LazyLock<[Reader; 3]> = LazyLock::new(|| {
    let pattern = Regex::new(r"^(?<passed>\S*) ok, (?<failed>\S*) bad").expect("it is valid");
    [Reader::KnownRunners, Reader::Pattern(pattern), Reader::Junit(path(RESULTS))]
});

pub fn output(bytes: &[u8], root: &Utf8Path) {
    std::fs::write(root.join(RESULTS), bytes).expect("the scratch folder takes a file");
    for (reader, code) in READERS.iter().flat_map(|reader| [(reader, 0), (reader, 1)]) {
        let finished =
            Finished { end: End::Exited(code), output: bytes.into(), elapsed: Duration::ZERO };
        let Ok(run) = CommandRun::of_tests(finished, reader, root, Some(&path("src/cart.py")))
        else {
            continue;
        };
        assert!(code == 0 || run.status != Status::Passed, "a command that failed has passed");
        assert!(run.output.contains(run.tail()));
    }
}

fn path(name: &str) -> RelPath {
    RelPath::new(name).expect("it is a plain path")
}

#[test]
fn no_seed_and_no_splice_of_two_trips_the_reader() {
    mutare_language::samples::with_seeds("output", output);
}
