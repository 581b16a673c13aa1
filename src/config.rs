//! `mutare.toml`.

use std::io::ErrorKind;
use std::num::NonZeroU64;

use camino::Utf8Path;
use mutare_schema::{Budgets, Policy, Reason};
use serde::Deserialize;

use crate::error::CliError;
use crate::options::Subject;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// What the build or the tests need: globs of ignored files, and paths outside the project.
    pub(crate) include: Vec<String>,
    mutate: Vec<LeftOut>,
    budgets: Limits,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LeftOut {
    Unsafe,
    PanicText,
    CapacityHint,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    min_steps: Option<NonZeroU64>,
    step_factor: Option<NonZeroU64>,
    min_seconds: Option<NonZeroU64>,
    time_factor: Option<NonZeroU64>,
    memory_mib: Option<NonZeroU64>,
}

impl Config {
    pub(crate) fn load(named: Option<&Utf8Path>, root: &Utf8Path) -> Result<Self, CliError> {
        let path = named.map_or_else(|| root.join("mutare.toml"), Utf8Path::to_owned);
        let refuse = |why: String| CliError::Usage(format!("{path}: {}", why.trim_end()));
        match std::fs::read_to_string(&path) {
            Ok(text) => toml::from_str(&text).map_err(|error| refuse(error.to_string())),
            Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
                Ok(Self::default())
            }
            Err(error) => Err(refuse(error.to_string())),
        }
    }

    pub(crate) fn policy(&self, subject: &Subject, root: &Utf8Path) -> Policy {
        let (set, usual) = (&self.budgets, Budgets::default());
        let or = |value: Option<NonZeroU64>, usual| value.map_or(usual, NonZeroU64::get);
        let reason = |kind: &LeftOut| match kind {
            LeftOut::Unsafe => Reason::Unsafe,
            LeftOut::PanicText => Reason::PanicText,
            LeftOut::CapacityHint => Reason::CapacityHint,
        };
        // An editor or a shell may give a whole path, which must not enter the run's identity.
        let from_root = |glob: &String| {
            Utf8Path::new(glob)
                .strip_prefix(root)
                .map_or_else(|_| glob.clone(), ToString::to_string)
        };
        Policy {
            files: subject.file.iter().map(from_root).collect(),
            exclude: subject.exclude.iter().map(from_root).collect(),
            mutate: self.mutate.iter().map(reason).collect(),
            min_score: subject.min_score,
            budgets: Budgets {
                min_steps: or(set.min_steps, usual.min_steps),
                step_factor: or(set.step_factor, usual.step_factor),
                min_seconds: or(set.min_seconds, usual.min_seconds),
                time_factor: or(set.time_factor, usual.time_factor),
                memory_mib: or(set.memory_mib, usual.memory_mib),
            },
        }
    }
}
