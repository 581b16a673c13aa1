use std::fs::{self, File};

use mutare_schema::samples::manifest;
use mutare_schema::{Document, Exit, Kind};
use mutare_store::{StoreError, read_input};
use tempfile::tempdir;

use crate::server::{Reply, reply, serve};
use crate::{fill, open};

fn read(input: impl AsRef<std::ffi::OsStr>) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
    let mut found = Vec::new();
    let each = |name: &str, bytes: &[u8]| found.push((name.to_owned(), bytes.to_vec()));
    read_input(input.as_ref().to_str().unwrap(), None, each).map(|()| found)
}

#[test]
fn a_folder_is_searched_for_manifests_plans_and_partials() {
    let temp = tempdir().unwrap();
    fill(&open(&temp.path().join("job \x1b1/store")), &manifest(2));
    fs::write(temp.path().join("report.cbor"), "").unwrap();
    let found = read(temp.path()).unwrap();
    let kinds: Vec<_> = found.iter().map(|(_, bytes)| Kind::of(bytes).unwrap()).collect();
    assert_eq!(kinds, [Kind::Manifest, Kind::Partial, Kind::Plan]);
    assert!(found[0].0.contains("job \\u{1b}1"));
}

#[test]
fn a_store_skips_the_runs_that_are_not_asked_for() {
    let temp = tempdir().unwrap();
    let (store, run, mut names) =
        (open(temp.path()), manifest(2).identities().run.short(), Vec::new());
    fill(&store, &manifest(2));
    fill(&store, &manifest(3));
    store.read_for_reducing(Some(&run), |name, _| names.push(name.contains(&run))).unwrap();
    assert_eq!(names, [true; 3]);
}

#[test]
fn a_single_file_may_have_any_name_but_must_exist() {
    let (temp, bytes) = (tempdir().unwrap(), manifest(50).encode());
    let file = temp.path().join("download");
    assert_eq!(read(&file).unwrap_err().exit(), Exit::Usage);
    fs::write(&file, &bytes).unwrap();
    assert_eq!(read(&file).unwrap(), [(file.to_str().unwrap().to_owned(), bytes)]);
}

#[test]
fn a_huge_file_is_not_read() {
    let temp = tempdir().unwrap();
    let huge = |name: &str, start: &[u8]| {
        let path = temp.path().join(name);
        fs::write(&path, start).unwrap();
        File::options().write(true).open(&path).unwrap().set_len(2 << 30).unwrap();
        read(path)
    };
    assert_eq!(huge("a.partial.cbor", b"").unwrap_err().exit(), Exit::Rejected);
    assert_eq!(huge("download", &manifest(1).encode()).unwrap_err().exit(), Exit::Rejected);
    assert_eq!(huge("video", b"").unwrap()[0].1.len(), Kind::HEADER_BYTES);
}

#[test]
fn a_url_is_followed_through_faults_and_redirects_and_named_without_its_query() {
    let bytes = manifest(50).encode();
    let mut replies = vec![
        reply(200, "", &bytes),
        reply(302, "Location: /moved\r\n", ""),
        Reply::Cut,
        reply(503, "", ""),
    ];
    let url = serve(move |request| {
        assert!(!request.head.contains("referer"));
        replies.pop().unwrap()
    });
    assert_eq!(read(format!("{url}/a?sig=hunter2")).unwrap(), [(format!("{url}/a"), bytes)]);
}

#[test]
fn a_url_that_fails_says_why_and_shows_no_secret() {
    let error = |answer: fn() -> Reply| {
        let url = serve(move |_| answer()).replace("//", "//user:hunter2@");
        let error = read(format!("{url}/a?sig=hunter2")).unwrap_err();
        assert!(!format!("{error} {error:?}").contains("hunter2"), "{error}");
        error.to_string()
    };
    assert!(error(|| reply(403, "", "hunter2")).ends_with("refused (HTTP 403)"));
    assert!(error(|| reply(302, "Location: /a?hunter2\r\n", "")).ends_with("too many times"));
    let huge = || {
        Reply::Send(
            [&b"HTTP/1.1 200 OK\r\nContent-Length: 99000000000\r\n\r\n"[..], &manifest(1).encode()]
                .concat(),
        )
    };
    assert!(error(huge).contains("larger than the limit"));
}

#[test]
fn plain_http_is_refused_off_loopback_even_after_a_redirect() {
    // The test's own server, under an address that does not count as loopback.
    let outside = serve(|_| reply(200, "", "")).replace("127.0.0.1", "[::ffff:127.0.0.1]");
    let location = format!("Location: {outside}\r\n");
    for url in [outside, serve(move |_| reply(302, &location, ""))] {
        let error = read(url).unwrap_err().to_string();
        assert!(error.ends_with("plain HTTP is allowed on loopback only"), "{error}");
    }
}
