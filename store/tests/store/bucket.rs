use std::time::Duration;

use mutare_schema::samples::{self, manifest};
use mutare_schema::{Exit, Shard};
use mutare_store::{Store, StoreError};

use crate::server::{Reply, Request, reply, serve};

/// Base64, as Azure demands of a key.
const SECRET: &str = "aHVudGVyMmh1bnRlcjIh";
const LONG: Duration = Duration::from_secs(60);
const SHORT: Duration = Duration::from_millis(200);

fn open(
    location: &str,
    endpoint: &str,
    patience: Duration,
    more: &[(&str, &str)],
) -> Result<Store, StoreError> {
    let variables = [
        ("AWS_ENDPOINT_URL_S3", endpoint),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_SESSION_TOKEN", SECRET),
        ("AZURE_STORAGE_ENDPOINT", endpoint),
        ("AZURE_ALLOW_HTTP", "true"),
        ("AZURE_STORAGE_ACCOUNT_NAME", "dummy"),
        ("AZURE_STORAGE_SAS_KEY", &format!("sig={SECRET}")),
    ];
    Store::open_with(location, &[&variables[..], more].concat(), patience)
}

fn s3(patience: Duration, answer: impl FnMut(Request) -> Reply + Send + 'static) -> Store {
    open("s3://bucket/prefix", &serve(answer), patience, &[]).unwrap()
}

/// A bucket with room for one object. `fault` may replace the reply to each request, by number.
fn one_object(fault: fn(usize) -> Option<Reply>) -> Store {
    let (mut object, mut requests) = (None, 0..);
    s3(LONG, move |request| {
        assert!(request.head.contains(" /bucket/prefix/"));
        let honest = match (&object, request.head.starts_with("PUT")) {
            (None, true) => {
                assert!(request.head.contains("if-none-match: *"));
                object = Some(request.body);
                reply(200, "", "")
            }
            (Some(_), true) => reply(412, "", ""),
            (None, false) => reply(404, "", "<Code>NoSuchKey</Code>"),
            (Some(bytes), false) => reply(200, "", bytes),
        };
        fault(requests.next().unwrap()).unwrap_or(honest)
    })
}

#[test]
fn a_lost_reply_to_our_own_claim_counts_as_won_and_to_a_rivals_as_lost() {
    let store = one_object(|request| match request % 6 {
        0 | 3 => Some(Reply::Cut),
        1 => Some(reply(503, "", "")),
        2 => Some(reply(500, "", "")),
        _ => None,
    });
    let plan = samples::plan(&manifest(1), 1);
    assert!(store.claim(plan.run, plan.id(), Shard::WHOLE, "us").unwrap());
    assert!(!store.claim(plan.run, plan.id(), Shard::WHOLE, "them").unwrap());
}

#[test]
fn a_download_that_is_cut_halfway_is_made_again() {
    let half = || {
        Reply::Send(b"HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: 999\r\n\r\nhalf".to_vec())
    };
    let (manifest, mut replies) = (manifest(1), vec![half()]);
    let bytes = mutare_schema::Document::encode(&manifest);
    let store = s3(LONG, move |_| replies.pop().unwrap_or_else(|| reply(200, "", &bytes)));
    assert_eq!(store.manifest(manifest.identities().run).unwrap(), manifest);
}

#[test]
fn a_store_that_is_down_for_good_fails_the_machine() {
    let faults: [fn(Request) -> Reply; 3] =
        [|_| Reply::Silence, |_| Reply::Cut, |_| reply(503, "", "")];
    for fault in faults {
        let store = s3(SHORT, fault);
        assert_eq!(store.put_manifest(&manifest(1)).unwrap_err().exit(), Exit::Machine);
        assert_eq!(store.runs().unwrap_err().exit(), Exit::Machine);
    }
}

#[test]
fn a_refusal_is_explained_not_retried_and_shows_no_secret() {
    for location in ["s3://bucket", "az://bucket"] {
        for (status, code, meaning) in [
            (404, "NoSuchBucket", "the bucket does not exist"),
            (403, "SignatureDoesNotMatch", "the credentials were refused"),
            (507, "StorageFull", "the store is full"),
        ] {
            // One listing, one read, and one write with its check. A retry would get a 418.
            let mut statuses = [status; 4].into_iter();
            let endpoint = serve(move |request| {
                assert!(request.head.contains(SECRET));
                reply(
                    statuses.next().unwrap_or(418),
                    "",
                    format!("<Code>{code}</Code>{}", request.head),
                )
            });
            let (store, manifest) = (open(location, &endpoint, LONG, &[]).unwrap(), manifest(1));
            let read = store.manifest(manifest.identities().run).unwrap_err();
            for error in
                [read, store.runs().unwrap_err(), store.put_manifest(&manifest).unwrap_err()]
            {
                assert!(
                    error.to_string().ends_with(&format!("{meaning} (HTTP {status} {code})")),
                    "{error}"
                );
                assert!(!format!("{error:?}").contains(SECRET), "{error}");
            }
        }
    }
}

#[test]
fn an_oversized_object_is_refused_before_it_is_downloaded() {
    let huge = b"HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: 99000000000\r\n\r\n";
    let error = s3(LONG, |_| Reply::Send(huge.to_vec()))
        .manifest(manifest(1).identities().run)
        .unwrap_err();
    assert!(error.to_string().ends_with("limit of 1024 MiB for a manifest document"), "{error}");
}

#[test]
fn a_bad_variable_is_named_and_its_value_is_not() {
    let endpoint = serve(|_| reply(418, "", ""));
    for (name, value) in [
        ("AWS_SESSION_TOKEN", "hunter2\n"),
        ("AWS_REGION", "hunter2 east"),
        ("AWS_ENDPOINT_URL_S3", "hunter2:9000"),
        ("AWS_ALLOW_HTTP", "false"),
    ] {
        let store = open("s3://bucket", &endpoint, LONG, &[(name, value)]);
        let error = store.and_then(|store| store.runs()).unwrap_err();
        assert!(
            error.to_string().contains(name) && !error.to_string().contains("hunter2"),
            "{error}"
        );
        assert_eq!(error.exit(), Exit::Usage);
    }
}

#[test]
fn a_google_bucket_is_written_create_only() {
    let endpoint = serve(|request| {
        let create_only = request.head.contains("x-goog-if-generation-match: 0");
        reply(if create_only { 200 } else { 400 }, "", "")
    });
    let account = format!(
        r#"{{"gcs_base_url": "{endpoint}", "disable_oauth": true, "client_email": "", "private_key": "", "private_key_id": ""}}"#
    );
    let variables = [
        ("GOOGLE_SERVICE_ACCOUNT_KEY", &*account),
        ("GOOGLE_BASE_URL", &endpoint),
        ("GOOGLE_ALLOW_HTTP", "true"),
    ];
    Store::open_with("gs://bucket", &variables, LONG).unwrap().put_manifest(&manifest(1)).unwrap();
}
