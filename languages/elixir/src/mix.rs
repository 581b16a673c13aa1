//! Starting Elixir, with mutare's own modules loaded and Mix's folders inside the sandbox.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
pub(super) use mutare_language::tool::empty_folder;
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_sandbox::{Tree, folder_stamp};
use mutare_schema::RelPath;

use super::command::elixir;
use super::description::Description;

macro_rules! injected {
($($name:literal)*) => { &[$(($name, include_str!(concat!("injected/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = injected! {
    "runtime.exs" "random.exs" "copies.exs" "switch.exs" "points.exs" "transform.exs"
    "interpreted.exs" "project.exs" "compiler.exs" "trials.exs" "inspection.exs" "formatter.exs" "processes.exs"
    "handles.exs" "timers.exs" "snapshot.exs" "restore.exs" "modules.exs" "settings.exs"
    "loading.exs" "hook.exs" "state.exs" "blank.exs" "starter.exs" "verifiers.exs" "files.exs" "backend.exs" "assembly.exs"
    "apps.exs" "borrowing.exs" "channel.exs" "requests.exs" "server.exs"
};

/// No input is read, and idle schedulers sleep at once, since other jobs want the cores. The VM's
/// own clock must not follow the fixed date, which comes and goes with each test.
const VM_FLAGS: &str = "+C single_time_warp -noinput +sbwt none +sbwtdcpu none +sbwtdio none";

#[derive(Clone)]
pub(super) struct Mix {
    pub(super) context: BuildContext,
    /// Holds `_build` and `deps` as a project does, and is emptied when they cannot be trusted.
    pub(super) home: Utf8PathBuf,
    /// Where the project has its build and its dependencies, if that is under its root.
    usual_places: [Option<RelPath>; 2],
}

impl Mix {
    pub(super) fn install(
        context: &BuildContext,
        project: &Description,
    ) -> Result<Self, LanguageError> {
        project.check_fetched()?;
        if project.minor_version() < 19 {
            tracing::info!(
                "before Elixir 1.19, verification cannot be turned off, so the build is slower"
            );
        }
        for app in &project.inferring {
            tracing::warn!(
                "the mix.exs of {app} sets `infer_signatures`, which is overruled for this build: \
                 inference is very slow on code with every mutant in it"
            );
        }
        let mix = Self::in_place(context, project);
        let mut recipe =
            format!("{} {} {}\n", project.elixir, project.otp, folder_stamp(&project.deps));
        recipe.extend(MODULES.iter().map(|(_, text)| *text));
        let kept = mix.home.join("recipe");
        if fs::read_to_string(&kept).is_ok_and(|it| it == recipe) {
            return Ok(mix);
        }
        empty_folder(&mix.home)?;
        mix.copy_dependencies(project)?;
        mix.compile_modules()?;
        write(&kept, &recipe)?;
        Ok(mix)
    }

    /// For a home that holds all already.
    pub(super) fn in_place(context: &BuildContext, project: &Description) -> Self {
        let place = |folder: &Utf8PathBuf| {
            RelPath::new(folder.strip_prefix(&project.root).ok()?.as_str()).ok()
        };
        let usual_places = [&project.build, &project.deps].map(place);
        Self { context: context.clone(), home: context.state.join("mix"), usual_places }
    }

    /// What the tests need of the home: each app and dependency, and mutare's modules.
    pub(super) fn products(&self) -> Result<Vec<Utf8PathBuf>, LanguageError> {
        let (apps, mut paths) =
            (self.build().join("lib"), vec![self.home.join("mutare"), self.report()]);
        for folder in [self.build(), apps.clone(), self.deps()] {
            for entry in folder.read_dir_utf8().map_err(LanguageError::io(&folder))? {
                paths.push(entry.map_err(LanguageError::io(&folder))?.into_path());
            }
        }
        paths.retain(|it| *it != apps);
        Ok(paths)
    }

    /// Where `compiler.exs` says what it has seen of a build.
    pub(super) fn report(&self) -> Utf8PathBuf {
        self.home.join("report")
    }

    /// Copies what the user has fetched and built, so that Mix need do neither.
    fn copy_dependencies(&self, project: &Description) -> Result<(), LanguageError> {
        let (originals, built) = (project.build.join("lib"), self.build().join("lib"));
        [&self.deps(), &built].into_iter().try_for_each(|folder| empty_folder(folder))?;
        let Ok(fetched) = project.deps.read_dir_utf8() else { return Ok(()) };
        copy(&project.deps.join("."), &self.deps())?;
        let mut names = fetched
            .flatten()
            .map(|it| it.file_name().to_owned())
            .filter(|it| originals.join(it).is_dir());
        names.try_for_each(|name| copy(&originals.join(&name), &built.join(&name)))
    }

    fn compile_modules(&self) -> Result<(), LanguageError> {
        let folder = self.home.join("mutare");
        empty_folder(&folder)?;
        MODULES.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
        let mut command = elixir(&folder);
        command.arg("+elixirc").args(MODULES.iter().map(|(name, _)| name));
        let refusal = |output| LanguageError::Tool { tool: "elixirc".to_owned(), output };
        tool::succeed(&mut self.context.supervisor.process_group()?, &mut command, refusal)
            .map(drop)
    }

    /// Calls a function of an injected module with the arguments that are added to the command.
    pub(super) fn call(&self, dir: &Utf8Path, module: &str, function: &str) -> Command {
        let mut command = elixir(dir);
        command.env("MIX_BUILD_PATH", self.build()).env("MIX_DEPS_PATH", self.deps());
        command.env("MIX_TEST_PARTITION", "1");
        command.args(["--erl", VM_FLAGS, "-e", include_str!("injected/load.exs"), "--"]);
        command.arg(self.home.join("mutare")).args([module, function]);
        command
    }

    /// Starts another build folder with links to the fetched dependencies, which are built by now.
    pub(super) fn link_dependencies(&self, build: &Utf8Path) -> Result<(), LanguageError> {
        let (built, links) = (self.build().join("lib"), build.join("lib"));
        empty_folder(&links)?;
        for fetched in self.deps().read_dir_utf8().into_iter().flatten().flatten() {
            let [original, link] = [&built, &links].map(|it| it.join(fetched.file_name()));
            if original.is_dir() {
                symlink(original, &link).map_err(LanguageError::io(&link))?;
            }
        }
        Ok(())
    }

    /// Makes a copy of the project lead to `build` and to the dependencies, as tests may expect.
    pub(super) fn link(&self, tree: &mut Tree, build: &Utf8Path) -> Result<(), LanguageError> {
        let links = self.usual_places.iter().cloned().zip([build.to_owned(), self.deps()]);
        Ok(tree.set_links(links.filter_map(|(place, target)| Some((place?, target))).collect())?)
    }

    pub(super) fn build(&self) -> Utf8PathBuf {
        self.home.join("_build/test")
    }

    pub(super) fn deps(&self) -> Utf8PathBuf {
        self.home.join("deps")
    }
}

/// With times, links and empty folders, all of which Mix or git looks at.
pub(super) fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), LanguageError> {
    mutare_sandbox::copy_folder(from, to, |_| true, |_| false).map_err(LanguageError::io(to))
}

pub(super) fn write(path: &Utf8Path, text: &str) -> Result<(), LanguageError> {
    fs::write(path, text).map_err(LanguageError::io(path))
}
