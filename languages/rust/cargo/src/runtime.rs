//! The harness's runtime, compiled for the project's toolchain.

use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_rust_harness::{RUNTIME, control_folder};

use crate::wrappers::Settings;

/// The folder for the runtime and the wrappers. Cargo does not know that its builds depend on the
/// runtime, so this removes them all when that changes.
pub(crate) fn folder(context: &BuildContext, rustc: &str) -> Result<Utf8PathBuf, LanguageError> {
    let folder = context.state.join("runtime");
    let mut recipe = format!("{rustc}\n{}\n", control_folder(context));
    recipe.extend(RUNTIME.map(|(_, code)| code));
    let kept = folder.join("recipe");
    if fs::read_to_string(&kept).ok().as_ref() != Some(&recipe) {
        let entries = context.state.read_dir_utf8().map_err(LanguageError::io(&context.state))?;
        for entry in entries.flatten().filter(|entry| entry.path().is_dir()) {
            tool::empty_folder(entry.path())?;
            fs::remove_dir(entry.path()).map_err(LanguageError::io(entry.path()))?;
        }
        tool::empty_folder(&folder)?;
        for (name, text) in RUNTIME.into_iter().chain([("recipe", &*recipe)]) {
            fs::write(folder.join(name), text).map_err(LanguageError::io(&folder))?;
        }
    }
    Ok(folder)
}

pub(crate) fn compile(
    context: &BuildContext,
    mut rustc: Command,
    wrappers: &Settings,
    target: &str,
) -> Result<(), LanguageError> {
    let (source, folder) = (wrappers.folder.join(RUNTIME[0].0), wrappers.runtime(target));
    if folder.join("lib__mutare.rlib").exists() {
        return Ok(());
    }
    rustc.env("MUTARE_CONTROL_FOLDER", control_folder(context));
    rustc.args(["--edition=2024", "--crate-name=__mutare", "--crate-type=rlib"]);
    rustc.args(["-Copt-level=2", "-Ccodegen-units=1", "--target", target]);
    rustc.args(["--out-dir", folder.as_str(), source.as_str()]);
    tool::succeed(&mut context.supervisor.process_group()?, &mut rustc, |output| {
        let tool =
            format!("compiling mutare's runtime for {target}, which needs Rust 1.85 or later,");
        LanguageError::Tool { tool, output }
    })
    .map(drop)
}
