//! The compiler and the flags that Cargo would use in a folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use camino::Utf8Path;
use cargo_config2::{Config, Flags, PathAndArgs};
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_sandbox::ProcessGroup;
use mutare_schema::{Digest, Toolchain};

use super::outer_config::OuterConfig;

/// Found once, and only when needed: asking starts several programs, and a list needs none.
pub(super) struct LazyTools {
    outer_config: OuterConfig,
    found: OnceLock<Tools>,
}

impl LazyTools {
    pub(super) fn new(outer_config: OuterConfig) -> Self {
        Self { outer_config, found: OnceLock::new() }
    }

    pub(super) fn get(&self, context: &BuildContext) -> Result<&Tools, LanguageError> {
        if let Some(found) = self.found.get() {
            return Ok(found);
        }
        let found = Tools::ask(&self.outer_config, &mut context.supervisor.process_group()?)?;
        Ok(self.found.get_or_init(|| found))
    }
}

#[derive(Clone)]
pub(super) struct Tools {
    rustc: PathAndArgs,
    outer_config: OuterConfig,
    cargo_home: Option<PathBuf>,
    /// For rustup, if it would not find the same one from the sandbox.
    sysroot: Option<String>,
    pub(super) version: String,
    pub(super) target: String,
    pub(super) rustc_flags: Vec<String>,
    pub(super) rustdoc_flags: Vec<String>,
}

impl Tools {
    fn ask(
        outer_config: &OuterConfig,
        process_group: &mut ProcessGroup,
    ) -> Result<Self, LanguageError> {
        let dir = &outer_config.dir;
        let refuse = |error: cargo_config2::Error| {
            LanguageError::BadProject(format!("Cargo's configuration: {error}"))
        };
        let config = Config::load_with_cwd(dir).map_err(refuse)?;
        let rustc = config.rustc().clone();
        let mut ask = |question| {
            tool::succeed(
                process_group,
                Command::from(&rustc).current_dir(dir).arg(question),
                |output| LanguageError::Tool { tool: "rustc".to_owned(), output },
            )
        };
        let about = ask("-vV")?;
        let sysroot = outer_config
            .has_a_toolchain_file_elsewhere()
            .then(|| ask("--print=sysroot"))
            .transpose()?;
        let host = about.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
        let target = match config.build.target.as_deref() {
            None | Some([]) => host.to_owned(),
            Some([only]) => only.triple().to_owned(),
            Some(_) => {
                return Err(LanguageError::BadProject(
                    "`build.target` names more than one target".to_owned(),
                ));
            }
        };
        if config.runner(&target).map_err(refuse)?.is_some() {
            tracing::warn!(
                "tests run directly, not through the runner that Cargo's configuration names"
            );
        }
        let listed = |flags: Option<Flags>| flags.unwrap_or_default().flags;
        Ok(Self {
            version: about.lines().next().unwrap_or_default().to_owned(),
            rustc_flags: config.rustflags(&target).map(listed).map_err(refuse)?,
            rustdoc_flags: config.rustdocflags(&target).map(listed).map_err(refuse)?,
            rustc,
            outer_config: outer_config.clone(),
            cargo_home: config.cargo_home().map(Path::to_owned),
            sysroot,
            target,
        })
    }

    pub(super) fn rustc(&self) -> Command {
        self.with_toolchain(Command::from(&self.rustc))
    }

    /// Cargo in a copy of the project, set up as it is in the project itself.
    pub(super) fn cargo(&self, subcommand: &str, copy: &Utf8Path) -> Command {
        let mut cargo = self.with_toolchain(plain_cargo(copy));
        // Any `--config` after the subcommand would cancel those before it.
        cargo.arg(subcommand);
        let files = self.outer_config.configs(copy, self.cargo_home.as_deref());
        cargo.args(files.iter().map(|file| format!("--config={file}")));
        cargo
    }

    /// Adds to the project's own flags. Lints are capped, since a mutant often leaves code unused.
    pub(super) fn add_flags(&self, cargo: &mut Command, added: &[&str]) {
        let encode = |own: &[String], last: &[&str]| {
            let own: Vec<_> = own.iter().map(String::as_str).collect();
            [&own, added, &["--cap-lints=allow"], last].concat().join("\x1f")
        };
        cargo.env("CARGO_ENCODED_RUSTFLAGS", encode(&self.rustc_flags, &[]));
        cargo
            .env("CARGO_ENCODED_RUSTDOCFLAGS", encode(&self.rustdoc_flags, &["-Cstrip=debuginfo"]));
    }

    fn with_toolchain(&self, mut command: Command) -> Command {
        command.envs(self.sysroot.iter().map(|sysroot| ("RUSTUP_TOOLCHAIN", sysroot)));
        command
    }

    pub(super) fn toolchain(&self) -> Toolchain {
        // A path belongs to the host, so only its digest is recorded.
        let without_paths = self.rustc_flags.iter().map(|flag| match flag.contains('/') {
            true => format!("<{}>", Digest::of_content(flag.as_bytes()).short()),
            false => flag.clone(),
        });
        let found = [
            ("compiler", self.version.clone()),
            ("target", self.target.clone()),
            ("flags", without_paths.collect::<Vec<_>>().join(" ")),
        ];
        found.map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// What each `--remap-path-prefix` replaces, and with what.
    pub(super) fn remaps(&self) -> Vec<(String, String)> {
        let flags =
            self.rustc_flags.join("\0").replace("--remap-path-prefix\0", "--remap-path-prefix=");
        let pairs = flags
            .split('\0')
            .filter_map(|it| it.strip_prefix("--remap-path-prefix=")?.rsplit_once('='));
        pairs.map(|(from, to)| (from.to_owned(), to.to_owned())).collect()
    }
}

pub(super) fn plain_cargo(dir: &Utf8Path) -> Command {
    let mut command = Command::new("cargo");
    command
        .current_dir(dir)
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_TERM_PROGRESS_WHEN", "never");
    // These variables would lead a build script or a test to the user's repository.
    for name in mutare_sandbox::GIT_REDIRECTIONS {
        command.env_remove(name);
    }
    command
}
