//! Real servers on loopback, with dummy keys.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::{digest, hmac};
use tempfile::TempDir;

use super::{Process, Variables};
use crate::support::{Ran, wait_until};
use crate::tools;

const S3_KEY_ID: &str = "dummy-key-id";
const S3_SECRET: &str = "dummy-secret-key";
const AZURE_KEY: &str = "ZHVtbXktYXp1cmUta2V5";
pub(crate) const SECRETS: [&str; 5] = [S3_KEY_ID, S3_SECRET, AZURE_KEY, "X-Amz-", "not-the-key"];

/// With the bucket `bucket`.
pub(crate) struct Minio {
    pub(crate) port: u16,
    _process: Process,
    folder: TempDir,
}

impl Minio {
    pub(crate) fn start() -> Option<Self> {
        let (program, folder) = (tools::find("minio")?, TempDir::new().unwrap());
        fs::create_dir_all(folder.path().join("data/bucket")).unwrap();
        let command = |port| {
            let mut command = Command::new(&program);
            command.args(["server", "data", "--address", &format!("127.0.0.1:{port}")]);
            command.current_dir(&folder).env("HOME", folder.path());
            command.envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")]);
            command.envs([("MINIO_ROOT_USER", S3_KEY_ID), ("MINIO_ROOT_PASSWORD", S3_SECRET)]);
            command
        };
        let is_ready = |server: &Process| server.stderr().contains("API: http://127.0.0.1");
        let (port, process) = listen(command, is_ready);
        Some(Self { port, _process: process, folder })
    }

    /// For reaching the server, or a proxy of it, at this port.
    pub(crate) fn variables(port: u16) -> Variables {
        vec![
            ("AWS_ENDPOINT", format!("http://127.0.0.1:{port}")),
            ("AWS_ALLOW_HTTP", "true".to_owned()),
            ("AWS_REGION", "us-east-1".to_owned()),
            ("AWS_ACCESS_KEY_ID", S3_KEY_ID.to_owned()),
            ("AWS_SECRET_ACCESS_KEY", S3_SECRET.to_owned()),
        ]
    }

    /// Each key with a file that holds its content: the server makes a folder of every object.
    pub(crate) fn objects(&self) -> Vec<(String, PathBuf)> {
        let bucket = self.folder.path().join("data/bucket");
        let files = walkdir::WalkDir::new(&bucket).into_iter().flatten();
        let files = files.filter(|entry| entry.file_name() == "xl.meta").map(|it| it.into_path());
        let key = |file: &PathBuf| {
            file.parent().unwrap().strip_prefix(&bucket).unwrap().display().to_string()
        };
        files.map(|file| (key(&file), file)).collect()
    }

    /// Signature version 4, in the query.
    pub(crate) fn presign(&self, key: &str) -> String {
        let now = Command::new("date").args(["-u", "+%Y%m%dT%H%M%SZ"]).output().unwrap().stdout;
        let now = String::from_utf8(now).unwrap().trim().to_owned();
        let (host, scope) = (
            format!("127.0.0.1:{}", self.port),
            format!("{}/us-east-1/s3/aws4_request", &now[..8]),
        );
        let query = format!(
            "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential={S3_KEY_ID}%2F{}&X-Amz-Date={now}\
             &X-Amz-Expires=3600&X-Amz-SignedHeaders=host",
            scope.replace('/', "%2F")
        );
        let request = format!("GET\n/bucket/{key}\n{query}\nhost:{host}\n\nhost\nUNSIGNED-PAYLOAD");
        let request = hex(digest::digest(&digest::SHA256, request.as_bytes()).as_ref());
        let secret = format!("AWS4{S3_SECRET}").into_bytes();
        let secret = scope.split('/').fold(secret, |secret, part| sign(&secret, part));
        let signature =
            hex(&sign(&secret, &format!("AWS4-HMAC-SHA256\n{now}\n{scope}\n{request}")));
        format!("http://{host}/bucket/{key}?{query}&X-Amz-Signature={signature}")
    }
}

/// With the container `bucket`.
pub(crate) struct Azurite {
    port: u16,
    _process: Process,
    _folder: TempDir,
}

impl Azurite {
    pub(crate) fn start() -> Option<Self> {
        let (program, folder) = (tools::find("azurite-blob")?, TempDir::new().unwrap());
        let command = |port: u16| {
            let mut command = Command::new(&program);
            command.args(["--disableTelemetry", "--inMemoryPersistence", "--silent"]);
            command.args(["--blobHost", "127.0.0.1", "--blobPort", &port.to_string()]);
            command.current_dir(&folder).env("AZURITE_ACCOUNTS", format!("dummy:{AZURE_KEY}"));
            command
        };
        let (port, process) = listen(command, |server| server.stdout().contains("listens on"));
        create_container(port);
        Some(Self { port, _process: process, _folder: folder })
    }

    pub(crate) fn variables(&self) -> Variables {
        vec![
            ("AZURE_STORAGE_ENDPOINT", format!("http://127.0.0.1:{}/dummy", self.port)),
            ("AZURE_ALLOW_HTTP", "true".to_owned()),
            ("AZURE_STORAGE_ACCOUNT_NAME", "dummy".to_owned()),
            ("AZURE_STORAGE_ACCOUNT_KEY", AZURE_KEY.to_owned()),
        ]
    }
}

fn create_container(port: u16) {
    let version = "x-ms-version:2023-11-03";
    let signed = format!("PUT{}{version}\n/dummy/dummy/bucket\nrestype:container", "\n".repeat(12));
    let key = BASE64_STANDARD.decode(AZURE_KEY).unwrap();
    let signature = BASE64_STANDARD.encode(sign(&key, &signed));
    let request = format!(
        "PUT /dummy/bucket?restype=container HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n{version}\r\n\
         Authorization: SharedKey dummy:{signature}\r\nConnection: close\r\n\r\n"
    );
    let (mut server, mut reply) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    server.write_all(request.as_bytes()).unwrap();
    server.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 201"), "{reply}");
}

/// Trusts the user `postgres`.
pub(crate) struct Postgres {
    port: u16,
    process: Process,
    _folder: TempDir,
}

impl Postgres {
    pub(crate) fn start() -> Option<Self> {
        let (server, folder) = (tools::find("postgres")?, TempDir::new().unwrap());
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        let command = |program: &str| {
            // PostgreSQL refuses to run as root.
            let mut command = Command::new(if is_root { "unshare" } else { "env" });
            command.args(["--map-user=65534", "--map-group=65534"].iter().filter(|_| is_root));
            command.arg(server.with_file_name(program)).args(["-D", "data"]).current_dir(&folder);
            command
        };
        let options = ["--username=postgres", "--auth=trust", "--no-sync"];
        Ran::from(command("initdb").args(options).output().unwrap()).exits(0);
        let serve = |port: u16| {
            let mut command = command("postgres");
            command.args(["-F", "-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
            command
        };
        let (port, process) = listen(serve, |it| it.stderr().contains("ready to accept"));
        Some(Self { port, process, _folder: folder })
    }

    pub(crate) fn variables(&self) -> Variables {
        let (host, user) = ("127.0.0.1".to_owned(), "postgres".to_owned());
        vec![("PGHOST", host), ("PGPORT", self.port.to_string()), ("PGUSER", user)]
    }
}

impl Drop for Postgres {
    /// A server that is killed leaves its shared memory behind.
    fn drop(&mut self) {
        self.process.signal("QUIT");
        wait_until("the server ends", || self.process.has_ended());
    }
}

/// Another test may take a free port first, so only the server's own word shows that it has it.
fn listen(command: impl Fn(u16) -> Command, is_ready: impl Fn(&Process) -> bool) -> (u16, Process) {
    let mut said = String::new();
    for _ in 0..3 {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Process::start(&mut command(port));
        wait_until("the server listens", || is_ready(&server) || server.has_ended());
        if !server.has_ended() {
            return (port, server);
        }
        said = server.stdout() + &server.stderr();
    }
    panic!("the server does not start:\n{said}");
}

fn sign(key: &[u8], text: &str) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes()).as_ref().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
