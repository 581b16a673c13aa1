//! What a run measures and demands: diffs, settings, exclusions and retries.

mod exclusions;
mod in_diff;
mod retry;
mod settings;
mod since;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{Ran, Scratch};

/// The test of `small` misses its boundary, and `unused` has none.
const LIBRARY: &str = "\
pub fn small(n: u8) -> bool {
    n < 10
}
pub fn double(n: u8) -> u8 {
    n + n
}
pub fn unused(n: u8) -> bool {
    n == 3
}
#[test] fn smalls() { assert!(small(1) && !small(200)); }
#[test] fn doubles() { assert_eq!(double(3), 6); }
";

fn mutants(document: &Value) -> impl Iterator<Item = &Value> {
    document["mutants"].as_array().unwrap().iter()
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}

#[track_caller]
fn list(scratch: &Scratch, arguments: &str) -> Value {
    scratch.mutare(&format!("list --json {arguments}")).exits(0).stdout.parse().unwrap()
}

/// The distinct values of a field among the mutants, in order and with spaces between.
fn distinct(document: &Value, field: &str) -> String {
    let values: BTreeSet<_> = mutants(document).map(|mutant| text(mutant, field)).collect();
    Vec::from_iter(values).join(" ")
}

/// The items that have mutants.
#[track_caller]
fn items(scratch: &Scratch, arguments: &str) -> String {
    distinct(&list(scratch, arguments), "item")
}

fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let before = String::from_utf8(scratch.read(file)).unwrap();
    assert!(before.contains(old), "no `{old}` in {file}");
    scratch.write(file, before.replacen(old, new, 1));
}

/// `arguments` are split at spaces.
#[track_caller]
pub(crate) fn git(scratch: &Scratch, folder: &str, arguments: &str) -> Vec<u8> {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    git.args(arguments.split(' ')).current_dir(scratch.path(folder));
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    let output = git.output().unwrap();
    Ran::from(output.clone()).exits(0);
    output.stdout
}

pub(crate) fn commit(scratch: &Scratch, folder: &str) {
    git(scratch, folder, "add --all");
    git(scratch, folder, "commit --message change");
}

/// [`LIBRARY`] in `project`, on the branch `main` of a repository in `top`.
fn repository(top: &str) -> Scratch {
    let scratch = Scratch::of_library(LIBRARY);
    scratch.write(".gitignore", "/cache\n/*.diff\n");
    git(&scratch, top, "init --initial-branch main");
    commit(&scratch, top);
    scratch
}
