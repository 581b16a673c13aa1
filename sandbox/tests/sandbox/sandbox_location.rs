use std::{env, fs};

use camino::Utf8PathBuf;
use mutare_sandbox::{Sandbox, SandboxError, SandboxLocation, Snapshot, SnapshotOptions};
use mutare_schema::Exit;

use crate::project::{Project, helper, listing, output};

#[test]
fn a_sandbox_that_overlaps_the_project_is_refused_untouched() {
    let project = Project::with(&["src/a", "../dep/b"]);
    project.link("../../alias", "work/app");
    project.link("../../dangling", "work/app/new/box");
    let survey = SnapshotOptions {
        outside: vec![project.home.join("work/dep")],
        ..SnapshotOptions::default()
    };
    let surveyed = Snapshot::scan(&project.root, &survey).unwrap();
    let expected = Snapshot::expect(&project.root, surveyed.files()).unwrap();
    let before = listing(&project.home);
    let paths = ["work/app", "work", "work/app/new/box", "work/dep/box", "alias/box", "dangling"];
    for path in paths.into_iter().chain(["new/../work/app/box", "new/../alias/src/../box"]) {
        for snapshot in [&surveyed, &expected] {
            let error =
                Sandbox::open(&SandboxLocation::At(project.home.join(path)), snapshot).unwrap_err();
            assert!(matches!(error, SandboxError::Overlaps { .. }), "{path}: {error}");
            assert_eq!(error.exit(), Exit::Usage);
        }
    }
    assert_eq!(listing(&project.home), before);
}

#[test]
fn a_path_that_is_not_mutares_is_refused_untouched() {
    let project = Project::with(&["a", "../photos/cat"]);
    project.link("../loop", "loop");
    let before = listing(&project.home);
    let open =
        |path| Sandbox::open(&SandboxLocation::At(project.root.join(path)), &project.snapshot());
    assert!(matches!(open("../photos"), Err(SandboxError::Foreign(_))));
    assert!(matches!(open("../photos/cat"), Err(SandboxError::NotAFolder(_))));
    assert!(matches!(open("../loop/box"), Err(SandboxError::Io { .. })));
    assert_eq!(listing(&project.home), before);
}

#[test]
fn a_sandbox_is_locked_while_anything_uses_it_and_keeps_its_state() {
    let project = Project::with(&["a"]);
    let snapshot = project.snapshot();
    let sandbox_location = SandboxLocation::At(project.home.join("empty"));
    fs::create_dir(project.home.join("empty")).unwrap();
    let sandbox = Sandbox::open(&sandbox_location, &snapshot).unwrap();
    fs::write(sandbox.state_dir("cache").unwrap().join("file"), "kept").unwrap();
    let mirror = sandbox.mirror(&snapshot).unwrap();
    drop(sandbox);
    assert!(matches!(Sandbox::open(&sandbox_location, &snapshot), Err(SandboxError::InUse(_))));

    drop(mirror);
    let sandbox = Sandbox::open(&sandbox_location, &snapshot).unwrap();
    sandbox.mirror(&snapshot).unwrap();
    assert_eq!(fs::read(sandbox.state_dir("cache").unwrap().join("file")).unwrap(), b"kept");
}

#[test]
fn a_fresh_sandbox_is_removed_with_its_read_only_folders() {
    let project = Project::with(&["locked/a"]);
    project.shell("chmod 555 locked");
    let snapshot = project.snapshot();
    let sandbox = Sandbox::open(&SandboxLocation::Fresh, &snapshot).unwrap();
    let (path, mirror) = (sandbox.path().to_owned(), sandbox.mirror(&snapshot).unwrap());
    drop(sandbox);
    assert!(mirror.root().join("locked/a").exists());
    drop(mirror);
    assert!(!path.exists());
}

#[test]
fn the_default_sandbox_is_the_first_free_slot_in_the_cache_folder() {
    let cache = tempfile::tempdir().unwrap();
    let mut command = helper("sandbox_location::helper_opens_default_sandboxes");
    let output = output(command.env("XDG_CACHE_HOME", cache.path()).env("IS_HELPER", ""));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(cache.path().join("mutare").read_dir().unwrap().count(), 3);
}

#[test]
#[ignore = "another test runs it, with a cache folder of its own"]
fn helper_opens_default_sandboxes() {
    if env::var_os("IS_HELPER").is_none() {
        return;
    }
    let (project, other) = (Project::with(&["a"]), Project::with(&["a"]));
    let open =
        |project: &Project| Sandbox::open(&SandboxLocation::Default, &project.snapshot()).unwrap();
    let (first, second) = (open(&project), open(&project));
    assert_ne!(first.path(), second.path());

    let first_path = Utf8PathBuf::from(first.path());
    drop(first);
    assert_ne!(open(&other).path(), first_path);
    assert_eq!(open(&project).path(), first_path);
}
