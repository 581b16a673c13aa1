//! A scratch copy of a fixture, and mutare run against it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const MUTARE: &str = env!("CARGO_BIN_EXE_mutare");
pub(crate) const MUTARE_REDUCE: &str = env!("CARGO_BIN_EXE_mutare-reduce");

/// A folder that holds `project`, and whatever else a test makes. Commands start in the folder.
pub(crate) struct Scratch {
    folder: TempDir,
    /// Unless this is set, a command takes nothing over from one with other arguments, so that a
    /// test which compares two ways of measuring does measure twice.
    is_reusing: bool,
}

impl Scratch {
    pub(crate) fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), is_reusing: false }
    }

    pub(crate) fn reusing(self) -> Self {
        Self { is_reusing: true, ..self }
    }

    pub(crate) fn of(fixture: &str) -> Self {
        let scratch = Self::empty();
        scratch.copy_fixture(fixture, "project");
        scratch
    }

    /// A package with this library, for a case that is too small for a fixture.
    pub(crate) fn of_library(code: &str) -> Self {
        let scratch = Self::empty();
        let manifest = "[package]\nname = \"subject\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
        scratch.write("project/Cargo.toml", manifest);
        scratch.write("project/src/lib.rs", code);
        scratch
    }

    /// A crate inside the folder of [`Self::of_library`], which that depends on.
    pub(crate) fn add_dependency(&self, name: &str, settings: &str, code: &str) {
        let package = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'");
        self.write(&format!("project/{name}/Cargo.toml"), format!("{package}\n{settings}"));
        self.write(&format!("project/{name}/src/lib.rs"), code);
        let manifest = fs::read_to_string(self.path("project/Cargo.toml")).unwrap();
        self.write(
            "project/Cargo.toml",
            format!("dependencies.{name}.path = '{name}'\n{manifest}"),
        );
    }

    pub(crate) fn copy_fixture(&self, fixture: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture);
        copy_folder(&from, &self.path(to));
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    /// Lets the project's tests write anywhere in the scratch folder, to tell what they saw.
    pub(crate) fn allow_writes(&self) {
        let settings = fs::read_to_string(self.path("project/mutare.toml")).unwrap_or_default();
        self.write("project/mutare.toml", format!("writable = ['$SCRATCH']\n{settings}"));
    }

    pub(crate) fn read(&self, relative: &str) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// `arguments` are split at spaces. The default sandbox is inside the scratch folder.
    pub(crate) fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", self.path("cache")).env_remove("CARGO_TARGET_DIR");
        command.env("SCRATCH", self.folder.path());
        command.envs((!self.is_reusing).then_some(("ARGUMENTS", arguments)));
        if let Ok(bin) = std::env::var("MUTARE_TEST_TOOLCHAIN") {
            command.env("PATH", format!("{bin}:{}", std::env::var("PATH").unwrap()));
        }
        command
    }

    pub(crate) fn mutare(&self, arguments: &str) -> Ran {
        self.command(MUTARE, arguments).output().unwrap().into()
    }

    pub(crate) fn reduce(&self, arguments: &str) -> Ran {
        self.command(MUTARE_REDUCE, arguments).output().unwrap().into()
    }

    /// The `report.json` in the folder `out`.
    pub(crate) fn report(&self, out: &str) -> Value {
        serde_json::from_slice(&self.read(&format!("{out}/report.json"))).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_same_report(&self, one: &str, other: &str) {
        for name in ["report.json", "report.cbor"] {
            let [first, second] = [one, other].map(|out| self.read(&format!("{out}/{name}")));
            assert!(first == second, "{name} differs between {one} and {other}");
        }
    }

    /// Every file under a folder, with its content.
    pub(crate) fn files(&self, relative: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(relative)).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?)))
            .collect()
    }
}

pub(crate) fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    assert!(Command::new("cp").arg("-RP").arg(from.join(".")).arg(to).status().unwrap().success());
}

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On standard error.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// On standard output.
    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }
}

/// One line for each mutant of a report or a list: place, operator, edit and verdict.
pub(crate) fn table(report: &Value) -> String {
    let line = |mutant: &Value| {
        let field = |name: &str| mutant[name].as_str().unwrap_or_default();
        let brief = |name| match field(name).split_whitespace().collect::<Vec<_>>().join(" ") {
            text if text.chars().count() > 44 => {
                text.chars().take(40).chain("...".chars()).collect()
            }
            text => text,
        };
        let place = format!("{}:{}:{}", field("file"), mutant["line"], mutant["column"]);
        let edit = format!("`{}` -> `{}`", brief("original"), brief("replacement"));
        format!("{place} {} {edit} {} {}", field("operator"), field("verdict"), field("reason"))
    };
    let lines = report["mutants"].as_array().unwrap().iter().map(line);
    lines.map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// The limit is only there so that a broken test ends.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A `PATH` with these folders first.
pub(crate) fn path_with(folders: impl IntoIterator<Item = PathBuf>) -> std::ffi::OsString {
    let inherited = std::env::var_os("PATH").unwrap();
    std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited))).unwrap()
}
