//! The settings of cargo-mutants, as far as they mean something here.

use std::collections::BTreeMap;

use camino::Utf8Path;
use mutare_checkout::CheckoutError;
use mutare_sandbox::{Snapshot, SnapshotOptions};
use mutare_schema::{Budgets, FileEntry, Glob};
use toml::{Table, Value};

use super::{Config, reading, template};
use crate::error::CliError;

#[derive(Default)]
pub(crate) struct CarriedOver {
    /// By mutare's key.
    pub(crate) settings: BTreeMap<&'static str, Value>,
    /// Each setting that is left behind, and why.
    pub(crate) left: Vec<String>,
}

impl CarriedOver {
    pub(crate) const PATH: &str = ".cargo/mutants.toml";

    /// `None` when the project has no such file.
    pub(crate) fn read(root: &Utf8Path) -> Result<Option<Self>, CliError> {
        let path = root.join(Self::PATH);
        if !path.exists() {
            return Ok(None);
        }
        let mut carried = Self::of(reading::read(&path)?);
        let snapshot =
            Snapshot::scan(root, &SnapshotOptions::default()).map_err(CheckoutError::from)?;
        carried.drop_unmatched_globs(snapshot.files());
        Ok(Some(carried))
    }

    /// cargo-mutants passes over a glob that matches nothing, and a run here refuses it.
    fn drop_unmatched_globs(&mut self, files: &[FileEntry]) {
        let Some(Value::Array(globs)) = self.settings.remove("files") else { return };
        let matches = |glob: Glob| files.iter().any(|file| glob.matches(&file.path));
        let (kept, unmatched): (Vec<_>, Vec<_>) =
            globs.into_iter().partition(|glob| glob.clone().try_into().is_ok_and(matches));
        let effect = if kept.is_empty() { ", so every file is mutated" } else { "" };
        let why = |glob| format!("examine_globs = [{glob}]: it matches no file{effect}");
        self.left.extend(unmatched.iter().map(why));
        self.settings.extend((!kept.is_empty()).then(|| ("files", kept.into())));
    }

    pub(super) fn suggest(root: &Utf8Path) {
        if root.join(Self::PATH).exists() {
            tracing::info!("{} is not read; `mutare init` carries it over", Self::PATH);
        }
    }

    pub(super) fn of(theirs: Table) -> Self {
        // cargo-mutants always obeys `#[mutants::skip]`.
        let mut carried = Self { settings: [("inline_skips", true.into())].into(), left: vec![] };
        for (key, value) in theirs {
            match translate(&key, &value).and_then(accepted) {
                Ok(setting) => carried.settings.extend([setting]),
                Err(why) => carried.left.push(format!("{key} = {value}: {why}")),
            }
        }
        carried
    }
}

type Setting = (&'static str, Value);

fn translate(key: &str, value: &Value) -> Result<Setting, &'static str> {
    let number = value.as_integer().or(value.as_float().map(|number| number.ceil() as i64));
    let usual_factor = Budgets::default().time_factor as i64;
    match (key, number) {
        ("examine_globs", _) => Ok(("files", value.clone())),
        ("exclude_globs", _) => Ok(("exclude", value.clone())),
        ("minimum_test_timeout", Some(seconds)) => Ok(("min_seconds", seconds.into())),
        ("timeout_multiplier", Some(factor)) if factor >= usual_factor => {
            Ok(("time_factor", factor.into()))
        }
        _ => Err(why_not(key)),
    }
}

fn accepted(setting: Setting) -> Result<Setting, &'static str> {
    let parsed = reading::parse::<Config>(&template(&[setting.clone()].into()));
    parsed.map(|_| setting).map_err(|_| "mutare does not take this value")
}

fn why_not(key: &str) -> &'static str {
    match key {
        "exclude_re" | "skip_calls" => {
            "mutants have other names here; write `[[exclusions]]` or `exclude_operators`"
        }
        "examine_re" => "mutants have other names here; use `files` or `operators`",
        "features" => "give `--features` on the command line",
        "all_features" => "give `--all-features` on the command line",
        "no_default_features" => "give `--no-default-features` on the command line",
        "profile" => "give `--profile` on the command line",
        "test_tool" => "give `--test-tool` on the command line",
        "output" => "give `--out` on the command line",
        "test_package" => "give `--test-package` on the command line",
        "test_workspace" => "the tests of every member that depends on a mutated one count",
        "additional_cargo_test_args" => "give the tests' own arguments after `--`",
        "gitignore" => "list the ignored files that are needed under `include`",
        "timeout_multiplier" => "`time_factor` is for each test, and its default allows more",
        "cap_lints" => "lints are always capped",
        _ => "mutare has no such setting",
    }
}
