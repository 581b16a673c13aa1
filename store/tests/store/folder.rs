use std::{fs, thread};

use mutare_schema::samples::{self, manifest};
use mutare_schema::{Document, Exit, Shard};
use mutare_store::{Seen, Store};
use tempfile::tempdir;

use crate::{files, fill, open, partial};

#[test]
fn a_folder_is_created_by_the_first_write_and_gives_back_what_it_was_given() {
    let temp = tempdir().unwrap();
    let folder = temp.path().join("odd name #1 100%?/é");
    let (store, manifest) = (open(&folder), manifest(2));
    let (run, plan) = (manifest.identities().run, samples::plan(&manifest, 1));
    assert_eq!(store.runs().unwrap(), []);
    assert_eq!(store.manifest(run).unwrap_err().exit(), Exit::Usage);
    store.remove_run(run).unwrap();
    assert!(!folder.exists());

    fill(&store, &manifest);
    fill(&store, &manifest);
    assert_eq!(files(&folder).len(), 5);
    let store = Store::open(url::Url::from_file_path(&folder).unwrap().as_str()).unwrap();
    assert_eq!(store.runs().unwrap(), [run]);
    assert_eq!(store.claims(run, plan.id()).unwrap(), [1].into());
    assert_eq!(store.plans(run).unwrap(), [plan]);
    assert_eq!(store.notes(run).unwrap(), [samples::notes(&manifest)]);
    assert_eq!(store.manifest(run).unwrap(), manifest);
}

#[test]
fn each_partial_is_fetched_once() {
    let (temp, manifest, mut seen) = (tempdir().unwrap(), manifest(2), Seen::default());
    let (store, run) = (open(temp.path()), manifest.identities().run);
    for shard in ["1/2", "2/2"] {
        store.put_partial(&partial(&manifest, shard)).unwrap();
        assert_eq!(store.new_partials(run, &mut seen).unwrap(), [partial(&manifest, shard)]);
    }
    assert_eq!(store.new_partials(run, &mut seen).unwrap(), []);
}

#[test]
fn of_racing_claimants_exactly_one_wins() {
    let (temp, plan) = (tempdir().unwrap(), samples::plan(&manifest(2), 1));
    let (store, run, plan) = (open(&temp.path().join("new")), plan.run, plan.id());
    let race = |name: usize| {
        let store = store.clone();
        thread::spawn(move || store.claim(run, plan, Shard::WHOLE, &"w".repeat(name)).unwrap())
    };
    let racers: Vec<_> = (1..=8).map(race).collect();
    assert_eq!(
        racers.into_iter().filter_map(|racer| racer.join().unwrap().then_some(())).count(),
        1
    );
}

#[test]
fn a_damaged_file_is_named_with_the_way_out_and_never_overwritten_or_spread() {
    let (temp, other, partial) =
        (tempdir().unwrap(), tempdir().unwrap(), partial(&manifest(2), "1/2"));
    let store = open(temp.path());
    store.put_partial(&partial).unwrap();
    let file = files(temp.path()).remove(0);
    fs::write(&file, &partial.encode()[..100]).unwrap();

    let read = store.new_partials(partial.identities.run, &mut Seen::default()).unwrap_err();
    let moved = store.move_into(&open(other.path())).unwrap_err();
    for error in [read, moved, store.put_partial(&partial).unwrap_err()] {
        let message = error.to_string();
        assert!(
            message.starts_with(file.to_str().unwrap()) && message.contains("delete"),
            "{message}"
        );
        assert_eq!(error.exit(), Exit::Rejected);
    }
    assert_eq!((fs::read(&file).unwrap().len(), files(other.path()).len()), (100, 0));
    fs::remove_file(&file).unwrap();
    store.put_partial(&partial).unwrap();
}

#[test]
fn a_partial_of_another_run_is_never_resumed_from() {
    let (temp, ours) = (tempdir().unwrap(), partial(&manifest(2), "1/2"));
    let store = open(temp.path());
    store.put_partial(&ours).unwrap();
    fs::write(&files(temp.path())[0], partial(&manifest(3), "1/2").encode()).unwrap();
    let error = store.new_partials(ours.identities.run, &mut Seen::default()).unwrap_err();
    assert!(error.to_string().contains("belongs to run"), "{error}");
}

#[test]
fn a_document_that_no_reader_would_accept_is_not_written() {
    let (temp, mut partial) = (tempdir().unwrap(), partial(&manifest(2), "1/2"));
    partial.declared.clear();
    assert_eq!(open(temp.path()).put_partial(&partial).unwrap_err().exit(), Exit::Rejected);
    assert!(files(temp.path()).is_empty());
}

#[test]
fn an_outbox_keeps_each_document_until_the_other_store_has_it() {
    let (temp, manifest) = (tempdir().unwrap(), manifest(2));
    let (outbox, target) = (open(&temp.path().join("outbox")), open(&temp.path().join("target")));
    fill(&outbox, &manifest);
    assert_eq!(outbox.move_into(&open(&temp.path().join("outbox/."))).unwrap(), 0);

    fs::write(temp.path().join("target"), "in the way").unwrap();
    assert_eq!(outbox.move_into(&target).unwrap_err().exit(), Exit::Machine);
    fs::remove_file(temp.path().join("target")).unwrap();
    assert_eq!(outbox.move_into(&target).unwrap(), 4);
    assert_eq!(outbox.move_into(&target).unwrap(), 0);
    assert_eq!(target.manifest(manifest.identities().run).unwrap(), manifest);
}

#[test]
fn removing_a_run_spares_the_others_and_what_is_no_run() {
    let temp = tempdir().unwrap();
    let store = open(temp.path());
    fill(&store, &manifest(2));
    fs::write(temp.path().join("notes/shopping.txt"), "milk").unwrap();
    let kept = files(temp.path());
    fill(&store, &manifest(3));
    store.remove_run(manifest(3).identities().run).unwrap();
    assert_eq!(files(temp.path()), kept);
}

#[test]
fn a_bad_location_is_refused_without_its_secrets() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for location in [
        "",
        file,
        "s3://",
        "s3:///x",
        "file://relative/x",
        "ftp://u:hunter2@host",
        "s3://key:hunter2@bucket",
        "s3://key:hunter2/?x@bucket",
        "az://box?sig=hunter2",
        "gs://b/p?u=a@hunter2",
        "https://host/x?hunter2",
    ] {
        let error = Store::open(location).unwrap_err();
        assert_eq!(error.exit(), Exit::Usage, "{error}");
        assert!(!format!("{error} {error:?}").contains("hunter2"), "{error}");
    }
}
