use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use mutare_sandbox::{Snapshot, SnapshotOptions};
use mutare_schema::{Digest, Exit, FileEntry, FileKind};

use crate::project::{Project, listing, rel, set_mode};

fn files(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.files().iter().map(|file| file.path.as_str()).collect()
}

fn ignored(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.ignored().iter().map(|path| path.as_str()).collect()
}

#[test]
fn ignore_files_around_the_project_count_only_within_its_repository() {
    let project = Project::with(&[".env", "a.log", "a.rs", "gen/x/y", "sub/keep.log", "sub/z"]);
    project.write(".gitignore", "\u{feff}*.log\r\n[\r\n/gen/\r\n");
    project.write("sub/.gitignore", "!keep.log\nz\n");
    project.write("../.gitignore", "*.rs\n");
    let plain = project.snapshot();
    assert_eq!(files(&plain), [".env", ".gitignore", "a.rs", "sub/.gitignore", "sub/keep.log"]);
    assert_eq!(ignored(&plain), ["a.log", "gen", "sub/z"]);

    project.shell("git init -q; mkdir -p .git/info; echo .env > .git/info/exclude");
    assert_eq!(project.snapshot().files(), &plain.files()[1..]);
}

#[test]
fn tracked_files_are_mirrored_even_when_ignored_in_a_submodule_too() {
    let project = Project::with(&["gen/kept", "gen/lost", "gone.bin", "../lib/data.bin"]);
    project.write(".gitignore", "gen\n*.bin\n");
    project.shell(
        "git -C ../lib init -q; git -C ../lib add .
         git -C ../lib -c user.name=test -c user.email=test@example.invalid commit -qm first
         git init -q; git add -f gen/kept gone.bin; rm gone.bin
         git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" lib",
    );
    let snapshot = project.snapshot();
    assert_eq!(files(&snapshot), [".gitignore", ".gitmodules", "gen/kept", "lib/data.bin"]);
    assert_eq!(ignored(&snapshot), ["gen/lost"]);
}

#[test]
fn include_adds_ignored_files_but_never_a_build_store_or_output_folder() {
    let project = Project::with(&["data/a/b", "gen/x.bin", "gen/x.txt", "junk/x", "store/p"]);
    project.write(".gitignore", "data\ngen\njunk\n");
    project.write("target/CACHEDIR.TAG", "");
    project.write("sub/mutare.out/report.json", "");
    let include = ["./data/", "**/*.bin", "target", "store/*"].map(String::from).to_vec();
    let survey =
        SnapshotOptions { include, never: vec![project.root.join("x/../store")], outside: vec![] };
    let snapshot = Snapshot::scan(&project.root, &survey).unwrap();
    assert_eq!(files(&snapshot), [".gitignore", "data/a/b", "gen/x.bin"]);
    assert_eq!(ignored(&snapshot), ["gen/x.txt", "junk"]);
}

#[test]
fn a_bad_glob_a_missing_root_and_a_missing_dependency_are_named() {
    let project = Project::with(&[]);
    let bad_glob = SnapshotOptions { include: vec!["a[".into()], ..SnapshotOptions::default() };
    let no_dependency =
        SnapshotOptions { outside: vec![project.home.join("lost")], ..SnapshotOptions::default() };
    for (root, survey, named) in [
        (project.root.clone(), bad_glob, "a["),
        (project.root.clone(), no_dependency, "lost"),
        (project.root.join("nowhere"), SnapshotOptions::default(), "nowhere"),
    ] {
        let error = Snapshot::scan(&root, &survey).unwrap_err();
        assert_eq!(error.exit(), Exit::Usage);
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn special_files_and_names_that_are_not_utf8_are_passed_over() {
    let project = Project::with(&["a"]);
    project.shell("mkfifo pipe .gitignore; ln -s . loop");
    let _socket = std::os::unix::net::UnixListener::bind(project.root.join("socket")).unwrap();
    fs::write(project.root.as_std_path().join(OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    assert_eq!(files(&project.snapshot()), ["a", "loop"]);
}

#[test]
fn outside_files_lie_where_relative_paths_find_them() {
    let project = Project::with(&["a", "../real/b", "../../NOTES", "../unrelated/c"]);
    project.link("../dep", "real");
    let outside = vec![project.root.join("../dep"), project.home.join("NOTES")];
    let snapshot =
        Snapshot::scan(&project.root, &SnapshotOptions { outside, ..SnapshotOptions::default() })
            .unwrap();
    assert_eq!(files(&snapshot), ["../../NOTES", "../dep/b", "a"]);

    for snapshot in [Snapshot::expect(&project.root, snapshot.files()).unwrap(), snapshot] {
        let mirror = project.sandbox(&snapshot).mirror(&snapshot).unwrap();
        assert!(mirror.root().ends_with("mirror/work/app"));
        assert_eq!(fs::read(mirror.root().join("../dep/b")).unwrap(), b"../real/b");
        assert_eq!(mirror.read(&rel("../../NOTES")).unwrap(), b"../../NOTES");
        assert!(!mirror.root().join("../unrelated").exists());
    }
}

#[test]
fn a_dependency_may_be_the_folder_above_the_root() {
    let project = Project::with(&["a.rs", "../lib.rs", "../b.tmp"]);
    project.write("../.gitignore", "*.tmp\na.rs\n");
    let survey =
        SnapshotOptions { outside: vec![project.home.join("work")], ..SnapshotOptions::default() };
    let snapshot = Snapshot::scan(&project.root, &survey).unwrap();
    assert_eq!(files(&snapshot), ["../.gitignore", "../lib.rs", "a.rs"]);
}

#[test]
fn a_root_given_through_a_link_gives_the_same_files() {
    let project = Project::with(&["a", "../dep/b"]);
    project.link("../../alias", "work");
    let survey = SnapshotOptions {
        outside: vec![project.home.join("alias/dep")],
        ..SnapshotOptions::default()
    };
    let snapshot = Snapshot::scan(&project.home.join("alias/app"), &survey).unwrap();
    assert_eq!(files(&snapshot), ["../dep/b", "a"]);
}

#[test]
fn expecting_ignores_stray_files_and_keeps_empty_folders() {
    let project = Project::with(&["src/a"]);
    project.shell("mkdir empty");
    let (surveyed, before) = (project.snapshot(), listing(&project.root));
    project.write("src/stray", "");
    project.write("strays/x", "");
    let expected = Snapshot::expect(&project.root, surveyed.files()).unwrap();
    assert_eq!(listing(project.sandbox(&expected).mirror(&expected).unwrap().root()), before);
}

#[test]
fn expecting_names_each_difference() {
    let project = Project::with(&["edited", "folder", "gone", "plain", "same", "script"]);
    set_mode(&project.root.join("script"), 0o755);
    project.shell("ln -s same link; ln -s same unlinked");
    let surveyed = project.snapshot();
    project.shell(
        "echo >> edited; rm folder gone link unlinked; mkdir folder; chmod +x plain
         chmod -x script; ln -s plain link; cp same unlinked",
    );
    let error = Snapshot::expect(&project.root, surveyed.files()).unwrap_err();
    assert_eq!(error.exit(), Exit::Rejected);
    let message = "this checkout differs from the manifest:
  edited has other content
  folder should be a regular file
  gone is missing
  link links to another target
  plain should not be executable
  script should be executable
  unlinked should be a symbolic link";
    assert_eq!(error.to_string(), message);
}

#[test]
fn a_long_list_of_differences_is_cut_short() {
    let kind = FileKind::Plain(Digest::of_content(b""));
    let entry = |number| FileEntry { kind: kind.clone(), path: rel(&format!("f{number}")) };
    let entries: Vec<_> = (0..25).map(entry).collect();
    let message = Snapshot::expect(&Project::with(&[]).root, &entries).unwrap_err().to_string();
    assert_eq!(message.matches("is missing").count(), 20);
    assert!(message.ends_with("and 5 more"), "{message}");
}

#[test]
fn a_manifest_cannot_write_through_a_link_or_above_the_sandbox() {
    let project = Project::with(&["../elsewhere/file", "a"]);
    project.link("link", "../elsewhere");
    let file = |path: &str, text: &str| FileEntry {
        kind: FileKind::Plain(Digest::of_content(text.as_bytes())),
        path: rel(path),
    };
    let link = FileEntry { kind: FileKind::Link("../elsewhere".into()), path: rel("link") };
    // More `..` than there are folders still finds the real file, since `/..` is `/`.
    let climb = "../".repeat(project.root.iter().count() + 1);
    let too_high = format!("{climb}{}/a", &project.root.as_str()[1..]);
    for entries in [
        vec![link.clone(), file("link/file", "../elsewhere/file")],
        vec![link, file("../app/link/file", "../elsewhere/file")],
        vec![file("a", "a"), file("../app/a", "a")],
        vec![file(&too_high, "a")],
    ] {
        let error = Snapshot::expect(&project.root, &entries).unwrap_err();
        assert_eq!(error.exit(), Exit::Rejected);
        assert!(error.to_string().contains("cannot be mirrored"), "{error}");
    }
}
