//! Starting a test's process: forked from a server where that pays, and otherwise from scratch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use mutare_language::LanguageError;
use mutare_sandbox::{Finished, ForkServer, Limits, ProcessGroup, file_holds};

use crate::{Call, Test, WorkingDir};

/// A server costs about one start, and many doctests never run this often.
const STARTS_BEFORE_A_SERVER: u32 = 2;
const MOST_SERVERS: usize = 64;

/// Commands with the same key differ only in the text of their arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    call: Arc<Call>,
    is_in_own_tree: bool,
    arguments: usize,
}

impl Key {
    pub(super) fn of(test: &Test, call: &Arc<Call>) -> Self {
        Self {
            call: Arc::clone(call),
            is_in_own_tree: test.folder == WorkingDir::OfTheJob,
            arguments: test.arguments.len(),
        }
    }
}

pub(super) struct Launcher {
    pub(super) process_group: ProcessGroup,
    /// The most recently used is last.
    servers: Vec<Server>,
    starts: HashMap<Key, Starts>,
}

struct Server {
    key: Key,
    folder: PathBuf,
    process: ForkServer,
}

#[derive(Clone, Copy)]
enum Starts {
    Counted(u32),
    CannotServe,
}

impl Launcher {
    pub(super) fn new(process_group: ProcessGroup) -> Self {
        Self { process_group, servers: Vec::new(), starts: HashMap::new() }
    }

    pub(super) fn fork(
        &mut self,
        key: Key,
        command: impl FnOnce() -> Command,
        arguments: &[String],
        limits: Limits,
    ) -> Result<Forked, LanguageError> {
        let server = match self.servers.iter().rposition(|server| server.key == key) {
            Some(position) => Some(self.servers.remove(position)),
            None => self.start_server(key.clone(), command)?,
        };
        let Some(mut server) = server else { return Ok(Forked::NoServer) };
        let Server { process, folder, .. } = &mut server;
        let Some(finished) = self.process_group.run_forked(process, folder, arguments, limits)?
        else {
            self.starts.insert(key, Starts::CannotServe);
            return Ok(Forked::Lost);
        };
        self.servers.push(server);
        Ok(Forked::Finished(finished))
    }

    fn start_server(
        &mut self,
        key: Key,
        command: impl FnOnce() -> Command,
    ) -> Result<Option<Server>, LanguageError> {
        let starts = self.starts.entry(key.clone()).or_insert(Starts::Counted(0));
        match starts {
            Starts::CannotServe => return Ok(None),
            Starts::Counted(count) if *count < STARTS_BEFORE_A_SERVER => {
                *count += 1;
                return Ok(None);
            }
            Starts::Counted(count) => *count = 0,
        }
        if self.servers.len() == MOST_SERVERS || !ForkServer::has_room_for_another() {
            if self.servers.is_empty() {
                return Ok(None);
            }
            self.servers.remove(0);
        }
        let mut command = command();
        let process = match links_the_runtime(command.get_program().as_ref()) {
            true => self.process_group.start_fork_server(&mut command)?,
            false => None,
        };
        if process.is_none() {
            *starts = Starts::CannotServe;
        }
        let folder = command.get_current_dir().unwrap_or(".".as_ref()).to_owned();
        Ok(process.map(|process| Server { key, folder, process }))
    }
}

pub(super) enum Forked {
    Finished(Finished),
    NoServer,
    /// The server went away, and a part of the test may have run.
    Lost,
}

/// Any other executable would take no notice of the variable, and run its test.
fn links_the_runtime(program: &Path) -> bool {
    file_holds(program, &[ForkServer::VARIABLE]).is_ok_and(|found| !found.is_empty())
}
