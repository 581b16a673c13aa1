//! Finds a project and its settings, and decides whether it is a text project.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_checkout::{CheckoutError, DetectedProject};
use mutare_language::ChosenBy;
use mutare_text::TextSettings;

use super::{Config, FILE_NAME, reading};
use crate::error::CliError;
use crate::options::{CommandFlags, Subject};
use crate::{LANGUAGES, signals};

/// What a command wants of a project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Files can be listed as text without a test command.
    Mutants,
    Verdicts,
}

impl Config {
    /// The project and its settings. A test command makes it a text project, whatever else it is.
    pub(crate) fn locate(
        subject: &Subject,
        purpose: Purpose,
    ) -> Result<(DetectedProject, Self), CliError> {
        let supervisor = signals::supervisor()?;
        let mut options = subject.cargo.options(&subject.exclude);
        let (mut root, mut config) = Self::nearest(&subject.dir, subject.config.as_deref())?;
        let names_files = |config: &Self| !subject.file.is_empty() || !config.files.is_empty();
        if config.text_settings(&subject.commands) == TextSettings::default() {
            match DetectedProject::find(LANGUAGES, &subject.dir, &options, &supervisor) {
                Err(CheckoutError::NoProject { .. })
                    if purpose == Purpose::Mutants && names_files(&config) => {}
                detected => {
                    // A workspace's root may have settings that the search from a member missed.
                    let detected = detected?;
                    if subject.config.is_none() {
                        refuse_unread_thresholds(&root, &detected)?;
                    }
                    root = detected.root().to_owned();
                    config = Self::load(subject.config.as_deref(), &root)?;
                    if config.text_settings(&subject.commands) == TextSettings::default() {
                        return Ok((detected, config));
                    }
                }
            }
        }
        let settings = config.text_settings(&subject.commands);
        let refuse = |why: &str| Err(CliError::Usage(why.to_owned()));
        if settings.test_command.is_none() && purpose == Purpose::Verdicts {
            return refuse("give a test command too, with --test-command or `test_command`");
        }
        let commands = subject.commands.test_command.iter().chain(&subject.commands.build_command);
        if let Some(name) = commands.map(String::as_str).find_map(mutare_store::secret_in) {
            return refuse(&format!(
                "a command holds the value of {name}, and the report would publish it; put the command in single quotes, and write ${name} there"
            ));
        }
        if !names_files(&config) {
            return refuse(
                "name the files to mutate, with --file or `files`, so that tests are left alone",
            );
        }
        options.extend(settings.options());
        Ok((DetectedProject::find(LANGUAGES, &root, &options, &supervisor)?, config))
    }

    /// The root that a text project would have, and its settings. That is the folder given, unless
    /// one above it has settings with a test command.
    pub(crate) fn nearest(
        dir: &Utf8Path,
        named: Option<&Utf8Path>,
    ) -> Result<(Utf8PathBuf, Self), CliError> {
        let dir = dir.canonicalize_utf8().unwrap_or_else(|_| dir.to_owned());
        if let Some(named) = named {
            return Ok((dir, reading::read(named)?));
        }
        let has = |folder: &Utf8Path, name: &str| folder.join(name).symlink_metadata().is_ok();
        let is_a_root = |folder: &&Utf8Path| {
            has(folder, FILE_NAME)
                || LANGUAGES
                    .iter()
                    .any(|it| matches!(it.chosen_by, ChosenBy::File(name) if has(folder, name)))
        };
        let found = dir.ancestors().find(is_a_root).filter(|it| dir.is_dir() && has(it, FILE_NAME));
        if let Some(folder) = found {
            let config: Self = reading::read(&folder.join(FILE_NAME))?;
            if folder == dir || config.test_command.is_some() {
                return Ok((folder.to_owned(), config));
            }
        }
        Ok((dir, Self::default()))
    }

    pub(super) fn text_settings(&self, flags: &CommandFlags) -> TextSettings {
        TextSettings {
            test_command: flags.test_command.clone().or_else(|| self.test_command.clone()),
            build_command: flags.build_command.clone().or_else(|| self.build_command.clone()),
            junit: self.junit.clone(),
            result_pattern: self.result_pattern.clone(),
            trust_exit_code: self.trust_exit_code,
            link: self.link.clone(),
        }
    }
}

/// Refuses thresholds in a member's `mutare.toml`. That file is never read, so the run would pass
/// without them.
fn refuse_unread_thresholds(dir: &Utf8Path, detected: &DetectedProject) -> Result<(), CliError> {
    let root = detected.root();
    let starts = detected.project_paths().members.iter().map(Utf8PathBuf::as_path).chain([dir]);
    let folders =
        starts.flat_map(|it| it.ancestors().take_while(|it| it.starts_with(root) && *it != root));
    for file in
        BTreeSet::from_iter(folders).iter().map(|it| it.join(FILE_NAME)).filter(|it| it.is_file())
    {
        let unread: Config = reading::read(&file)?;
        let message =
            format!("{file} is not read, since the project's root is {root}; move it there");
        let has_thresholds =
            unread.thresholds.of(None).next().is_some() || !unread.groups.is_empty();
        match has_thresholds {
            // The folder is a project of its own, in another language.
            _ if unread.test_command.is_some() => {}
            true => {
                return Err(CliError::Usage(format!(
                    "{message}, with its thresholds as a group's"
                )));
            }
            false => tracing::warn!("{message}"),
        }
    }
    Ok(())
}
