//! Writing down how a test executable would have been started, in place of running it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{RUNNER, Settings, exec, merging};

/// Holds a [`Recording`], as JSON.
pub(super) const RECORDING: &str = "MUTARE_RECORDING";
pub(super) const IN_RUSTDOC: &str = "MUTARE_IN_RUSTDOC";
/// Names the executable of merged doctests that started this process.
const MERGED: &str = "MUTARE_MERGED_DOCTESTS";
/// What a doctest prints before the name of its record.
pub(crate) const RECORDED: &str = "mutare recorded ";

#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    /// Gets a folder for each call, with a [`Record`] in it.
    pub(crate) calls: Utf8PathBuf,
    /// The project's own runner, under which nextest lists tests.
    pub(crate) runner: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) is_a_doctest: bool,
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    pub(crate) variables: Vec<(OsString, OsString)>,
}

impl Recording {
    pub(crate) fn ask_of(&self, cargo: &mut Command) {
        cargo.env(RECORDING, serde_json::to_string(self).expect("it holds only text"));
    }
}

impl Record {
    pub(crate) const FILE_NAME: &str = "call";
    /// Stands in a record's place if merging may have let some doctests act on others.
    pub(crate) const TIED: &str = "tied";
}

pub(super) fn record(settings: &Settings, call: Vec<OsString>) -> io::Result<ExitCode> {
    let Recording { calls, runner } =
        serde_json::from_str(&env::var(RECORDING).unwrap_or_default())?;
    let (merged, is_a_doctest) = (env::var_os(MERGED), env::var_os(IN_RUSTDOC).is_some());
    let mut words = merged.iter().chain(&call);
    let mut program = PathBuf::from(words.next().ok_or(io::ErrorKind::InvalidInput)?);
    let arguments: Vec<String> = words.map(|it| it.to_string_lossy().into_owned()).collect();
    if arguments.iter().any(|it| it == "--list") {
        let words = Vec::from_iter(runner.iter().map(OsString::from).chain(call));
        return exec(Command::new(&words[0]).args(&words[1..]));
    }

    // The folder is its owner's alone, since a record holds the whole environment.
    let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("").permissions(private).tempdir_in(calls)?.keep();
    if is_a_doctest && merged.is_none() {
        // rustdoc deletes the executable as soon as this process ends.
        let kept = folder.join("program");
        fs::hard_link(&program, &kept).or_else(|_| fs::copy(&program, &kept).map(drop))?;
        if let Some(mut merged) = as_merged_doctests(&kept, settings)? {
            if merging::may_have_tied_doctests(&program) {
                fs::write(folder.join(Record::TIED), "")?;
            }
            return exec(merged.env(MERGED, &kept));
        }
        program = kept;
    }
    let is_ours = |name: &OsString| {
        [RECORDING, IN_RUSTDOC, MERGED].iter().any(|it| name == it) || merging::has_added(name)
    };
    let variables = env::vars_os().filter(|(name, _)| !is_ours(name)).collect();
    let record =
        Record { is_a_doctest, program, arguments, folder: env::current_dir()?, variables };
    fs::write(folder.join(Record::FILE_NAME), serde_json::to_vec(&record)?)?;
    if !is_a_doctest {
        return Ok(ExitCode::SUCCESS);
    }
    // rustdoc says which doctest this is only when it fails: it prints this line under the name.
    eprintln!("{RECORDED}{}", folder.file_name().unwrap_or_default().display());
    Ok(ExitCode::FAILURE)
}

/// An executable of merged doctests starts another program for each of them, if it is told one.
/// rustdoc does not say that it has merged any, so this looks for the name that the executable reads.
fn as_merged_doctests(program: &Path, settings: &Settings) -> io::Result<Option<Command>> {
    const BY_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";
    const BY_ARGUMENT: &str = "*doctest-bin-path";
    let (code, runner) = (fs::read(program)?, settings.folder.join(RUNNER));
    let reads = |name: &str| memchr::memmem::find(&code, name.as_bytes()).is_some();
    let mut command = Command::new(program);
    if reads(BY_VARIABLE) {
        command.env(BY_VARIABLE, runner);
    } else if reads(BY_ARGUMENT) {
        command.arg(BY_ARGUMENT).arg(runner);
    } else {
        return Ok(None);
    }
    Ok(Some(command))
}
