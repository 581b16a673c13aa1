//! The library in `injected`, compiled for the project's toolchain.

use camino::Utf8PathBuf;
use mutare_sandbox::Lane;
use mutare_schema::Digest;

use crate::rust::compiler::Compiler;
use crate::rust::suite::control_folder;
use crate::rust::tool;
use crate::{LanguageError, Workshop};

/// Its files by name, the root first.
const RUNTIME: [(&str, &str); 5] = [
    ("runtime.rs", include_str!("../injected/runtime.rs")),
    ("connection.rs", include_str!("../injected/connection.rs")),
    ("either.rs", include_str!("../injected/either.rs")),
    ("fork_server.rs", include_str!("../injected/fork_server.rs")),
    ("order.rs", include_str!("../injected/order.rs")),
];

/// The folder is named for all that the library depends on. It is among the compiler's flags, so
/// Cargo rebuilds everything when it changes.
pub(crate) fn compile(
    workshop: &Workshop,
    compiler: &Compiler,
    lane: &mut Lane,
) -> Result<Utf8PathBuf, LanguageError> {
    let controls = control_folder(workshop);
    let recipe = [
        &RUNTIME.map(|(_, code)| code)[..],
        &[&compiler.version, &compiler.target, controls.as_str()],
    ]
    .concat()
    .join("\n");
    let folder =
        workshop.state.join(format!("runtime-{}", Digest::of_content(recipe.as_bytes()).short()));
    let (source, library) = (folder.join(RUNTIME[0].0), folder.join("lib__mutare.rlib"));
    if !library.exists() {
        std::fs::create_dir_all(&folder)
            .and_then(|()| {
                RUNTIME.iter().try_for_each(|(name, code)| std::fs::write(folder.join(name), code))
            })
            .map_err(LanguageError::io(&source))?;
        let mut rustc = compiler.rustc();
        rustc
            .current_dir(workshop.mirror.root())
            .env("MUTARE_CONTROL_FOLDER", controls)
            .args([
                "--edition=2024",
                "--crate-name=__mutare",
                "--crate-type=rlib",
                "-Copt-level=2",
                "-Ccodegen-units=1",
            ])
            .args(["--target", &compiler.target, "--out-dir", folder.as_str(), source.as_str()]);
        tool::succeed(lane, &mut rustc, |output| LanguageError::Tool {
            tool: "compiling mutare's runtime, which needs Rust 1.85 or later,".to_owned(),
            output,
        })?;
    }
    Ok(folder)
}
