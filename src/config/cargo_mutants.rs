//! The settings of cargo-mutants, as far as they mean something here.

use std::collections::BTreeMap;

use camino::Utf8Path;
use mutare_schema::Budgets;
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
        path.exists().then(|| reading::read(&path).map(Self::of)).transpose()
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
    let trial = reading::parse::<Config>(&template(&[setting.clone()].into()));
    trial.map(|_| setting).map_err(|_| "mutare does not take this value")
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
