//! The `distributed` fixture, with servers and workers around it.

mod gate;
mod process;
mod proxy;
mod servers;

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

pub(super) use gate::Gate;
use mutare_schema::{Document, Partial};
pub(super) use process::Process;
pub(super) use proxy::{Proxy, Weather};
pub(super) use servers::{Azurite, Minio, Postgres, SECRETS};

use crate::support::{MUTARE, Ran, Scratch};

/// The `report.cbor` and `report.json` of one plain run with one job.
pub(super) fn serial() -> &'static [Vec<u8>; 2] {
    static SERIAL: OnceLock<[Vec<u8>; 2]> = OnceLock::new();
    SERIAL.get_or_init(|| {
        let scratch = Scratch::of("distributed");
        scratch.mutare("run project --jobs 1 --out out").exits(0);
        let totals = &scratch.report("out")["totals"];
        for verdict in ["killed", "survived", "no_coverage"] {
            assert!(totals[verdict].as_u64().unwrap() > 0, "the fixture has no {verdict}");
        }
        ["out/report.cbor", "out/report.json"].map(|path| scratch.read(path))
    })
}

pub(super) type Variables = Vec<(&'static str, String)>;

/// A scratch folder with the fixture in `project`, and the variables that every command gets.
pub(super) struct Rig {
    pub(super) scratch: Scratch,
    pub(super) variables: Variables,
}

impl Rig {
    pub(super) fn new() -> Self {
        Self::with(Vec::new())
    }

    pub(super) fn with(variables: Variables) -> Self {
        Self { scratch: Scratch::of("distributed"), variables }
    }

    /// Nothing of the cloud account or the CI job that the tests run in is passed on.
    pub(super) fn program(&self, program: &str, arguments: &str) -> Command {
        const AMBIENT: [&str; 7] =
            ["AWS_", "AZUR", "GOOGLE_", "CI_", "BUILDKITE", "CIRCLE", "JOB_COMPLETION"];
        let mut command = self.scratch.command(program, arguments);
        for (name, _) in std::env::vars_os() {
            if AMBIENT.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command
            .env("GATES", self.scratch.path("gates"))
            .env("NO_PROXY", "127.0.0.1")
            .envs(self.variables.clone());
        command
    }

    pub(super) fn command(&self, arguments: &str) -> Command {
        self.program(MUTARE, arguments)
    }

    pub(super) fn mutare(&self, arguments: &str) -> Ran {
        finish(&mut self.command(arguments))
    }

    pub(super) fn gate(&self, name: &str) -> Gate {
        Gate::new(self.scratch.path(&format!("gates/{name}")))
    }

    /// With one job, so that the tests come to the gate one at a time.
    pub(super) fn start(&self, arguments: &str, gate: &Gate) -> Process {
        Process::start(self.command(arguments).arg("--jobs=1").env("GATE", gate.folder()))
    }

    #[track_caller]
    pub(super) fn assert_serial_report(&self, out: &str) {
        for (name, expected) in ["report.cbor", "report.json"].iter().zip(serial()) {
            let found = self.scratch.read(&format!("{out}/{name}"));
            assert!(found == *expected, "{out}/{name} is not the serial run's");
        }
    }

    pub(super) fn partials(&self, folder: &str) -> Vec<(PathBuf, Partial)> {
        let files = self.scratch.files(folder).into_iter();
        let partials = files.filter(|(path, _)| path.to_string_lossy().ends_with(".partial.cbor"));
        partials.map(|(path, bytes)| (path, Partial::decode(&bytes).unwrap())).collect()
    }

    pub(super) fn verdicts_in(&self, folder: &str) -> usize {
        self.partials(folder).iter().map(|(_, partial)| partial.verdicts.len()).sum()
    }
}

/// Whatever else a test checks, no command may show a secret.
#[track_caller]
pub(super) fn finish(command: &mut Command) -> Ran {
    without_secrets(command.output().unwrap().into())
}

#[track_caller]
fn without_secrets(ran: Ran) -> Ran {
    assert_no_secret("the output", format!("{}{}", ran.stdout, ran.stderr).as_bytes());
    ran
}

#[track_caller]
pub(super) fn assert_no_secret(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for secret in SECRETS {
        assert!(!text.contains(secret), "{what} holds `{secret}`");
    }
}

pub(super) fn mutants() -> usize {
    mutare_schema::Report::decode(&serial()[0]).unwrap().verdicts.len()
}
