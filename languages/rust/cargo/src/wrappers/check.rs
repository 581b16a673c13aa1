//! Writing down how each of the project's crates is compiled, in place of building it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Digest;
use serde::{Deserialize, Serialize};

use super::{CHECKER, Settings, quotes};

/// Holds a [`Checking`], as JSON.
const CHECKING: &str = "MUTARE_CHECKING";
/// With this among its sources, Cargo takes a crate for one that is still to be built.
const NO_SUCH_FILE: &str = "mutare-has-only-checked-this-crate";

#[derive(Serialize, Deserialize)]
pub(crate) struct Checking {
    /// Gets the metadata of each library, and the dep-info of each crate.
    pub(crate) folder: Utf8PathBuf,
    /// Gets a file for each [`Check`].
    pub(crate) calls: Utf8PathBuf,
    /// The packages whose libraries are built all the same, since the build runs them.
    needed_to_compile: BTreeSet<String>,
    /// Of each of mutare's own variables. Those may be credentials, so no call is written with them.
    inherited: BTreeSet<String>,
}

/// A call of the compiler that lacks only its outputs. It loads the unmutated libraries.
#[derive(Serialize, Deserialize)]
pub(crate) struct Check {
    program: PathBuf,
    arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    /// With no value if it is mutare's own.
    variables: Vec<(OsString, Option<OsString>)>,
    pub(crate) dep_info: PathBuf,
}

/// A call of the compiler, with what says where and how it writes set apart.
#[derive(Default)]
struct Parts {
    arguments: Vec<String>,
    out_dir: PathBuf,
    json: Option<String>,
}

impl Checking {
    pub(crate) fn new(
        folder: Utf8PathBuf,
        calls: Utf8PathBuf,
        needed_to_compile: BTreeSet<String>,
    ) -> Self {
        let inherited = env::vars_os().map(|(name, value)| digest(&name, &value)).collect();
        Self { folder, calls, needed_to_compile, inherited }
    }

    pub(crate) fn ask_of(&self, cargo: &mut Command) {
        cargo.env(CHECKING, serde_json::to_string(self).expect("it holds only text"));
        // This Cargo is then sure to call before any that a build script starts.
        cargo.env("CARGO_CACHE_RUSTC_INFO", "0");
    }

    /// What was asked of the Cargo that started this process, unless that only inherited it: a
    /// build script's own Cargo must really build.
    pub(super) fn asked() -> Option<Self> {
        let asked: Self = serde_json::from_str(&env::var(CHECKING).ok()?).ok()?;
        let (first_caller, caller) = (asked.folder.join("first-caller"), parent_id().to_string());
        let _ = symlink(&caller, &first_caller);
        (fs::read_link(first_caller).ok()? == Path::new(&caller)).then_some(asked)
    }

    /// `call` is for a local crate. `None` if that must be built.
    pub(super) fn stand_in_for(&self, call: &Command) -> io::Result<Option<ExitCode>> {
        let words = call.get_args().map(|it| it.to_str().map(str::to_owned));
        let Some(words) = words.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let has_type = |kind| words.windows(2).any(|it| it == ["--crate-type", kind]);
        let is_a_library = words.iter().any(|it| it == "--crate-type") && !has_type("bin");
        let [name, package] =
            ["CARGO_CRATE_NAME", "CARGO_PKG_NAME"].map(|it| env::var(it).unwrap_or_default());
        if name.starts_with("build_script_")
            || has_type("proc-macro")
            || is_a_library && self.needed_to_compile.contains(&package)
        {
            return Ok(None);
        }

        let suffix = words.iter().find_map(|it| it.strip_prefix("extra-filename="));
        let dep_info = format!("{name}{}.d", suffix.unwrap_or_default());
        let Parts { arguments, out_dir, json } = self.take_apart(&words);
        let is_wanted = |name: &OsString| name != CHECKING && name != "CARGO_MAKEFLAGS";
        let variables = env::vars_os().filter(|(name, _)| is_wanted(name)).map(|(name, value)| {
            let is_new = !self.inherited.contains(&digest(&name, &value));
            (name, is_new.then_some(value))
        });
        let check = Check {
            program: call.get_program().into(),
            arguments,
            folder: env::current_dir()?,
            variables: variables.collect(),
            dep_info: self.folder.join(&dep_info).into(),
        };
        fs::write(out_dir.join(dep_info), format!("{name}: {NO_SUCH_FILE}\n"))?;
        let outputs = if is_a_library { "dep-info,metadata" } else { "dep-info" };
        let mut compiler = Command::new(&check.program);
        if !check.complete(&mut compiler, outputs, &self.folder).args(json).status()?.success() {
            return Ok(Some(ExitCode::FAILURE));
        }
        let (mut file, _) = tempfile::NamedTempFile::new_in(&self.calls)?.keep()?;
        file.write_all(&serde_json::to_vec(&check)?)?;
        Ok(Some(ExitCode::SUCCESS))
    }

    fn take_apart(&self, words: &[String]) -> Parts {
        let (mut parts, mut rest) = (Parts::default(), words);
        while let [word, after @ ..] = rest {
            rest = after;
            match (word.as_str(), after) {
                ("--out-dir", [folder, after @ ..]) => {
                    (parts.out_dir, rest) = (folder.into(), after);
                }
                ("--extern", [library, after @ ..]) => {
                    let library = self.checked(library).unwrap_or_else(|| library.clone());
                    parts.arguments.push(format!("--extern={library}"));
                    rest = after;
                }
                ("-C", [option, after @ ..]) if option.starts_with("incremental=") => rest = after,
                _ if word.starts_with("--json=") => parts.json = Some(word.clone()),
                _ if word.starts_with("--emit=") => {}
                _ => parts.arguments.push(word.clone()),
            }
        }
        parts.arguments.push(format!("-Ldependency={}", self.folder));
        parts
    }

    /// `NAME=PATH` with the metadata that stands in for the library, if it has only been checked.
    fn checked(&self, library: &str) -> Option<String> {
        let (name, path) = library.split_once('=')?;
        let metadata = self.folder.join(Utf8Path::new(path).file_name()?).with_extension("rmeta");
        metadata.exists().then(|| format!("{name}={metadata}"))
    }
}

impl Check {
    /// It prints the compiler's messages on standard output, which is kept whole. With only the last
    /// of them, a trial could fail unseen, or take the blame for its unedited copy.
    pub(crate) fn command(&self, wrappers: &Settings, out_dir: &Utf8Path) -> Command {
        let mut command = Command::new(wrappers.folder.join(CHECKER));
        self.complete(command.arg(&self.program), "metadata", out_dir)
            .arg("--json=diagnostic-short");
        command
    }

    fn complete<'a>(
        &self,
        command: &'a mut Command,
        outputs: &str,
        out_dir: &Utf8Path,
    ) -> &'a mut Command {
        command.args(&self.arguments).arg(format!("--emit={outputs}"));
        command.args(["--out-dir", out_dir.as_str()]).current_dir(&self.folder);
        let with_value = |(name, value): &(OsString, Option<OsString>)| {
            Some((name.clone(), value.clone().or_else(|| env::var_os(name))?))
        };
        command.env_clear().envs(self.variables.iter().filter_map(with_value))
    }
}

/// The wrapper that a [`Check::command`] starts.
pub(super) fn compile(_: &Settings, call: Vec<OsString>) -> io::Result<ExitCode> {
    let (compiler, arguments) = call.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    quotes::run_shortening(Command::new(compiler).args(arguments), io::stdout())
}

fn digest(name: &OsStr, value: &OsStr) -> String {
    Digest::of_content(&[name.as_encoded_bytes(), value.as_encoded_bytes()].join(&b'=')).short()
}
