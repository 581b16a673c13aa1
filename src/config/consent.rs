//! A plan or a report gives no orders: what it would run or allow, the checkout or the command line
//! must ask for too.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use mutare_checkout::{DetectedProject, chosen_by};
use mutare_sandbox::Supervisor;
use mutare_schema::{BuildOptions, Manifest};
use mutare_text::TextSettings;

use super::Config;
use crate::LANGUAGES;
use crate::error::CliError;
use crate::options::{CommandFlags, path};

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct Consent {
    /// The settings that ask for the run's commands, `writable` and `pass_env` [default: mutare.toml in the project's root]
    #[arg(long, value_name = "FILE", value_parser = path)]
    config: Option<Utf8PathBuf>,
    #[command(flatten)]
    commands: CommandFlags,
}

impl Consent {
    pub(crate) fn check(
        &self,
        manifest: &Manifest,
        root: impl FnOnce() -> Result<Utf8PathBuf, CliError>,
    ) -> Result<(), CliError> {
        let Manifest { artifact, policy, .. } = manifest;
        let wanted = orders(&artifact.options, &policy.writable, &policy.pass_env);
        if wanted.is_empty() {
            return Ok(());
        }
        let config = Config::load(self.config.as_deref(), &root()?)?;
        let options = config.text_settings(&self.commands).options();
        let asked = orders(&options, &config.writable, &config.pass_env);
        match Vec::from_iter(wanted.difference(&asked).cloned()) {
            unasked if unasked.is_empty() => Ok(()),
            unasked => Err(CliError::Unasked(unasked)),
        }
    }
}

/// The root of the project around `dir`, as the run's language finds it.
pub(crate) fn root_of(
    manifest: &Manifest,
    dir: &Utf8Path,
    supervisor: &Supervisor,
) -> Result<Utf8PathBuf, CliError> {
    Ok(match chosen_by(LANGUAGES, &manifest.artifact.options) {
        Some(_) => dir.to_owned(),
        None => DetectedProject::find(LANGUAGES, dir, &BuildOptions::new(), supervisor)?
            .root()
            .to_owned(),
    })
}

/// The commands and permissions, each spelt as a user would ask for it.
fn orders(
    options: &BuildOptions,
    writable: &BTreeSet<String>,
    pass_env: &BTreeSet<String>,
) -> BTreeSet<String> {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let mut orders = BTreeSet::new();
    for name in TextSettings::COMMANDS {
        for command in options.get(name).into_iter().flatten() {
            let command = quoter.quote(command).expect("only a NUL cannot be quoted");
            orders.insert(format!("--{name} {command}"));
        }
    }
    orders.extend(writable.iter().map(|path| format!("writable = [{path:?}]")));
    orders.extend(pass_env.iter().map(|name| format!("pass_env = [{name:?}]")));
    orders
}
