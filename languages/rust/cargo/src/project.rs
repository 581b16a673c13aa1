//! A Cargo workspace behind the language interface.

use std::sync::Arc;

use mutare_language::{
    BuildContext, LanguageError, Program, Project, ProjectPaths, Sources, environment,
};
use mutare_rust_harness::job_tree_name;
use mutare_rust_instrument::Catalog;
use mutare_sandbox::Overlay;
use mutare_schema::{BuildOptions, LockFile, RelPath, Toolchain};

use super::builder::runtime;
use super::profiles;
use super::program::Surveyed;
use super::workspace::{LOCK_FILE, Workspace};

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

    /// Starts from the project's lock file, ignored or not, or else from the last run's.
    fn resolve(
        &self,
        context: &BuildContext,
        planned: Option<&LockFile>,
    ) -> Result<(Option<LockFile>, Toolchain), LanguageError> {
        let path = RelPath::new(LOCK_FILE).expect("a plain file name");
        let kept = context.state.join(LOCK_FILE);
        let known = match planned {
            Some(planned) => Ok(planned.text.clone().into_bytes()),
            None => std::fs::read(self.project_paths.root.join(LOCK_FILE))
                .or_else(|_| std::fs::read(&kept)),
        };
        let overlay: Overlay = known.into_iter().map(|bytes| (path.clone(), bytes)).collect();
        let tree = context.mirror.tree(&job_tree_name(0), overlay)?;

        // Asking for the profiles resolves the dependencies, and fetches only what a build would.
        let tools = self.tools.get(context)?;
        let mut cargo = tools.cargo("test", tree.root());
        cargo.args(["--no-run", &format!("--profile={}", self.selection.profile())]);
        cargo.args(planned.map(|_| "--locked")).args(self.selection.package_flags());
        cargo.envs(
            ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                .map(|it| (it, context.state.join("target"))),
        );
        let (mut process_group, mut beside) =
            (context.supervisor.process_group()?, context.supervisor.process_group()?);
        let profile = std::thread::scope(|scope| {
            // Later, every other core would wait for the runtime. The build reports any failure.
            scope.spawn(|| runtime::compile(context, tools, &mut beside));
            profiles::describe(cargo, &mut process_group)
        })?;
        let mut toolchain = tools.toolchain();
        toolchain.insert("profile".to_owned(), profile);
        toolchain.extend(environment::overridden());

        let resolved = tree.root().join(LOCK_FILE);
        let text = std::fs::read_to_string(&resolved).map_err(LanguageError::io(&resolved))?;
        if planned.is_none() {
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
            tools: Arc::clone(&self.tools),
        }))
    }
}
