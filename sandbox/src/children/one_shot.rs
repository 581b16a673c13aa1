//! Runs a command to its end.

use std::io::PipeWriter;
use std::process::{Command, Stdio};
use std::time::Instant;

use super::error::program;
use super::running::{self, Spawned};
use super::stream::{Keep, Stream};
use super::{Captured, ChildError, End, Finished, Limits, ProcessGroup};

const STDOUT_BYTES: usize = 512 << 20;
const STDERR_BYTES: usize = 4 << 20;

impl ProcessGroup {
    /// Runs a test, or anything else that may hang or print without end.
    pub fn run(&mut self, command: &mut Command, limits: Limits) -> Result<Finished, ChildError> {
        self.run_keeping(command, limits, Finished::OUTPUT_BYTES, None)
    }

    /// Like [`Self::run`], but keeps the last `bytes` of the output. To print more than
    /// `limit_mib` in all is an error.
    pub fn run_keeping(
        &mut self,
        command: &mut Command,
        limits: Limits,
        bytes: usize,
        limit_mib: Option<usize>,
    ) -> Result<Finished, ChildError> {
        let (mut output, writer) = Stream::pipe(Keep::Tail(bytes))?;
        output.allow(limit_mib.map_or(u64::MAX, |limit| (limit as u64) << 20));
        let writers = [writer.try_clone()?, writer];
        let started = Instant::now();
        let end = self.supervise(command, writers, &mut [&mut output], limits)?;
        if let Some(limit_mib) = limit_mib.filter(|_| output.has_overflowed()) {
            return Err(ChildError::TooMuchOutput { program: program(command), limit_mib });
        }
        Ok(Finished { end, output: output.take_bytes(), elapsed: started.elapsed() })
    }

    /// Runs a tool whose standard output is needed whole.
    pub fn capture(&mut self, command: &mut Command) -> Result<Captured, ChildError> {
        self.capture_within(command, Limits::default())
    }

    pub fn capture_within(
        &mut self,
        command: &mut Command,
        limits: Limits,
    ) -> Result<Captured, ChildError> {
        let (mut stdout, stdout_writer) = Stream::pipe(Keep::Whole(STDOUT_BYTES))?;
        let (mut stderr, stderr_writer) = Stream::pipe(Keep::Tail(STDERR_BYTES))?;
        let writers = [stdout_writer, stderr_writer];
        let end = self.supervise(command, writers, &mut [&mut stdout, &mut stderr], limits)?;
        if stdout.has_overflowed() {
            let limit_mib = STDOUT_BYTES >> 20;
            return Err(ChildError::TooMuchOutput { program: program(command), limit_mib });
        }
        Ok(Captured { end, stdout: stdout.take_bytes(), stderr: stderr.take_bytes() })
    }

    fn supervise(
        &mut self,
        command: &mut Command,
        writers: [PipeWriter; 2],
        streams: &mut [&mut Stream],
        limits: Limits,
    ) -> Result<End, ChildError> {
        let child = Spawned::from(self.start(command, Stdio::null(), writers)?);
        let end = running::finish(child, self, streams, limits)?;
        self.supervisor.check_not_interrupted()?;
        Ok(end)
    }
}
