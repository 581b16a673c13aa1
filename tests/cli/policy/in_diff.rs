//! `--in-diff`, with diffs as git, other tools and editors leave them.

use std::fs::{self, File};

use super::{LIBRARY, commit, edit, git, items, list, mutants, repository, text};
use crate::support::{MUTARE, Ran, Scratch};

const LIB: &str = "project/src/lib.rs";
const IN_DIFF: &str = "project --in-diff change.diff";

/// A repository whose work tree has changed the body of `double`.
fn changed(top: &str) -> Scratch {
    let scratch = repository(top);
    edit(&scratch, LIB, "n + n", "n * 2");
    scratch
}

#[track_caller]
fn selects(scratch: &Scratch, diff: impl AsRef<[u8]>) -> String {
    scratch.write("change.diff", diff);
    items(scratch, IN_DIFF)
}

#[track_caller]
fn refused(scratch: &Scratch, diff: impl AsRef<[u8]>, cause: &str) {
    scratch.write("change.diff", diff);
    scratch.mutare(&format!("list {IN_DIFF}")).exits(2).says(cause);
}

#[test]
fn what_a_failed_command_leaves_in_a_pipe_gets_a_warning() {
    let scratch = Scratch::of_library(LIBRARY);
    scratch.mutare("list project --in-diff -").exits(0).says("the diff is empty");
}

#[test]
fn a_mutant_in_scope_has_the_id_that_it_has_in_a_whole_run() {
    let body = "pub fn f(n: u8) -> u8 {\n    let a = n + 1;\n    let b = n + 1;\n    a * b\n}\n";
    let scratch = Scratch::of_library(body);
    scratch.write(
        "change.diff",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -2,0 +3 @@\n+    let b = n + 1;\n",
    );
    let (whole, scoped) = (list(&scratch, "project"), list(&scratch, IN_DIFF));
    let touches = |it: &&serde_json::Value| it["line"] == 3 || it["operator"] == "function_body";
    let expected: Vec<_> = mutants(&whole).filter(touches).collect();
    assert!(expected.iter().any(|mutant| text(mutant, "operator") == "arithmetic"));
    assert_eq!(Vec::from_iter(mutants(&scoped)), expected);
}

#[test]
fn a_diff_with_nothing_to_mutate_builds_nothing_and_still_reports() {
    let scratch = Scratch::of_library(&format!("{LIBRARY}use does::not::build;\n"));
    scratch.write("project/README.md", "new\n");
    for diff in ["", "\u{feff}\r\n", "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-old\n+new\n"]
    {
        scratch.write("change.diff", diff);
        scratch.mutare(&format!("run {IN_DIFF} --min-score 100")).exits(0).prints("not applicable");
        let report = scratch.report("mutare.out");
        assert_eq!((mutants(&report).count(), &report["complete"]), (0, &true.into()));
    }
    scratch.mutare(&format!("run {IN_DIFF} --min-score 100 --shard 1/2 --store s")).exits(0);
    scratch.reduce("s --out reduced").exits(0).prints("not applicable");
    scratch.assert_same_report("mutare.out", "reduced");
    scratch.mutare(&format!("list {IN_DIFF} --file lib.rs")).exits(0);
    scratch.mutare(&format!("list {IN_DIFF} --file typo.rs")).exits(2).says("typo.rs");
}

#[test]
fn deleted_and_renamed_files_add_only_the_lines_that_changed() {
    let scratch = repository("project");
    let moved = LIBRARY.replace("small", "tiny");
    scratch.write(LIB, "mod gone;\nmod old;\n");
    scratch.write("project/src/gone.rs", "pub fn gone() -> bool { true }\n");
    scratch.write("project/src/old.rs", &moved);
    commit(&scratch, "project");
    scratch.write(LIB, "mod new;\n");
    git(&scratch, "project", "rm src/gone.rs");
    git(&scratch, "project", "mv src/old.rs src/new.rs");
    assert_eq!(selects(&scratch, git(&scratch, "project", "diff HEAD")), "");
    edit(&scratch, "project/src/new.rs", "n < 10", "n < 11");
    assert_eq!(selects(&scratch, git(&scratch, "project", "diff HEAD")), "tiny");
    assert_eq!(items(&scratch, "project --since HEAD"), "tiny");
}

#[test]
fn binary_files_links_and_text_that_is_not_utf_8_do_no_harm() {
    let scratch = changed("project");
    scratch.write("project/logo.png", b"\x89PNG\0\x01\n@@ -1 +1 @@\n");
    scratch.write("project/latin.txt", b"caf\xe9\n++ b/src/lib.rs\n");
    std::os::unix::fs::symlink("nowhere", scratch.path("project/link")).unwrap();
    git(&scratch, "project", "add --all");
    for form in ["diff HEAD", "diff --binary HEAD"] {
        assert_eq!(selects(&scratch, git(&scratch, "project", form)), "double");
    }
    assert_eq!(items(&scratch, "project --since HEAD"), "double");
}

#[test]
fn a_source_file_that_the_diff_calls_binary_counts_whole() {
    let scratch = changed("project");
    scratch.write("project/.gitattributes", "*.rs -diff\n");
    assert_eq!(selects(&scratch, git(&scratch, "project", "diff")), "double small unused");
    assert_eq!(items(&scratch, "project --since HEAD"), "double");
}

#[test]
fn paths_may_be_quoted_or_hold_spaces() {
    let scratch = repository("project");
    scratch.write(LIB, "#[path = \"é\\t\\\".rs\"] mod a;\n#[path = \"b c.rs\"] mod b;\n");
    scratch.write("project/src/é\t\".rs", "pub fn quoted() -> bool { true }\n");
    scratch.write("project/src/b c.rs", "pub fn spaced() -> bool { true }");
    git(&scratch, "project", "add --all");
    assert_eq!(selects(&scratch, git(&scratch, "project", "diff HEAD")), "quoted spaced");
}

#[test]
fn crlf_and_a_byte_order_mark_in_the_diff_or_the_source_change_nothing() {
    let scratch = changed("project");
    let windows =
        |bytes| format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
    let diff = git(&scratch, "project", "diff --unified=9");
    assert_eq!(selects(&scratch, windows(diff.clone())), "double");
    assert_eq!(selects(&scratch, String::from_utf8_lossy(&diff).replace('\n', " \n")), "double");
    scratch.write(LIB, windows(scratch.read(LIB)));
    assert_eq!(selects(&scratch, diff), "double");
}

#[test]
fn prefixes_may_be_missing_or_others_and_the_diff_may_be_mail_or_piped() {
    let scratch = changed("project");
    for form in ["diff --no-prefix", "-c diff.mnemonicPrefix=true diff", "diff --unified=0"] {
        assert_eq!(selects(&scratch, git(&scratch, "project", form)), "double", "{form}");
    }
    let hunk = "@@ -5 +5 @@\n-    n + n\n+    n * 2\n";
    for name in ["src/lib.rs", "./src/lib.rs", scratch.path(LIB).to_str().unwrap()] {
        let plain = format!("--- old/lib.rs\t2020-01-01\n+++ {name}\t2020-01-02\n{hunk}");
        assert_eq!(selects(&scratch, plain), "double", "{name}");
    }
    commit(&scratch, "project");
    assert_eq!(selects(&scratch, git(&scratch, "project", "format-patch --stdout -1")), "double");
    let mut piped = scratch.command(MUTARE, "list project --in-diff -");
    piped.stdin(File::open(scratch.path("change.diff")).unwrap());
    Ran::from(piped.output().unwrap()).exits(0).prints("in double");
}

#[test]
fn paths_may_start_at_a_repository_root_above_the_project() {
    let scratch = repository(".");
    scratch.write("src/lib.rs", "another project\nwith the same path\n");
    git(&scratch, ".", "add --all");
    assert_eq!(selects(&scratch, git(&scratch, ".", "diff HEAD")), "");
    edit(&scratch, LIB, "n + n", "n * 2");
    for form in ["diff HEAD", "diff --no-prefix HEAD", "diff --relative HEAD"] {
        assert_eq!(selects(&scratch, git(&scratch, "project", form)), "double", "{form}");
    }
    assert_eq!(items(&scratch, "project --since HEAD"), "double");
}

#[test]
fn a_diff_of_another_commit_is_refused() {
    for top in ["project", "."] {
        let scratch = changed(top);
        let diff = git(&scratch, top, "diff");
        refused(&scratch, git(&scratch, top, "diff -R"), "line 5 of a/");
        edit(&scratch, LIB, "pub fn small", "\npub fn small");
        refused(&scratch, &diff, "does not match the checkout: line 2 of b/");
        fs::rename(scratch.path(LIB), scratch.path("project/src/main.rs")).unwrap();
        refused(&scratch, &diff, "it has no file b/");
    }
}

#[test]
fn what_is_no_whole_diff_is_refused() {
    let scratch = changed("project");
    let diff = String::from_utf8(git(&scratch, "project", "diff")).unwrap();
    refused(&scratch, "<html>404</html>", "not a unified diff");
    refused(&scratch, git(&scratch, "project", "diff --stat"), "not a unified diff");
    refused(&scratch, git(&scratch, "project", "diff --color"), "colour codes");
    refused(&scratch, b"\xff\xfed\0i\0", "UTF-16");
    refused(&scratch, &diff[..diff.find("+    n").unwrap()], "cannot be read");
    refused(&scratch, diff.replace("\n@@", "\njunk\n@@"), "a hunk follows neither");
    scratch.mutare("list project --in-diff absent.diff").exits(2).says("absent.diff");
}

#[test]
fn a_series_of_commits_selects_what_their_whole_diff_does() {
    let scratch = repository("project");
    let function = |n: u32| format!("pub fn f{n}(n: u32) -> u32 {{ n + {n} }}\n");
    let file = |name: &str, functions: &[u32]| {
        scratch.write(
            &format!("project/src/{name}"),
            String::from_iter(functions.iter().map(|&it| function(it))),
        )
    };
    scratch.write(LIB, "pub mod one;\n");
    file("one.rs", &Vec::from_iter(1..=20));
    commit(&scratch, "project");
    file("one.rs", &Vec::from_iter((1..=10).chain([31, 32]).chain(11..=20).chain([33])));
    file("gone.rs", &[40]);
    commit(&scratch, "project");
    file(
        "one.rs",
        &Vec::from_iter([34, 35].into_iter().chain(2..=10).chain([32]).chain(11..=20).chain([33])),
    );
    fs::remove_file(scratch.path("project/src/gone.rs")).unwrap();
    commit(&scratch, "project");
    fs::rename(scratch.path("project/src/one.rs"), scratch.path("project/src/two.rs")).unwrap();
    scratch.write(LIB, "pub mod two;\n");
    commit(&scratch, "project");
    file(
        "two.rs",
        &Vec::from_iter(
            [34, 35].into_iter().chain(2..=10).chain([32]).chain(11..=17).chain([36, 33]),
        ),
    );
    commit(&scratch, "project");

    let series = git(&scratch, "project", "format-patch --stdout HEAD~4");
    let whole = selects(&scratch, git(&scratch, "project", "diff -M HEAD~4"));
    assert!(whole.contains("f32") && !whole.contains("f10"), "{whole}");
    assert_eq!(selects(&scratch, series), whole);
}
