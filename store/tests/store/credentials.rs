//! Each cloud's way to keys, against a mock of what its documentation describes.

use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use mutare_schema::samples::manifest;
use mutare_store::Store;
use serde_json::json;

use crate::server::{Reply, Request, reply, serve};

const PATIENCE: Duration = Duration::from_millis(200);

/// Also gives the heads of the requests to the bucket, each of which succeeds.
fn bucket() -> (String, mpsc::Receiver<String>) {
    let (sender, heads) = mpsc::channel();
    (
        serve(move |request| sender.send(request.head).map_or(Reply::Cut, |()| reply(200, "", ""))),
        heads,
    )
}

fn in_minutes(minutes: u64) -> humantime::Rfc3339Timestamp {
    humantime::format_rfc3339_seconds(SystemTime::now() + Duration::from_secs(60 * minutes))
}

fn github_job(bucket: &str, service: &str) -> Store {
    let variables = [
        ("AWS_ENDPOINT_URL_S3", bucket),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", ""),
        ("AWS_SECRET_ACCESS_KEY", ""),
        ("AWS_WEB_IDENTITY_TOKEN_FILE", ""),
        ("AWS_ROLE_ARN", "arn:aws:iam::0:role/dummy"),
        ("AWS_ENDPOINT_URL_STS", &format!("{service}/sts")),
        ("ACTIONS_ID_TOKEN_REQUEST_URL", &format!("{service}/token?api-version=2.0")),
        ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "dummy-request-token"),
    ];
    Store::open_with("s3://bucket", &variables, PATIENCE).unwrap()
}

#[test]
fn a_github_job_gets_new_keys_before_its_old_ones_expire() {
    let mut granted = 0;
    let service = serve(move |Request { head, body }| {
        if head.starts_with("GET /token?api-version=2.0&audience=sts.amazonaws.com ") {
            assert!(head.contains("Bearer dummy-request-token"));
            return reply(200, "", format!(r#"{{"value": "identity-{granted}"}}"#));
        }
        assert!(
            String::from_utf8(body)
                .unwrap()
                .ends_with(&format!("&WebIdentityToken=identity-{granted}"))
        );
        granted += 1;
        let expiry = in_minutes(if granted == 1 { 2 } else { 60 });
        let keys = format!(
            "<AccessKeyId>key-{granted}</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey><SessionToken>dummy</SessionToken><Expiration>{expiry}</Expiration>"
        );
        let result = format!(
            "<AssumeRoleWithWebIdentityResult><Credentials>{keys}</Credentials></AssumeRoleWithWebIdentityResult>"
        );
        reply(
            200,
            "",
            format!(
                "<AssumeRoleWithWebIdentityResponse>{result}</AssumeRoleWithWebIdentityResponse>"
            ),
        )
    });
    let (bucket, heads) = bucket();
    let store = github_job(&bucket, &service);
    for key in [1, 2, 2] {
        store.put_manifest(&manifest(1)).unwrap();
        assert!(heads.recv().unwrap().contains(&format!("Credential=key-{key}/")));
    }
}

#[test]
fn a_refused_token_and_a_machine_with_no_identity_are_a_lack_of_credentials() {
    let ((bucket, _heads), refusing) = (bucket(), serve(|_| reply(403, "", "dummy-request-token")));
    let machine = [
        ("AWS_ENDPOINT_URL_S3", &*bucket),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_METADATA_ENDPOINT", &serve(|_| Reply::Cut)),
    ];
    let ambient = [
        "ACCESS_KEY_ID",
        "SECRET_ACCESS_KEY",
        "ROLE_ARN",
        "CONTAINER_CREDENTIALS_RELATIVE_URI",
        "CONTAINER_CREDENTIALS_FULL_URI",
    ];
    let ambient = ambient.map(|it| format!("AWS_{it}"));
    let machine = Vec::from_iter(machine.into_iter().chain(ambient.iter().map(|it| (&**it, ""))));
    for store in [
        github_job(&bucket, &refusing),
        Store::open_with("s3://bucket", &machine, PATIENCE).unwrap(),
    ] {
        let error = store.runs().unwrap_err().to_string();
        assert!(
            error.contains("there are no credentials")
                && error.contains("hint: set AWS_ACCESS_KEY_ID"),
            "{error}"
        );
        assert!(!error.contains("dummy-request-token"), "{error}");
    }
}

#[test]
fn an_external_account_of_google_trades_its_token_and_may_act_as_a_service_account() {
    let service = serve(|Request { head, body }| match head.split(' ').nth(1).unwrap() {
        "/identity" if head.contains("authorization: Bearer dummy") => {
            reply(200, "", r#"{"value": "identity"}"#)
        }
        "/token" if body.ends_with(b"&subject_token=identity") => {
            reply(200, "", r#"{"access_token": "federated", "expires_in": 3600}"#)
        }
        "/account" if head.contains("Bearer federated") => reply(
            200,
            "",
            json!({"accessToken": "acting", "expireTime": in_minutes(60).to_string()}).to_string(),
        ),
        _ => reply(400, "", ""),
    });
    let folder = tempfile::tempdir().unwrap();
    let [token, file] = ["token", "account.json"].map(|it| folder.path().join(it));
    std::fs::write(&token, "identity\r\n").unwrap();
    let format = json!({"type": "json", "subject_token_field_name": "value"});
    let by_url = json!({"url": format!("{service}/identity"), "headers": {"Authorization": "Bearer dummy"}, "format": format});
    for (source, acting, bearer) in [
        (json!({"file": token}), None, "federated"),
        (by_url, Some(format!("{service}/account")), "acting"),
    ] {
        let account = json!({
            "type": "external_account",
            "audience": "pool",
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": format!("{service}/token"),
            "service_account_impersonation_url": acting,
            "credential_source": source,
        });
        std::fs::write(&file, account.to_string()).unwrap();
        let (bucket, heads) = bucket();
        let variables = [
            ("GOOGLE_APPLICATION_CREDENTIALS", file.to_str().unwrap()),
            ("GOOGLE_BASE_URL", &bucket),
            ("GOOGLE_ALLOW_HTTP", "true"),
        ];
        Store::open_with("gs://bucket", &variables, PATIENCE)
            .unwrap()
            .put_manifest(&manifest(1))
            .unwrap();
        assert!(heads.recv().unwrap().contains(&format!("authorization: Bearer {bearer}")));
    }
}

#[test]
fn the_variables_of_azures_own_tools_are_read() {
    let (bucket, heads) = bucket();
    let connection = format!(
        "DefaultEndpointsProtocol=http;AccountName=dummy;AccountKey=ZHVtbXk=;BlobEndpoint={bucket};"
    );
    let ways: [&[_]; 2] = [
        &[
            ("AZURE_STORAGE_ACCOUNT", "dummy"),
            ("AZURE_STORAGE_KEY", "ZHVtbXk="),
            ("AZURE_STORAGE_SERVICE_ENDPOINT", &*bucket),
        ],
        &[("AZURE_STORAGE_CONNECTION_STRING", &connection)],
    ];
    for way in ways {
        let variables =
            [way, &[("AZURE_ALLOW_HTTP", "true"), ("AZURE_STORAGE_ENDPOINT", &bucket)]].concat();
        Store::open_with("az://bucket", &variables, PATIENCE)
            .unwrap()
            .put_manifest(&manifest(1))
            .unwrap();
        assert!(heads.recv().unwrap().contains("authorization: SharedKey dummy:"));
    }
}
