//! The library in `injected`, compiled for the project's toolchain.

use camino::Utf8PathBuf;
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_rust_harness::{RUNTIME, control_folder};
use mutare_sandbox::ProcessGroup;
use mutare_schema::Digest;

use crate::tools::Tools;

/// The folder is named for all that the library depends on. It is among the compiler's flags, so
/// Cargo rebuilds everything when it changes.
pub(crate) fn compile(
    context: &BuildContext,
    tools: &Tools,
    process_group: &mut ProcessGroup,
) -> Result<Utf8PathBuf, LanguageError> {
    let controls = control_folder(context);
    let recipe =
        [&RUNTIME.map(|(_, code)| code)[..], &[&tools.version, &tools.target, controls.as_str()]]
            .concat()
            .join("\n");
    let folder =
        context.state.join(format!("runtime-{}", Digest::of_content(recipe.as_bytes()).short()));
    let (source, library) = (folder.join(RUNTIME[0].0), folder.join("lib__mutare.rlib"));
    if !library.exists() {
        std::fs::create_dir_all(&folder)
            .and_then(|()| {
                RUNTIME.iter().try_for_each(|(name, code)| std::fs::write(folder.join(name), code))
            })
            .map_err(LanguageError::io(&source))?;
        let mut rustc = tools.rustc();
        rustc
            .current_dir(context.mirror.root())
            .env("MUTARE_CONTROL_FOLDER", controls)
            .args([
                "--edition=2024",
                "--crate-name=__mutare",
                "--crate-type=rlib",
                "-Copt-level=2",
                "-Ccodegen-units=1",
            ])
            .args(["--target", &tools.target, "--out-dir", folder.as_str(), source.as_str()]);
        tool::succeed(process_group, &mut rustc, |output| LanguageError::Tool {
            tool: "compiling mutare's runtime, which needs Rust 1.85 or later,".to_owned(),
            output,
        })?;
    }
    Ok(folder)
}
