use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use mutare_sandbox::{Mirror, MirrorError, Overlay, Tree};

use crate::project::{Project, listing, rel, shell};

fn overlay(files: &[(&str, &str)]) -> Overlay {
    files.iter().map(|&(path, text)| (rel(path), text.into())).collect()
}

fn read(tree: &Tree, path: &str) -> String {
    fs::read_to_string(tree.root().join(path)).unwrap()
}

fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000)
}

fn backdate(root: &Utf8Path, files: &[&str]) {
    for file in files {
        File::open(root.join(file)).unwrap().set_modified(long_ago()).unwrap();
    }
}

fn rewritten<'a>(root: &Utf8Path, files: &[&'a str]) -> Vec<&'a str> {
    let modified = |file: &str| root.join(file).metadata().unwrap().modified().unwrap();
    files.iter().copied().filter(|file| modified(file) != long_ago()).collect()
}

fn awkward_project() -> Project {
    let project = Project::with(&["src/lib.rs", "run.sh", "locked/file", "../outside/precious"]);
    project
        .shell("mkdir -p empty/nested; chmod 750 run.sh; chmod 444 locked/file; chmod 555 locked");
    project.link("dangling", "no/such//file");
    project.link("out", project.home.join("work/outside").as_str());
    project
}

#[test]
fn handles_cross_threads() {
    fn shared<T: Send + Sync + 'static>(_: &T) {}
    let project = Project::with(&["a"]);
    let mirror: Mirror = project.mirror();
    shared(&mirror);
    let trees = std::thread::scope(|scope| {
        ["one", "two"]
            .map(|name| (name, mirror.clone()))
            .map(|(name, mirror)| scope.spawn(move || mirror.tree(name, overlay(&[("a", name)]))))
            .map(|thread| thread.join().unwrap().unwrap())
    });
    shared(&trees[0]);
    assert_eq!([read(&trees[0], "a"), read(&trees[1], "a")], ["one", "two"]);
}

#[test]
fn copies_keep_modes_links_and_empty_folders() {
    let project = awkward_project();
    let mirror = project.mirror();
    assert_eq!(listing(mirror.root()), listing(&project.root));
    assert_eq!(listing(mirror.tree("job", Overlay::new()).unwrap().root()), listing(&project.root));
    assert!(matches!(mirror.read(&rel("out/precious")), Err(MirrorError::Outside(_))));
}

#[test]
fn kept_copies_follow_the_project_without_following_links() {
    let project = awkward_project();
    project.mirror().tree("job", Overlay::new()).unwrap();
    project.shell(
        "rm out run.sh; mkdir out run.sh; echo new > out/precious; rm -r src empty; echo x > src
         chmod u+w locked; rm -f locked/file; echo y > locked/other; chmod u-w locked",
    );
    let tree = project.mirror().tree("job", Overlay::new()).unwrap();
    assert_eq!(listing(tree.root()), listing(&project.root));
    let precious = fs::read(project.root.join("../outside/precious")).unwrap();
    assert_eq!(precious, b"../outside/precious");
}

#[test]
fn the_next_run_rewrites_only_what_changed_and_never_with_an_old_time() {
    let files = ["edited", "overlaid", "reverted", "same"];
    let project = Project::with(&files);
    let first = overlay(&[("overlaid", "meta"), ("reverted", "meta")]);
    backdate(project.mirror().tree("build", first).unwrap().root(), &files);
    project.write("edited", "EDITED");
    backdate(&project.root, &files);
    let tree = project.mirror().tree("build", overlay(&[("overlaid", "meta")])).unwrap();
    assert_eq!(rewritten(tree.root(), &files), ["edited", "reverted"]);
    assert_eq!(files.map(|file| read(&tree, file)), ["EDITED", "meta", "reverted", "same"]);
}

#[test]
fn a_file_that_changed_since_the_survey_is_an_error_but_later_edits_do_not_matter() {
    let project = Project::with(&["a"]);
    let snapshot = project.snapshot();
    project.write("a", "b");
    let error = project.sandbox(&snapshot).mirror(&snapshot).unwrap_err();
    assert!(matches!(&error, MirrorError::Changed(path) if *path == project.root.join("a")));

    let mirror = project.mirror();
    project.write("a", "c");
    assert_eq!(read(&mirror.tree("job", Overlay::new()).unwrap(), "a"), "b");
}

#[test]
fn an_added_file_reaches_clones_and_trees() {
    let project = Project::with(&["Cargo.lock"]);
    let mut mirror = project.mirror();
    let (clone, older) = (mirror.clone(), mirror.tree("older", Overlay::new()).unwrap());
    mirror.add(&rel("Cargo.lock"), "resolved").unwrap();
    assert_eq!(clone.read(&rel("Cargo.lock")).unwrap(), b"resolved");
    assert_eq!(read(&clone.tree("newer", Overlay::new()).unwrap(), "Cargo.lock"), "resolved");
    older.restore().unwrap();
    assert_eq!(read(&older, "Cargo.lock"), "resolved");
    assert_eq!(fs::read(project.root.join("Cargo.lock")).unwrap(), b"Cargo.lock");
}

#[test]
fn a_new_overlay_touches_only_its_differences() {
    let files = ["a", "b", "c", "d"];
    let project = Project::with(&files);
    let first = overlay(&[("a", "1"), ("b", "1"), ("extra/file", "1")]);
    let mut tree = project.mirror().tree("build", first).unwrap();
    backdate(tree.root(), &files);
    tree.watch();
    tree.set_overlay(overlay(&[("a", "1"), ("c", "2"), ("more/file", "2")])).unwrap();
    assert_eq!(rewritten(tree.root(), &files), ["b", "c"]);
    assert_eq!(files.map(|file| read(&tree, file)), ["1", "b", "2", "d"]);
    assert!(!tree.root().join("extra").exists());
    assert!(!tree.is_disturbed());

    shell(tree.root(), "echo built > more/generated");
    tree.set_overlay(overlay(&[("more/file", "3")])).unwrap();
    assert_eq!(read(&tree, "more/generated"), "built\n");
    assert!(tree.is_disturbed());
}

#[test]
fn an_overlay_or_a_name_cannot_leave_the_tree() {
    let project = awkward_project();
    let mirror = project.mirror();
    let tree = |name, path| mirror.tree(name, overlay(&[(path, "")])).unwrap_err();
    assert!(matches!(tree("job", "out/precious"), MirrorError::Blocked { .. }));
    assert!(matches!(tree("job", "../../file"), MirrorError::Outside(_)));
    assert!(matches!(tree("job", "src"), MirrorError::Clash(_)));
    assert!(matches!(tree("../job", "a"), MirrorError::TreeName(_)));
}

const DISTURBANCES: [&str; 12] = [
    "cp -p src/lib.rs ../../old; printf META > src/lib.rs; touch -r ../../old src/lib.rs",
    "echo > new",
    "echo > ../beside",
    "mkdir -p empty/nested/a/b; chmod 0 empty/nested/a",
    "rm -r src",
    "echo >> src/lib.rs",
    "chmod 0 run.sh src",
    "chmod u+w locked; rm -f locked/file; echo > locked/new; chmod u-w locked",
    "rm -r src; ln -s \"$(readlink out)\" src",
    "rm dangling run.sh; mkfifo run.sh; mkdir dangling",
    "outside=$(readlink out); cd ../..; chmod -R u+w job; rm -r job; ln -s \"$outside\" job",
    "mv empty/nested moved",
];

fn check_disturbances(prepare: fn(&mut Tree)) {
    let project = awkward_project();
    let mut tree = project.mirror().tree("job", overlay(&[("src/lib.rs", "meta")])).unwrap();
    prepare(&mut tree);
    let base = tree.root().parent().unwrap();
    let (pristine, users) = (listing(base), listing(&project.home.join("work")));
    for script in DISTURBANCES {
        shell(tree.root(), "cat src/lib.rs; ls -R");
        assert!(!tree.is_disturbed(), "before {script}");
        shell(tree.root(), script);
        assert!(tree.is_disturbed() && tree.is_disturbed(), "{script}");
        tree.restore().unwrap();
        assert_eq!(listing(base), pristine, "{script}");
    }
    assert_eq!(listing(&project.home.join("work")), users);
}

#[test]
fn a_watch_notices_every_disturbance_and_restore_undoes_it() {
    check_disturbances(Tree::watch);
}

#[test]
fn a_scan_notices_every_disturbance_and_restore_undoes_it() {
    check_disturbances(|_| ());
}

#[test]
fn a_write_before_the_watch_began_still_counts() {
    let project = Project::with(&["a"]);
    let mut tree = project.mirror().tree("job", Overlay::new()).unwrap();
    fs::write(tree.root().join("a"), "b").unwrap();
    tree.watch();
    assert!(tree.is_disturbed());
}

#[test]
fn same_size_edits_within_one_clock_tick_are_undone() {
    let project = Project::with(&["a"]);
    let tree = project.mirror().tree("job", Overlay::new()).unwrap();
    for _ in 0..100 {
        assert!(!tree.is_disturbed());
        fs::write(tree.root().join("a"), "b").unwrap();
        tree.restore().unwrap();
        assert_eq!(read(&tree, "a"), "a");
    }
}

#[test]
fn a_file_old_enough_to_be_trusted_by_its_stamp_is_still_restored() {
    let project = Project::with(&["a"]);
    let tree = project.mirror().tree("job", Overlay::new()).unwrap();
    std::thread::sleep(Duration::from_millis(4100));
    assert!(!tree.is_disturbed());
    shell(tree.root(), "cp -p a ../../old; printf b > a; touch -r ../../old a");
    assert!(tree.is_disturbed());
    tree.restore().unwrap();
    assert_eq!(read(&tree, "a"), "a");
}
