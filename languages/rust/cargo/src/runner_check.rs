//! Refusing, before the long build, a runner under which no switch works.

use std::fs;

use camino::Utf8Path;
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_rust_harness::ContactCheck;

use crate::tools::Tools;

const MANIFEST: &str = "[workspace]\n[package]\nname = 'check'\nedition = '2021'\n\
                        [[test]]\nname = 'check'\npath = 'check.rs'\nharness = false\n";

/// Has Cargo test a tiny package with the configuration of `copy`. A failure shows nothing, since
/// the runner or the flags may need the project's own package.
pub(crate) fn check(
    tools: &Tools,
    copy: &Utf8Path,
    context: &BuildContext,
) -> Result<(), LanguageError> {
    let mut group = context.supervisor.process_group()?;
    let runner = tools.runner(copy, &mut group)?;
    let Some(program) = runner.first() else { return Ok(()) };

    let folder = context.state.join("runner-check");
    tool::empty_folder(&folder)?;
    for (name, text) in [("Cargo.toml", MANIFEST), ("check.rs", ContactCheck::PROGRAM)] {
        fs::write(folder.join(name), text).map_err(LanguageError::io(&folder))?;
    }
    let mut cargo = tools.cargo(&["test"], copy, &folder.join("target"));
    cargo.arg("--offline").arg("--manifest-path").arg(folder.join("Cargo.toml"));
    let contact = ContactCheck::prepare(context, &group, &mut cargo)?;
    if !tool::finish(&mut group, &mut cargo)?.end.is_success() || contact.has_made_contact() {
        return Ok(());
    }
    let name = Utf8Path::new(program).file_name().unwrap_or(program);
    Err(LanguageError::BadSettings(format!(
        "a test that Cargo's `runner` for {} (`{name}`) starts cannot be given a mutant\n\
         hint: it must see this machine's files and keep its variables; run mutare where the tests \
         run, without the runner, or give `--test-command 'cargo test'`",
        tools.triple()
    )))
}
