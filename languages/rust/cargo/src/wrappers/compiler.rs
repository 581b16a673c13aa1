//! Linking the runtime into what rustc and rustdoc compile.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use mutare_rust_instrument::IN_A_BINARY;

use super::check::Checking;
use super::merging::{self, MERGE_DOCTESTS};
use super::runner::{IN_RUSTDOC, RECORDING};
use super::{RUNNER, Settings, exec, quotes};

/// Names a file that gets each question that Cargo asks rustc about a target, as a line of JSON.
pub(crate) const ASK_FOR_FLAGS: &str = "MUTARE_RUSTC_QUESTIONS";
/// Makes rustdoc do nothing, as `cargo test --doc` has no `--no-run`.
pub(crate) const SKIP_DOCTESTS: &str = "MUTARE_SKIP_DOCTESTS";
/// Makes rustc warn of each use of a deprecated item, which is how it lists those of a thawed value.
pub(crate) const LIST_USES: &str = "MUTARE_LIST_USES";
/// A `cfg` that is set wherever a metamutant finds its runtime.
pub(crate) const HAS_THE_RUNTIME: &str = "__mutare_runtime";
const QUESTION: &str = "--print=file-names";

/// `call` starts with the compiler.
pub(super) fn rustc(settings: &Settings, call: Vec<OsString>) -> io::Result<ExitCode> {
    let has = |word: &str| call.iter().any(|it| it == word);
    if let Some(questions) = env::var_os(ASK_FOR_FLAGS).filter(|_| has(QUESTION)) {
        let words = Vec::from_iter(call.iter().map(|it| it.to_string_lossy()));
        append_line(questions, &serde_json::to_string(&words)?)?;
    }
    let checking = Checking::asked().filter(|_| is_local(settings));
    let mut words = settings.rustc_wrapper.iter().map(OsString::from).chain(call.iter().cloned());
    let mut command = Command::new(words.next().ok_or(io::ErrorKind::InvalidInput)?);
    command.args(words);
    // A build script or a test may call this too, to probe the compiler, and must find it unchanged.
    if env::var("CARGO_CRATE_NAME").is_ok_and(|name| value_of("--crate-name", &call) == Some(&name))
    {
        link_the_runtime(&mut command, settings, &call);
        let lists_uses = is_local(settings) && env::var_os(LIST_USES).is_some();
        command.args(lists_uses.then_some("--force-warn=deprecated"));
        if is_local(settings) && value_of("--crate-type", &call) == Some("bin") {
            command.args(["--cfg", IN_A_BINARY]);
        }
        // It would be written only to be stripped.
        command.args(has("strip=debuginfo").then_some("-Cdebuginfo=0"));
        if let Some(end) = checking.and_then(|it| it.stand_in_for(&command).transpose()) {
            return end;
        }
        if lists_uses {
            return quotes::run_shortening(&mut command, io::stderr());
        }
    }
    exec(&mut command)
}

pub(super) fn rustdoc(settings: &Settings, arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let mut command = Command::new(&settings.rustdoc);
    link_the_runtime(command.args(&arguments), settings, &arguments);
    if arguments.iter().any(|it| it == "--test") {
        if env::var_os(SKIP_DOCTESTS).is_some() {
            return Ok(ExitCode::SUCCESS);
        }
        command.arg("-Cstrip=debuginfo");
    }
    if env::var_os(RECORDING).is_some() {
        let runner = settings.folder.join(RUNNER);
        match settings.minor_version {
            _ if settings.has_a_runner_for_doctests() => &mut command,
            88 => command.arg("--test-runtool").arg(runner),
            _ => command
                .args(["-Zunstable-options", "--runtool"])
                .arg(runner)
                .env("RUSTC_BOOTSTRAP", "1"),
        };
        if env::var_os(MERGE_DOCTESTS).is_some() {
            merging::ask_of(&mut command, &arguments);
        }
        // Only a captured output stands under its doctest's name.
        command.env(IN_RUSTDOC, "1").env_remove("RUST_TEST_NOCAPTURE");
    }
    exec(&mut command)
}

/// Any crate must find the runtime, since a `[patch]` can make it depend on a mutated one. A
/// registry's crate gets nothing else, so that a compiler cache knows it from other builds.
fn link_the_runtime(command: &mut Command, settings: &Settings, call: &[OsString]) {
    let runtime = settings.runtime(value_of("--target", call).unwrap_or(&settings.host));
    command.arg("-L").arg(&runtime);
    if is_local(settings) {
        // A mutant often leaves code unused.
        command.arg("--cap-lints=allow");
    } else if call.iter().any(|it| it == "--cap-lints") {
        return;
    }
    // A test may also build a copy of the source elsewhere.
    command.arg("--extern=__mutare");
    command.args(runtime.exists().then(|| format!("--cfg={HAS_THE_RUNTIME}")));
}

fn is_local(settings: &Settings) -> bool {
    env::var_os("CARGO_MANIFEST_DIR").is_some_and(|it| Path::new(&it).starts_with(&settings.trees))
}

/// In one write, since compilers run side by side.
fn append_line(file: impl AsRef<Path>, line: &str) -> io::Result<()> {
    fs::File::options()
        .create(true)
        .append(true)
        .open(file)?
        .write_all(format!("{line}\n").as_bytes())
}

fn value_of<'a>(option: &str, call: &'a [OsString]) -> Option<&'a str> {
    call.iter().skip_while(|it| *it != option).nth(1)?.to_str()
}

/// The project's own flags for `target`, from the last of the questions about it.
pub(crate) fn read_flags(questions: &str, target: Option<&str>) -> Option<Vec<String>> {
    questions.lines().rev().find_map(|line| {
        let words: Vec<String> = serde_json::from_str(line).ok()?;
        let after = words.iter().skip_while(|it| *it != QUESTION).skip(1);
        let flags: Vec<_> = after.take_while(|it| *it != "--crate-type").cloned().collect();
        let ending = target.map(|target| vec!["--target".to_owned(), target.to_owned()]);
        Some(flags.strip_suffix(&*ending.unwrap_or_default())?.to_vec())
    })
}
