//! The other side of the fixture's `gate.rs`.

use std::fs;
use std::path::{Path, PathBuf};

use super::Process;
use crate::support::wait_until;

pub(crate) struct Gate(PathBuf);

impl Gate {
    pub(super) fn new(folder: PathBuf) -> Self {
        fs::create_dir_all(folder.join("waiting")).unwrap();
        Self(folder)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0
    }

    /// Lets this many runs of a test through, and holds the rest.
    pub(crate) fn closing_after(self, runs: u64) -> Self {
        fs::write(self.0.join("allowed"), runs.to_string()).unwrap();
        self
    }

    pub(crate) fn open(&self) {
        fs::remove_file(self.0.join("allowed")).unwrap();
    }

    /// From now on every test fails, with a mutant or without.
    pub(crate) fn wreck(&self) {
        fs::rename(&self.0, self.0.with_extension("wrecked")).unwrap();
    }

    /// Until each of these processes has a test at the gate.
    #[track_caller]
    pub(crate) fn wait_for<const N: usize>(&self, mut processes: [&mut Process; N]) {
        wait_until("tests wait at the gate", || {
            processes.iter_mut().for_each(|process| process.assert_alive());
            self.0.join("waiting").read_dir().unwrap().count() >= N
        });
    }

    pub(crate) fn runs(&self) -> u64 {
        self.0.join("runs").metadata().map_or(0, |tally| tally.len())
    }
}
