//! Cargo in the sandbox, with the runtime linked in.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};
use mutare_sandbox::{Finished, Lane, Limits, Links, Overlay, Tree};
use mutare_schema::{Digest, RelPath};

use super::compiler::Compiler;
use super::metamutant::MARKER_LINT;
use super::suite::control_folder;
use super::workspace::{Selection, Setting};
use super::{history, paths, tool};
use crate::tool::FULL_DISK;
use crate::{LanguageError, Shortcut, Workshop};

/// Its files by name, the root first.
const RUNTIME: [(&str, &str); 4] = [
    ("runtime.rs", include_str!("injected/runtime.rs")),
    ("either.rs", include_str!("injected/either.rs")),
    ("fork_server.rs", include_str!("injected/fork_server.rs")),
    ("order.rs", include_str!("injected/order.rs")),
];
const METAMUTANT_TREE: &str = "build";
const SHOWN_ERRORS: usize = 10;

pub(super) struct Builder {
    pub(super) workshop: Workshop,
    pub(super) lane: Lane,
    pub(super) compiler: Compiler,
    pub(super) selection: Selection,
    /// What one run of Cargo may use.
    pub(super) limits: Limits,
    pub(super) takes_no_overlay: bool,
    tree_name: String,
    is_incremental: bool,
    runtime: Utf8PathBuf,
    /// Made by the first build, so that a kept one is not first put back to the original.
    tree: Option<Tree>,
    /// What the last build had in place of the project's files.
    pub(super) overlay: Overlay,
}

pub(super) struct Build {
    pub(super) root: Utf8PathBuf,
    /// What to show a person, if the build failed.
    pub(super) errors: Option<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) test_executables: Vec<Artifact>,
    /// The binaries and examples, at the paths that a plain `cargo test` would give them.
    pub(super) programs: Links,
}

impl Builder {
    pub(super) fn new(
        workshop: &Workshop,
        selection: &Selection,
        setting: &Setting,
    ) -> Result<Self, LanguageError> {
        let mut lane = workshop.supervisor.lane()?;
        let compiler = Compiler::find(setting, &mut lane)?;
        let runtime = compile_runtime(workshop, &compiler, &mut lane)?;
        Ok(Self {
            workshop: workshop.clone(),
            lane,
            compiler,
            selection: selection.clone(),
            limits: Limits::default(),
            takes_no_overlay: false,
            tree_name: METAMUTANT_TREE.to_owned(),
            is_incremental: history::builds_incrementally(workshop),
            runtime,
            tree: None,
            overlay: Overlay::new(),
        })
    }

    /// A builder with the same flags, and so the same dependencies, but folders of its own.
    pub(super) fn sibling(&self, name: &str) -> Result<Self, LanguageError> {
        let state = self.workshop.state.join(name);
        Ok(Self {
            workshop: Workshop {
                state,
                mirror: self.workshop.mirror.apart(),
                ..self.workshop.clone()
            },
            lane: self.workshop.supervisor.lane()?,
            compiler: self.compiler.clone(),
            selection: self.selection.clone(),
            limits: Limits::default(),
            takes_no_overlay: false,
            tree_name: name.to_owned(),
            is_incremental: true,
            runtime: self.runtime.clone(),
            tree: None,
            overlay: Overlay::new(),
        })
    }

    pub(super) fn target(&self) -> Utf8PathBuf {
        self.workshop.state.join("target")
    }

    /// Once a build has succeeded.
    pub(super) fn prepare_for_tests(&mut self, programs: Links) -> Result<(), LanguageError> {
        if let Some(tree) = &mut self.tree {
            tree.set_links(programs)?;
            tree.watch();
        }
        Ok(())
    }

    /// Runs a test in the tree of the last build, and undoes what it wrote there.
    pub(super) fn run_in_tree(
        &mut self,
        test: &mut Command,
        limits: Limits,
    ) -> Result<Finished, LanguageError> {
        let finished = self.lane.run(test, limits)?;
        self.tree.iter().filter(|tree| tree.is_disturbed()).try_for_each(Tree::restore)?;
        Ok(finished)
    }

    pub(super) fn build(&mut self, overlay: Overlay) -> Result<Build, LanguageError> {
        self.compile(overlay, "test", &["--no-run", "--message-format=json"])
    }

    /// For source that is meant to fail, so that one build should find as many errors as it can.
    pub(super) fn build_trials(&mut self, overlay: Overlay) -> Result<Build, LanguageError> {
        const BRIEF: &str = "--message-format=json-diagnostic-short";
        if self.selection.has_several_packages() && self.workshop.shortcuts.has(Shortcut::KeepGoing)
        {
            // `cargo test` starts no other package once one has failed.
            let arguments = ["--lib", "--tests", "--keep-going", BRIEF];
            let build = self.compile(overlay.clone(), "build", &arguments)?;
            if build.diagnostics.iter().any(|said| said.level == DiagnosticLevel::Error) {
                return Ok(build);
            }
        }
        self.compile(overlay, "test", &["--no-run", BRIEF])
    }

    fn compile(
        &mut self,
        mut overlay: Overlay,
        subcommand: &str,
        arguments: &[&str],
    ) -> Result<Build, LanguageError> {
        overlay.retain(|_, _| !self.takes_no_overlay);
        // The build is elsewhere, but tests take it for granted that they can write here.
        if self.workshop.mirror.root().join("target").symlink_metadata().is_err() {
            overlay.extend(RelPath::new("target/.keep").map(|path| (path, Vec::new())));
        }
        self.overlay.clone_from(&overlay);
        let tree = match self.tree.take() {
            Some(mut tree) => tree.set_overlay(overlay).map(|()| tree)?,
            None => self.workshop.mirror.tree(&self.tree_name, overlay)?,
        };
        let root = tree.root().to_owned();
        let mut command = self.cargo(subcommand, &root);
        command.args(arguments);
        let tree = self.tree.insert(tree);
        let captured = tree.keeping_products(|| {
            tool::finish_within(&mut self.lane, &mut command, self.limits)
        })??;

        let mut programs = Links::new();
        let (mut diagnostics, mut test_executables) = (Vec::new(), Vec::new());
        for message in Message::parse_stream(captured.stdout.as_slice()).flatten() {
            match message {
                Message::CompilerMessage(said) => diagnostics.push(said.message),
                Message::CompilerArtifact(built) if built.profile.test => {
                    test_executables.push(built)
                }
                Message::CompilerArtifact(Artifact { executable: Some(program), .. }) => {
                    let usual = paths::relative(&program, &self.workshop.state);
                    programs.extend(usual.map(|usual| (usual, program)));
                }
                _ => {}
            }
        }
        if !captured.end.is_success()
            && let Some(cause) = machine_fault(&diagnostics, &captured.stderr)
        {
            let source = std::io::Error::other(cause);
            return Err(LanguageError::Io { path: self.workshop.state.join("target"), source });
        }
        let errors = (!captured.end.is_success())
            .then(|| explain(&diagnostics, &tool::text(&captured.stderr)));
        if let Some(errors) =
            errors.as_ref().filter(|errors| errors.starts_with("error: profile `"))
        {
            return Err(LanguageError::BadProject(errors.clone()));
        }
        Ok(Build { root, errors, diagnostics, test_executables, programs })
    }

    pub(super) fn cargo_test(&self, root: &Utf8Path) -> Command {
        self.cargo("test", root)
    }

    fn cargo(&self, subcommand: &str, root: &Utf8Path) -> Command {
        let flags = |own: &[String], added: &[&str]| {
            let ours = ["-L", self.runtime.as_str(), "--cap-lints=allow"]
                .into_iter()
                .chain(added.iter().copied());
            own.iter().map(String::as_str).chain(ours).collect::<Vec<_>>().join("\x1f")
        };
        let profile = self.selection.profile();
        let mut command = self.compiler.cargo(subcommand, root);
        command
            .args([
                "--locked",
                &format!("--profile={profile}"),
                &format!("--config=profile.{profile}.debug=false"),
            ])
            .args(self.selection.package_flags())
            .env("CARGO_TARGET_DIR", self.workshop.state.join("target"))
            .env("CARGO_BUILD_BUILD_DIR", self.workshop.state.join("target"))
            .env("CARGO_INCREMENTAL", if self.is_incremental { "1" } else { "0" })
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                flags(
                    &self.compiler.rustc_flags,
                    &["--extern=__mutare", "--force-warn", MARKER_LINT],
                ),
            )
            .env(
                "CARGO_ENCODED_RUSTDOCFLAGS",
                flags(&self.compiler.rustdoc_flags, &["--extern=__mutare", "-Cstrip=debuginfo"]),
            );
        command
    }

    /// The tree as the last build left it.
    pub(super) fn into_tree(self) -> Option<Tree> {
        self.tree
    }
}

/// What is the fault of neither the project nor a mutant.
fn machine_fault(diagnostics: &[Diagnostic], cargo_said: &[u8]) -> Option<&'static str> {
    const SIGNS: [(&str, &str); 3] = [
        (FULL_DISK, FULL_DISK),
        // A linker that maps its output meets a full disk as a bus error.
        ("ld terminated with signal 7", FULL_DISK),
        ("ld terminated with signal 9", "the linker was killed, perhaps for want of memory"),
    ];
    let placeless = diagnostics.iter().filter(|it| it.spans.is_empty());
    let mut said: String = placeless.filter_map(|it| it.rendered.as_deref()).collect();
    said += &tool::text(cargo_said);
    SIGNS.into_iter().find(|(sign, _)| said.contains(sign)).map(|(_, cause)| cause)
}

fn explain(diagnostics: &[Diagnostic], cargo_said: &str) -> String {
    let errors = diagnostics.iter().filter(|it| it.level == DiagnosticLevel::Error);
    let mut shown: Vec<&str> = Vec::new();
    // A library's errors come twice, once from its unit tests.
    for error in errors.filter_map(|error| error.rendered.as_deref()) {
        if shown.len() < SHOWN_ERRORS && !shown.contains(&error) {
            shown.push(error);
        }
    }
    let from_first_error =
        cargo_said.find("error").map_or(cargo_said, |start| &cargo_said[start..]);
    shown.concat() + from_first_error
}

/// The folder is named for all that the library depends on. It is among the compiler's flags, so
/// Cargo rebuilds everything when it changes.
fn compile_runtime(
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
