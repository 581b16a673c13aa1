//! Having rustdoc compile the doctests of an older edition together, as it does from 2024 on.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::linked_code;

/// Asks the wrapper of rustdoc for that.
pub(crate) const MERGE_DOCTESTS: &str = "MUTARE_MERGE_DOCTESTS";
/// Set for a rustdoc that would not have merged them by itself.
const WAS_ASKED: &str = "MUTARE_ASKED_TO_MERGE";
const UNSTABLE: &str = "RUSTC_BOOTSTRAP";

pub(super) fn ask_of(rustdoc: &mut Command, arguments: &[OsString]) {
    let editions = ["--edition=2015", "--edition=2018", "--edition=2021"];
    let is_older = arguments.iter().any(|it| editions.iter().any(|edition| it == edition));
    if is_older && env::var_os(UNSTABLE).is_none() {
        rustdoc.args(["-Zunstable-options", "--merge-doctests=auto"]);
        // The harness needs these features. A doctest must not compile for any other being allowed.
        rustdoc.arg("--doctest-build-arg=-Zallow-features=rustc_attrs,test");
        rustdoc.env(UNSTABLE, "1").env(WAS_ASKED, "1");
    }
}

/// Whether a doctest has this variable only because of the merging.
pub(super) fn has_added(variable: &OsStr) -> bool {
    variable == MERGE_DOCTESTS
        || variable == WAS_ASKED
        || variable == UNSTABLE && env::var_os(WAS_ASKED).is_some()
}

/// Whether one of the doctests in `program` may act on the others. rustdoc has their code in a
/// library beside it.
pub(super) fn may_have_tied_doctests(program: &Path) -> bool {
    let files = program.parent().and_then(|it| it.read_dir().ok()).into_iter().flatten().flatten();
    let mut libraries =
        files.map(|it| it.path()).filter(|it| it.extension() == Some("rlib".as_ref())).peekable();
    env::var_os(WAS_ASKED).is_some()
        && (libraries.peek().is_none() || libraries.any(|it| linked_code::may_act_or_replace(&it)))
}
