//! The compiler and the flags that Cargo would use in a folder.

use std::process::Command;

use camino::Utf8Path;
use cargo_config2::{Config, Flags, PathAndArgs};
use mutare_sandbox::Lane;
use mutare_schema::{Digest, Toolchain};

use super::tool;
use crate::LanguageError;

pub(super) struct Compiler {
    rustc: PathAndArgs,
    pub(super) version: String,
    pub(super) target: String,
    pub(super) rustc_flags: Vec<String>,
    pub(super) rustdoc_flags: Vec<String>,
}

impl Compiler {
    pub(super) fn find(dir: &Utf8Path, lane: &mut Lane) -> Result<Self, LanguageError> {
        let refuse = |error: cargo_config2::Error| {
            LanguageError::BadProject(format!("Cargo's configuration: {error}"))
        };
        let config = Config::load_with_cwd(dir).map_err(refuse)?;
        let rustc = config.rustc().clone();
        let about =
            tool::succeed(lane, Command::from(&rustc).current_dir(dir).arg("-vV"), |output| {
                LanguageError::Tool { tool: "rustc".to_owned(), output }
            })?;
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
            target,
        })
    }

    pub(super) fn rustc(&self) -> Command {
        Command::from(&self.rustc)
    }

    pub(super) fn toolchain(&self) -> Toolchain {
        // A path belongs to the host, so only its digest is recorded.
        let without_paths = self.rustc_flags.iter().map(|flag| match flag.contains('/') {
            true => format!("<{}>", Digest::of_content(flag.as_bytes()).short()),
            false => flag.clone(),
        });
        let mut overrides: Vec<String> = std::env::vars_os()
            .map(|(name, value)| format!("{}={}", name.display(), value.display()))
            .filter(|setting| setting.starts_with("CARGO_PROFILE_"))
            .filter(|setting| BEHAVIOUR.iter().any(|key| setting.contains(key)))
            .collect();
        overrides.sort();
        Toolchain::from([
            ("compiler".to_owned(), self.version.clone()),
            ("target".to_owned(), self.target.clone()),
            ("flags".to_owned(), without_paths.chain(overrides).collect::<Vec<_>>().join(" ")),
        ])
    }
}

/// The profile settings that change what a program does.
const BEHAVIOUR: &[&str] = &["_DEBUG_ASSERTIONS=", "_OVERFLOW_CHECKS=", "_PANIC="];
