//! A Cargo workspace behind the language interface.

use std::sync::Arc;

use camino::Utf8Path;
use mutare_language::{
    BuildContext, LanguageError, Program, Project, ProjectPaths, Sources, environment, tool,
};
use mutare_rust_harness::job_tree_name;
use mutare_rust_instrument::Catalog;
use mutare_sandbox::Overlay;
use mutare_schema::{BuildOptions, LockFile, RelPath, Toolchain};

use super::manifests::MANIFEST;
use super::program::Surveyed;
use super::resolved::Resolved;
use super::tools::Tools;
use super::units::Units;
use super::workspace::{LOCK_FILE, Selection, TestTool, Workspace};
use super::{runner_check, wrappers};

const NEXTEST_PROFILE: &str = "NEXTEST_PROFILE";

impl Project for Workspace {
    fn project_paths(&self) -> &ProjectPaths {
        &self.project_paths
    }

    fn options(&self) -> &BuildOptions {
        self.selection.options()
    }

    fn may_ask_git(&self) -> bool {
        self.members.may_ask_git()
    }

    fn advice_on_a_red_baseline(&self) -> Option<&'static str> {
        let has_settings = self.project_paths.root.join(".config/nextest.toml").is_file();
        (has_settings && self.selection.test_tool() == TestTool::Cargo).then_some(
            "the project has settings for nextest; to use them, give `--test-tool nextest`",
        )
    }

    /// Starts from the project's lock file, ignored or not, or else from the last run's if no manifest
    /// has changed since.
    fn resolve(
        &self,
        context: &BuildContext,
        planned: Option<&LockFile>,
    ) -> Result<(Option<LockFile>, Toolchain), LanguageError> {
        let path = RelPath::new(LOCK_FILE).expect("a plain file name");
        let locks = context.state.join("locks");
        let kept = locks.join(context.mirror.digest_of_all(MANIFEST).to_string());
        let known = match planned {
            Some(planned) => Ok(planned.text.clone().into_bytes()),
            None => match std::fs::read(self.project_paths.root.join(LOCK_FILE)) {
                Err(_) if !self.selection.is_locked() => std::fs::read(&kept),
                own => own,
            },
        };
        let overlay: Overlay = known.into_iter().map(|bytes| (path.clone(), bytes)).collect();
        let tree = context.mirror.tree(&job_tree_name(0), overlay)?;

        let mut tools =
            Tools::find(&self.config, &self.outer_config, self.selection.target(), context)?;
        let is_locked = planned.is_some() || self.selection.is_locked();
        let mut compiled = Ok(());
        let asked = std::thread::scope(|scope| {
            // Later, every other core would wait for the runtime.
            scope.spawn(|| compiled = tools.compile_runtime(context));
            self.ask_cargo(&tools, tree.root(), is_locked, context)
        });
        let (units, flags) = asked?;
        compiled?;
        tools.flags = flags;
        runner_check::check(&tools, tree.root(), context)?;
        let mut toolchain = tools.toolchain();
        toolchain.insert("profile".to_owned(), units.profiles());
        toolchain.extend(environment::overridden());
        if self.selection.test_tool() == TestTool::Nextest {
            toolchain
                .extend(std::env::var(NEXTEST_PROFILE).map(|it| (NEXTEST_PROFILE.to_owned(), it)));
        }
        let _ = self.resolved.set(Resolved { tools, units, root: tree.root().to_owned() });

        let resolved = tree.root().join(LOCK_FILE);
        let text = std::fs::read_to_string(&resolved).map_err(LanguageError::io(&resolved))?;
        if planned.is_none() {
            tool::empty_folder(&locks)?;
            std::fs::write(&kept, &text).map_err(LanguageError::io(&kept))?;
        }
        Ok((Some(LockFile { path, text }), toolchain))
    }

    fn survey(&self, sources: &dyn Sources) -> Result<Box<dyn Program>, LanguageError> {
        let mut catalog = Catalog::survey(&self.roots, sources)?;
        catalog.map.unselected.clone_from(&self.unselected);
        Ok(Box::new(Surveyed {
            catalog,
            members: Arc::clone(&self.members),
            selection: self.selection.clone(),
            resolved: Arc::clone(&self.resolved),
            parts: Default::default(),
        }))
    }
}

impl Workspace {
    /// What Cargo would build in `copy`, and the flags that it would give rustc.
    fn ask_cargo(
        &self,
        tools: &Tools,
        copy: &Utf8Path,
        is_locked: bool,
        context: &BuildContext,
    ) -> Result<(Units, Vec<String>), LanguageError> {
        let questions = tools.wrappers.folder.join("questions");
        std::fs::write(&questions, "").map_err(LanguageError::io(&questions))?;
        let mut group = context.supervisor.process_group()?;
        let mut ask = |selection: &Selection| {
            let mut cargo = tools.cargo(&["test"], copy, &context.state.join("target"));
            cargo
                .args(selection.cargo_flags(TestTool::Cargo))
                .args(is_locked.then_some("--locked"));
            cargo.env(wrappers::ASK_FOR_FLAGS, &questions).env("CARGO_CACHE_RUSTC_INFO", "0");
            tools.config.allow_unstable_options(&mut cargo, tools.channel());
            Units::ask(&mut cargo, &mut group)
        };
        let units = match ask(&self.selection)? {
            Ok(units) => units,
            // Cargo has one exit code for every failure, so try again without the user's options.
            Err(said) if ask(&self.selection.of_packages_alone())?.is_ok() => {
                return Err(LanguageError::BadProject(said));
            }
            Err(said) => {
                return Err(LanguageError::Broken(said + tools.advice_on_unstable_settings()));
            }
        };
        let asked = std::fs::read_to_string(&questions).map_err(LanguageError::io(&questions))?;
        let flags = wrappers::read_flags(&asked, tools.target.as_deref()).ok_or_else(|| {
            let output = "Cargo asked rustc nothing about the target".to_owned();
            LanguageError::Tool { tool: "finding the compiler's flags".to_owned(), output }
        })?;
        Ok((units, flags))
    }
}
