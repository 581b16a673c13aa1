//! Starting Cargo and rustc for a copy of the project, as they would start in the project itself.

use std::collections::BTreeSet;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{BuildContext, LanguageError, environment, tool};
use mutare_sandbox::ProcessGroup;
use mutare_schema::{Digest, Toolchain};

use crate::config::{Channel, Config, strings};
use crate::outer_config::OuterConfig;
use crate::plain_cargo::plain_cargo;
use crate::{runtime, wrappers};

#[derive(Clone)]
pub(super) struct Tools {
    pub(super) config: Config,
    outer_config: OuterConfig,
    rustc: Utf8PathBuf,
    /// For rustup, if it would not find the same one from the sandbox.
    sysroot: Option<String>,
    version: String,
    /// `None` if Cargo is given no target, and so builds for the host.
    pub(super) target: Option<String>,
    pub(super) wrappers: wrappers::Settings,
    /// The project's own flags, once Cargo has been seen to give them to rustc.
    pub(super) flags: Vec<String>,
    pub(super) debug_info: DebugInfo,
}

/// Of the workspace's own crates. Without it a build is quicker, but a backtrace has no lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DebugInfo {
    Stripped,
    AsInTheProfile,
}

impl Tools {
    /// By the project's own flags. Unless they say otherwise, optimising does.
    pub(super) fn may_turn_off_overflow_checks(&self) -> bool {
        let options = ["overflow-checks", "debug-assertions", "opt-level"];
        let mut flags = self.flags.iter().map(|flag| flag.replace('_', "-"));
        flags.any(|flag| flag == "-O" || options.iter().any(|it| flag.contains(it)))
    }

    /// Also puts the wrappers in place.
    pub(super) fn find(
        config: &Config,
        outer_config: &OuterConfig,
        chosen_target: Option<&str>,
        context: &BuildContext,
    ) -> Result<Self, LanguageError> {
        let refuse = |why: &str| Err(LanguageError::BadProject(why.to_owned()));
        if !config.get(&["resolver", "lockfile-path"]).is_null() {
            return refuse(
                "mutare reads Cargo.lock beside Cargo.toml; unset `resolver.lockfile-path`",
            );
        }
        let rustc = config.program("rustc").unwrap_or("rustc".into());
        let mut group = context.supervisor.process_group()?;
        let mut ask = |question| {
            ask_rustc(Command::new(&rustc).current_dir(&outer_config.dir).arg(question), &mut group)
        };
        let about = ask("-vV")?;
        let sysroot = outer_config.has_a_toolchain_file_elsewhere().then(|| ask("--print=sysroot"));
        let field =
            |name| about.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let (host, minor) = (field("host: "), field("release: 1.").split('.').next());
        let configured = config.get(&["build", "target"]);
        let target = match (chosen_target, &Vec::from_iter(strings(&configured))[..]) {
            (Some(target), _) | (None, &[target]) => Some(target.replace("host-tuple", host)),
            (None, []) => None,
            _ => return refuse("`build.target` names several targets; choose one with `--target`"),
        };
        if let Some(target) = target.as_ref().filter(|it| *it != host && !it.contains("linux")) {
            return Err(LanguageError::BadSettings(format!(
                "a test for {target} cannot be given a mutant, as that takes Linux\nhint: override \
                 `build.target` with `--target {host}`, or give `--test-command 'cargo test'`"
            )));
        }
        let wrappers = wrappers::Settings {
            folder: runtime::folder(context, &about)?,
            trees: context.mirror.tree_base(""),
            host: host.to_owned(),
            minor_version: minor.and_then(|it| it.parse().ok()).unwrap_or(u32::MAX),
            rustc_wrapper: config.program("rustc-wrapper"),
            rustdoc: config.program("rustdoc").unwrap_or("rustdoc".into()),
        };
        wrappers.install().map_err(LanguageError::io(&wrappers.folder))?;
        Ok(Self {
            config: config.clone(),
            outer_config: outer_config.clone(),
            version: about.lines().next().unwrap_or_default().to_owned(),
            sysroot: sysroot.transpose()?,
            flags: Vec::new(),
            debug_info: DebugInfo::Stripped,
            rustc,
            target,
            wrappers,
        })
    }

    pub(super) fn channel(&self) -> Channel {
        let is_nightly = ["-nightly", "-dev"].iter().any(|it| self.version.contains(it))
            || std::env::var("RUSTC_BOOTSTRAP").is_ok_and(|it| it == "1");
        if is_nightly { Channel::Nightly } else { Channel::Stable }
    }

    /// For when the unit graph cannot be had. A setting that is no flag cannot be turned off.
    pub(super) fn advice_on_unstable_settings(&self) -> &'static str {
        match self.channel() {
            Channel::Stable if self.config.in_files(&["unstable"]).is_object() => {
                "\nhint: mutare asks Cargo a question for which `[unstable]` in its configuration \
                 applies; if that is the cause, remove the table, which a stable Cargo ignores"
            }
            _ => "",
        }
    }

    /// The names that Cargo's configuration gives tests: in the files that `copy` has of the project,
    /// and in others, such as one that git ignores.
    pub(super) fn configured_variables(&self, copy: &Utf8Path) -> [BTreeSet<String>; 2] {
        let is_copied = |file: &Utf8Path| {
            file.strip_prefix(&self.outer_config.root).is_ok_and(|it| copy.join(it).is_file())
        };
        [true, false].map(|own| {
            let chosen = self.config.variables().filter(|(_, file)| is_copied(file) == own);
            chosen.map(|(name, _)| name.to_owned()).collect()
        })
    }

    pub(super) fn triple(&self) -> &str {
        self.target.as_ref().unwrap_or(&self.wrappers.host)
    }

    /// For the target, and for the host, on which macros and build scripts may link a mutated crate.
    pub(super) fn compile_runtime(&self, context: &BuildContext) -> Result<(), LanguageError> {
        let compile = |target| runtime::compile(context, self.rustc(), &self.wrappers, target);
        compile(&self.wrappers.host).and_then(|()| compile(self.triple()))
    }

    fn rustc(&self) -> Command {
        let mut rustc = Command::new(&self.rustc);
        rustc.current_dir(&self.outer_config.dir);
        rustc
    }

    /// Cargo in a copy of the project, with the wrappers. A build script's own Cargo inherits the
    /// variables, so all else is an argument.
    pub(super) fn cargo(&self, subcommand: &[&str], copy: &Utf8Path, build: &Utf8Path) -> Command {
        let mut cargo = plain_cargo(copy);
        environment::withhold(&mut cargo);
        cargo.envs(self.sysroot.iter().map(|sysroot| ("RUSTUP_TOOLCHAIN", sysroot)));
        cargo.env("RUSTC_WRAPPER", self.wrappers.folder.join(wrappers::RUSTC));
        cargo.env("RUSTDOC", self.wrappers.folder.join(wrappers::RUSTDOC));
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "CARGO_INCREMENTAL"] {
            cargo.env_remove(name);
        }
        // Any `--config` after the subcommand would cancel those before it.
        cargo.args(subcommand).args(["--color=never", "--target-dir", build.as_str()]);
        cargo.args(self.target.iter().map(|target| format!("--target={target}")));
        // Vendored sources are read in place, since git may ignore some or all of them.
        let folders =
            self.config.vendored().into_iter().chain([("build.build-dir".into(), build.into())]);
        let folders =
            folders.map(|(key, path)| format!("{key}={}", toml::Value::from(path.as_str())));
        let files = self.outer_config.configs(copy).into_iter().map(String::from);
        let read_output = ["term.quiet=false", "build.warnings='warn'"].map(String::from);
        cargo.args(files.chain(folders).chain(read_output).map(|it| format!("--config={it}")));
        cargo
    }

    /// The project's own runner. A program in the project is taken from `copy`, if that has it.
    pub(super) fn runner(
        &self,
        copy: &Utf8Path,
        group: &mut ProcessGroup,
    ) -> Result<Vec<String>, LanguageError> {
        let mut runner = self.config.runner(self.triple(), || {
            ask_rustc(
                self.rustc().args(&self.flags).args(["--print=cfg", "--target", self.triple()]),
                group,
            )
        })?;
        if let Some(program) = runner.first_mut()
            && let Ok(inside) = Utf8Path::new(program).strip_prefix(&self.outer_config.root)
            && copy.join(inside).exists()
        {
            *program = copy.join(inside).into();
        }
        Ok(runner)
    }

    pub(super) fn toolchain(&self) -> Toolchain {
        // A path belongs to the host, so only its digest is recorded.
        let without_paths = self.flags.iter().map(|flag| match flag.contains('/') {
            true => format!("<{}>", Digest::of_content(flag.as_bytes()).short()),
            false => flag.clone(),
        });
        let found = [
            ("compiler", self.version.clone()),
            ("target", self.triple().to_owned()),
            ("flags", without_paths.collect::<Vec<_>>().join(" ")),
        ];
        found.map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// What each `--remap-path-prefix` replaces, and with what.
    pub(super) fn remaps(&self) -> Vec<(String, String)> {
        let flags = self.flags.join("\0").replace("--remap-path-prefix\0", "--remap-path-prefix=");
        let pairs = flags
            .split('\0')
            .filter_map(|it| it.strip_prefix("--remap-path-prefix=")?.rsplit_once('='));
        pairs.map(|(from, to)| (from.to_owned(), to.to_owned())).collect()
    }
}

fn ask_rustc(rustc: &mut Command, group: &mut ProcessGroup) -> Result<String, LanguageError> {
    tool::succeed(group, rustc, |output| LanguageError::Tool { tool: "rustc".to_owned(), output })
}
