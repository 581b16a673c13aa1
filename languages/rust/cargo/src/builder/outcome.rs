//! What Cargo reports of one build.

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, Message};
use mutare_language::{LanguageError, tool};
use mutare_rust_instrument::paths;
use mutare_sandbox::{Captured, Links};

const SHOWN_ERRORS: usize = 10;

pub(crate) type CargoBuild = mutare_rust_instrument::CompileResult<Artifacts>;

#[derive(Default)]
pub(crate) struct Artifacts {
    pub(crate) test_executables: Vec<Artifact>,
    /// All that was built from the sandbox's files.
    pub(crate) local_artifacts: Vec<Artifact>,
    /// The runs of their build scripts.
    pub(crate) scripts: Vec<BuildScript>,
    /// The libraries of all other packages.
    pub(crate) dependencies: Vec<Utf8PathBuf>,
    /// The `OUT_DIR` of each of their build scripts.
    pub(crate) out_dirs_of_dependencies: Vec<Utf8PathBuf>,
    /// The binaries and examples, at the paths that a plain `cargo test` would give them.
    pub(crate) programs: Links,
}

/// `state` is the folder that holds the target folder.
pub(super) fn read(
    root: Utf8PathBuf,
    captured: &Captured,
    state: &Utf8Path,
) -> Result<CargoBuild, LanguageError> {
    let (mut programs, mut scripts, mut out_dirs_of_dependencies) =
        (Links::new(), Vec::new(), Vec::new());
    let (mut diagnostics, mut test_executables) = (Vec::new(), Vec::new());
    let (mut local_artifacts, mut dependencies) = (Vec::new(), Vec::new());
    for message in Message::parse_stream(captured.stdout.as_slice()).flatten() {
        if let Message::CompilerArtifact(built) = &message {
            if built.package_id.repr.starts_with("path+") {
                local_artifacts.push(built.clone());
            } else if !built.target.is_custom_build() {
                dependencies.extend(built.filenames.iter().cloned());
            }
        }
        match message {
            Message::CompilerMessage(said) => diagnostics.push(said.message),
            Message::CompilerArtifact(built) if built.profile.test => test_executables.push(built),
            Message::CompilerArtifact(Artifact { executable: Some(program), .. }) => {
                let usual = paths::relative(&program, state);
                programs.extend(usual.map(|usual| (usual, program)));
            }
            Message::BuildScriptExecuted(run) if run.package_id.repr.starts_with("path+") => {
                scripts.push(run);
            }
            Message::BuildScriptExecuted(run) => out_dirs_of_dependencies.push(run.out_dir),
            _ => {}
        }
    }
    let errors = (!captured.end.is_success())
        .then(|| explain(&diagnostics, &captured.stderr, state))
        .transpose()?;
    let artifacts = Artifacts {
        test_executables,
        local_artifacts,
        scripts,
        dependencies,
        out_dirs_of_dependencies,
        programs,
    };
    Ok(CargoBuild { root, errors, diagnostics, artifacts })
}

/// What checks have found, as a build that has made nothing.
pub(super) fn of_errors(root: Utf8PathBuf, diagnostics: Vec<Diagnostic>) -> CargoBuild {
    let errors = Some(first_errors(&diagnostics));
    CargoBuild { root, errors, diagnostics, artifacts: Artifacts::default() }
}

/// The errors of a build that failed, unless the fault is the machine's.
fn explain(
    diagnostics: &[Diagnostic],
    stderr: &[u8],
    state: &Utf8Path,
) -> Result<String, LanguageError> {
    let mut placeless = diagnostics.iter().filter(|it| it.spans.is_empty());
    if let Some(cause) = placeless.find_map(|it| tool::machine_fault(it.rendered.as_deref()?)) {
        return Err(LanguageError::io(&state.join("target"))(std::io::Error::other(cause)));
    }
    let cargo_said = tool::text(stderr);
    let from_first_error =
        cargo_said.find("error").map_or(&*cargo_said, |start| &cargo_said[start..]);
    Ok(first_errors(diagnostics) + from_first_error)
}

fn first_errors(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|it| it.level == DiagnosticLevel::Error);
    let mut shown: Vec<&str> = Vec::new();
    // A library's errors come twice, once from its unit tests.
    for error in errors.filter_map(|error| error.rendered.as_deref()) {
        if shown.len() < SHOWN_ERRORS && !shown.contains(&error) {
            shown.push(error);
        }
    }
    shown.concat()
}
