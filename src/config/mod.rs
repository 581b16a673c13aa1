//! `mutare.toml`. A key is a field of [`Config`] and a commented line of `template.toml`.

mod budgets;
mod cargo_mutants;
mod consent;
mod exclusion;
mod locate;
mod reading;
mod recording;
mod template;
#[cfg(test)]
mod tests;
mod thresholds;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutare_schema::{Filter, Glob, Measure, Policy, Reason, Wildcard};
use serde::Deserialize;

use self::budgets::BudgetSettings;
pub(crate) use self::cargo_mutants::CarriedOver;
pub(crate) use self::consent::{Consent, root_of};
use self::exclusion::Checked;
pub(crate) use self::locate::Purpose;
pub(crate) use self::template::template;
use self::thresholds::{Group, Thresholds};
use crate::error::CliError;
use crate::options::Subject;

pub(crate) use self::recording::record_as_equivalent;

pub(crate) const FILE_NAME: &str = "mutare.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    files: Vec<Glob>,
    exclude: Vec<Glob>,
    operators: BTreeSet<String>,
    exclude_operators: BTreeSet<String>,
    mutate: Vec<LeftOut>,
    inline_skips: bool,
    quarantine: BTreeSet<Wildcard>,
    together: BTreeSet<Wildcard>,
    /// What the build or the tests need: globs of ignored files, and paths outside the project.
    pub(crate) include: Vec<String>,
    writable: BTreeSet<String>,
    pass_env: BTreeSet<String>,
    test_command: Option<String>,
    build_command: Option<String>,
    junit: Option<String>,
    result_pattern: Option<String>,
    trust_exit_code: bool,
    link: Vec<String>,
    budgets: BudgetSettings,
    thresholds: Thresholds,
    groups: BTreeMap<String, Group>,
    exclusions: Vec<Checked>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LeftOut {
    Unsafe,
    PanicText,
    CapacityHint,
    Logging,
    Tracing,
    DebugAssert,
    MacroInput,
    Equivalent,
}

impl Config {
    pub(crate) fn load(named: Option<&Utf8Path>, root: &Utf8Path) -> Result<Self, CliError> {
        let path = named.map_or_else(|| root.join(FILE_NAME), Utf8Path::to_owned);
        if named.is_none() && path.symlink_metadata().is_err() {
            CarriedOver::suggest(root);
            return Ok(Self::default());
        }
        reading::read(&path)
    }

    pub(crate) fn policy(&self, subject: &Subject, root: &Utf8Path) -> Policy {
        let reason = |kind: &LeftOut| match kind {
            LeftOut::Unsafe => Reason::Unsafe,
            LeftOut::PanicText => Reason::PanicText,
            LeftOut::CapacityHint => Reason::CapacityHint,
            LeftOut::Logging => Reason::Logging,
            LeftOut::Tracing => Reason::Tracing,
            LeftOut::DebugAssert => Reason::DebugAssert,
            LeftOut::MacroInput => Reason::MacroInput,
            LeftOut::Equivalent => Reason::Equivalent,
        };
        // An editor or a shell may give a whole path, which must not enter the run's identity.
        let from_root = |glob: &String| match Utf8Path::new(glob).strip_prefix(root) {
            // A bare name would match at any depth.
            Ok(name) if name.iter().count() == 1 => format!("./{name}"),
            Ok(path) => path.to_string(),
            Err(_) => glob.clone(),
        };
        let of_project = self.thresholds.of(None).filter(|it| it.measure != Measure::Score);
        let of_groups = self.groups.iter().flat_map(|(name, it)| it.thresholds.of(Some(name)));
        let names = |operators: &BTreeSet<String>| operators.iter().cloned().collect();
        let groups = self.groups.iter().map(|(name, it)| (name.clone(), sorted(&it.paths)));
        let mut policy = Policy {
            only: None,
            lines: None,
            files: subject.file.iter().map(from_root).collect(),
            exclude: subject.exclude.iter().map(from_root).collect(),
            paths: Filter { only: sorted(&self.files), except: sorted(&self.exclude) },
            operators: Filter {
                only: names(&self.operators),
                except: names(&self.exclude_operators),
            },
            mutate: self.mutate.iter().map(reason).collect(),
            exclusions: self.exclusions.iter().map(|it| it.0.clone()).collect(),
            inline_skips: self.inline_skips,
            quarantine: self.quarantine.clone(),
            together: self.together.clone(),
            budgets: self.budgets.or_defaults(),
            min_score: self.thresholds.score(),
            strict_score: false,
            pass_env: self.pass_env.clone(),
            writable: self.writable.clone(),
            groups: groups.collect(),
            thresholds: of_project.chain(of_groups).collect(),
        };
        policy.demand(subject.gate.demands());
        policy
    }
}

/// The order of globs means nothing, and so stays out of the run's identity.
fn sorted(globs: &[Glob]) -> Vec<Glob> {
    let by_text: BTreeMap<_, _> = globs.iter().map(|glob| (glob.as_str(), glob)).collect();
    by_text.into_values().cloned().collect()
}
