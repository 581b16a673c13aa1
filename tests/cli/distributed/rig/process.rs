//! A program in the background, which never outlives its test.

use std::fs;
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use crate::support::{Ran, wait_until};

pub(crate) struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdin(Stdio::null());
        command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Self { child: command.spawn().unwrap(), stdout, stderr }
    }

    /// By its name, such as `TERM`.
    pub(crate) fn signal(&self, signal: &str) {
        Self::kill(signal, &self.child.id().to_string());
    }

    pub(crate) fn signal_children(&self, signal: &str) {
        let list = format!("/proc/{0}/task/{0}/children", self.child.id());
        Self::kill(signal, &fs::read_to_string(list).unwrap());
    }

    fn kill(signal: &str, ids: &str) {
        let kill = format!("kill -s {signal} {ids}");
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn stdout(&self) -> String {
        fs::read_to_string(&self.stdout).unwrap()
    }

    pub(crate) fn stderr(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub(crate) fn assert_alive(&mut self) {
        assert!(!self.has_ended(), "it ended early:\n{}{}", self.stdout(), self.stderr());
    }

    #[track_caller]
    pub(crate) fn finish(mut self) -> Ran {
        wait_until("the process ends", || self.has_ended());
        let code = self.child.wait().unwrap().code();
        super::without_secrets(Ran { code, stdout: self.stdout(), stderr: self.stderr() })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
