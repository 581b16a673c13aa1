//! How Cargo starts each test executable, learned by standing in as its runner.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use camino::Utf8Path;
use mutare_language::tool::{self, empty_folder};
use mutare_language::{LanguageError, environment};
use mutare_rust_harness::Call;

use crate::builder::Builder;

const SCRIPT: &str = include_str!("record.sh");

pub(super) struct Recorded {
    pub(super) executables: Vec<Call>,
    /// By the name that the script printed.
    pub(super) doctests: BTreeMap<String, Call>,
    /// What Cargo and rustdoc printed.
    pub(super) report: String,
}

/// Also compiles the doctests, which no other step does.
pub(super) fn record(builder: &mut Builder, root: &Utf8Path) -> Result<Recorded, LanguageError> {
    let folder = builder.context.state.join("recording");
    let (script, calls, scratch) =
        (folder.join("record.sh"), folder.join("calls"), folder.join("tmp"));
    empty_folder(&calls)?;
    empty_folder(&scratch)?;
    fs::write(&script, SCRIPT)
        .and_then(|()| fs::set_permissions(&script, Permissions::from_mode(0o755)))
        .map_err(LanguageError::io(&script))?;

    let runner = toml::Value::from(vec![script.as_str()]);
    let mut command = builder.cargo("test", root);
    command.arg(format!("--config=target.'{}'.runner={runner}", builder.tools.target));
    command.arg("--no-fail-fast").env("TMPDIR", scratch).env_remove("RUST_TEST_NOCAPTURE");
    command.arg("--").args(builder.selection.test_arguments().choice());
    command.env_remove("CARGO_TERM_QUIET");
    let captured = tool::finish_within(&mut builder.process_group, &mut command, builder.limits)?;

    let report = tool::text(&captured.stdout);
    let mut recorded = Recorded { executables: Vec::new(), doctests: BTreeMap::new(), report };
    for entry in calls.read_dir_utf8().map_err(LanguageError::io(&calls))?.flatten() {
        // A merged executable leaves only itself; its doctests have records of their own.
        let Ok(bytes) = fs::read(entry.path().join("call")) else { continue };
        // The record holds the whole environment, with credentials, and a sandbox may be cached.
        fs::remove_file(entry.path().join("call")).map_err(LanguageError::io(entry.path()))?;
        match parse(&bytes) {
            Some((b"test", call)) => recorded.executables.push(call),
            Some((_, call)) => drop(recorded.doctests.insert(entry.file_name().to_owned(), call)),
            None => {
                return Err(LanguageError::Tool {
                    tool: script.into(),
                    output: "its record is cut short".into(),
                });
            }
        }
    }
    // Every recorded doctest fails on purpose. Anything else that stops Cargo is real.
    let errors = tool::text(&captured.stderr);
    let failed_packages =
        errors.lines().filter(|line| line.starts_with("error: doctest failed")).count();
    let reports =
        recorded.report.lines().filter(|line| line.starts_with("test result: FAILED")).count();
    if !captured.end.is_success() && (failed_packages == 0 || reports < failed_packages) {
        return Err(LanguageError::Broken(format!("{}\n{errors}", recorded.report)));
    }
    Ok(recorded)
}

pub(super) fn parse(record: &[u8]) -> Option<(&[u8], Call)> {
    let mut fields = record.split(|byte| *byte == 0);
    let kind = fields.next()?;
    let [program, folder] =
        [fields.next()?, fields.next()?].map(|path| Path::new(OsStr::from_bytes(path)));
    let variables = fields.filter_map(|field| {
        let (name, value) = field.split_at(field.iter().position(|byte| *byte == b'=')?);
        Some((OsStr::from_bytes(name).into(), OsStr::from_bytes(&value[1..]).into()))
    });
    let recorded: BTreeMap<OsString, OsString> = variables.collect();
    let mut variables = recorded.clone();
    let changes = environment::changes(|name| recorded.contains_key(OsStr::new(name)));
    // mutare says itself how many threads a test executable uses.
    for (name, value) in changes.chain([("RUST_TEST_THREADS", None)]) {
        match value {
            Some(value) => variables.insert(name.into(), value.into()),
            None => variables.remove(OsStr::new(name)),
        };
    }
    Some((kind, Call { program: program.into(), folder: folder.into(), variables }))
}
