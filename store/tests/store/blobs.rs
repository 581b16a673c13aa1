use std::fs;
use std::io::{Read, Write};
use std::time::Duration;

use mutare_schema::samples::{self, manifest};
use mutare_schema::{Digest, Exit};
use mutare_store::{Store, StoreError};

use crate::{files, open};

fn write(store: &Store, bytes: &[u8]) -> (Vec<Digest>, u64) {
    let mut writer = store.write_blobs();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap()
}

#[test]
fn a_long_archive_is_cut_into_blobs_and_only_the_changed_ones_are_uploaded_again() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut bytes) = (open(folder.path()), vec![7; (16 << 20) + 5]);
    assert_eq!(write(&store, &bytes).1, bytes.len() as u64);
    bytes.push(8);
    let (blobs, uploaded) = write(&store, &bytes);
    assert_eq!((blobs.len(), uploaded), (2, 6));
    let mut read = Vec::new();
    store.read_blobs(&blobs).read_to_end(&mut read).unwrap();
    assert!(read == bytes);
}

#[test]
fn no_byte_of_a_bad_blob_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let (blobs, _) = write(&store, b"program");
    for content in [&b"prOgram"[..], b"prog", b"", &vec![0; (16 << 20) + 1]] {
        fs::write(&files(folder.path())[0], content).unwrap();
        let mut read = Vec::new();
        let error = store.read_blobs(&blobs).read_to_end(&mut read).unwrap_err();
        assert_eq!((StoreError::within(&error).unwrap().exit(), read.len()), (Exit::Rejected, 0));
    }
}

#[test]
fn a_blob_is_removed_only_if_it_is_old_and_no_bundle_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let (store, manifest) = (open(folder.path()), manifest(2));
    let bundle = samples::bundle(&samples::plan(&manifest, 1));
    store.put_manifest(&manifest).unwrap();
    store.put_bundle(&bundle).unwrap();
    bundle
        .archives
        .iter()
        .map(|it| it.path.as_str())
        .chain(["unused"])
        .for_each(|it| _ = write(&store, it.as_bytes()));
    let left = |age| {
        store.remove_unused_blobs(age).map(|()| files(&folder.path().join("blobs")).len()).unwrap()
    };
    assert_eq!([Duration::from_secs(600), Duration::ZERO].map(left), [4, 3]);
    assert!(store.has_the_blobs_of(&bundle).unwrap());
    store.remove_run(bundle.run).unwrap();
    assert_eq!(left(Duration::ZERO), 0);
}
