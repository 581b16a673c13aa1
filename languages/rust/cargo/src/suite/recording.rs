//! How Cargo or nextest starts each test, learned by standing in as its runner.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::Command;
use std::{fs, mem};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{LanguageError, environment, tool};
use mutare_rust_harness::{Call, doctest_folder};

use super::{Ways, doctests};
use crate::builder::{Builder, DoctestBuild};
use crate::wrappers::{MERGE_DOCTESTS, RUNNER, Record, Recording};

#[derive(Default)]
pub(super) struct Recorded {
    /// Each with the arguments that it was given.
    pub(super) executables: Vec<(Call, Vec<String>)>,
    /// By the name that the wrapper printed.
    doctests: BTreeMap<String, Call>,
    /// What Cargo and rustdoc printed.
    pub(super) report: String,
}

pub(super) struct Recorder {
    recording: Recording,
    scratch: Utf8PathBuf,
    root: Utf8PathBuf,
}

/// Also compiles the doctests, which no other step does. Whatever goes wrong with merged ones
/// counts only if it does so again with each on its own.
pub(super) fn record_with_doctests(
    builder: &mut Builder,
    root: &Utf8Path,
) -> Result<(Recorded, Vec<Ways>), LanguageError> {
    loop {
        let found = record(builder, root).and_then(|mut recorded| {
            let groups = doctests::groups(mem::take(&mut recorded.doctests), &recorded.report)?;
            Ok((recorded, groups))
        });
        match found {
            Err(error @ (LanguageError::Red(_) | LanguageError::Broken(_)))
                if builder.doctests == DoctestBuild::Merged =>
            {
                tracing::debug!("each doctest is compiled on its own, since merged: {error}");
                builder.doctests = DoctestBuild::AsRustdocWould;
            }
            found => return found,
        }
    }
}

fn record(builder: &mut Builder, root: &Utf8Path) -> Result<Recorded, LanguageError> {
    let recorder = Recorder::new(builder, root)?;
    let mut command = recorder.command(builder, &["test"]);
    command.args(["--no-fail-fast", "--"]).args(builder.selection.test_arguments().choice());
    command.envs((builder.doctests == DoctestBuild::Merged).then_some((MERGE_DOCTESTS, "1")));
    let captured = tool::finish_within(&mut builder.process_group, &mut command, builder.limits)?;
    let recorded = Recorded { report: tool::text(&captured.stdout), ..recorder.read(builder)? };

    // Every recorded doctest fails on purpose. Anything else that stops Cargo is real.
    let errors = tool::text(&captured.stderr);
    let failed_packages =
        errors.lines().filter(|line| line.starts_with("error: doctest failed")).count();
    let reports =
        recorded.report.lines().filter(|line| line.starts_with("test result: FAILED")).count();
    if !captured.end.is_success() && (failed_packages == 0 || reports < failed_packages) {
        return Err(LanguageError::Broken(format!("{}\n{errors}", recorded.report)));
    }
    Ok(recorded)
}

impl Recorder {
    pub(super) fn new(builder: &mut Builder, root: &Utf8Path) -> Result<Self, LanguageError> {
        let (calls, scratch) =
            (doctest_folder(&builder.context), builder.context.state.join("recording/tmp"));
        [&calls, &scratch].into_iter().try_for_each(|folder| tool::empty_folder(folder))?;
        let runner = builder.tools.runner(root, &mut builder.process_group)?;
        Ok(Self { recording: Recording { calls, runner }, scratch, root: root.to_owned() })
    }

    /// Cargo, with the wrapper in place of the project's runner.
    pub(super) fn command(&self, builder: &Builder, subcommand: &[&str]) -> Command {
        let (tools, mut command) = (&builder.tools, builder.cargo(subcommand, &self.root));
        let wrapper = toml::Value::from(tools.wrappers.folder.join(RUNNER).as_str());
        // Cargo refuses to merge a string with an array.
        let is_a_string = tools.config.in_files(&["target", tools.triple(), "runner"]).is_string();
        let runner = if is_a_string { wrapper } else { vec![wrapper].into() };
        command.arg(format!("--config=target.'{}'.runner={runner}", tools.triple()));
        command.env("TMPDIR", &self.scratch);
        self.recording.ask_of(&mut command);
        command
    }

    pub(super) fn read(&self, builder: &Builder) -> Result<Recorded, LanguageError> {
        let (calls, mut recorded) = (&self.recording.calls, Recorded::default());
        let mut are_tied = false;
        for entry in calls.read_dir_utf8().map_err(LanguageError::io(calls))?.flatten() {
            are_tied |= entry.path().join(Record::TIED).exists();
            let file = entry.path().join(Record::FILE_NAME);
            // A merged executable leaves only itself; its doctests have records of their own.
            let Ok(json) = fs::read(&file) else { continue };
            // The record holds the whole environment, with credentials, and a sandbox may be cached.
            let record = fs::remove_file(&file).and_then(|()| Ok(serde_json::from_slice(&json)?));
            let Record { is_a_doctest, program, arguments, folder, variables } =
                record.map_err(LanguageError::io(&file))?;
            let variables = self.fixed(variables.into_iter().collect(), builder);
            let runner = self.recording.runner.clone();
            let mut call = Call { runner, program, arguments: Vec::new(), folder, variables };
            if is_a_doctest {
                if !builder.tools.wrappers.has_a_runner_for_doctests() {
                    call.runner.clear();
                }
                recorded.doctests.insert(entry.file_name().to_owned(), Call { arguments, ..call });
            } else {
                recorded.executables.push((call, arguments));
            }
        }
        if are_tied {
            return Err(LanguageError::Broken("one doctest may act on the others".to_owned()));
        }
        Ok(recorded)
    }

    fn fixed(
        &self,
        mut variables: BTreeMap<OsString, OsString>,
        builder: &Builder,
    ) -> BTreeMap<OsString, OsString> {
        // Without this, insta starts `cargo metadata` in every test's process.
        let of_insta = ("INSTA_WORKSPACE_ROOT", self.root.as_str());
        for (name, value) in [of_insta].into_iter().chain(environment::defaults()) {
            variables.entry(name.into()).or_insert_with(|| value.into());
        }
        let target = builder.target();
        // A test that starts Cargo must build in the sandbox.
        variables.extend(
            ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                .map(|it| (it.into(), target.as_str().into())),
        );
        variables
    }
}
