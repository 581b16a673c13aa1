//! A folder and its commands behind the language interface.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{CommandSuite, SHARED_CACHE};
use mutare_language::{
    Build, BuildContext, BuildOutput, LanguageError, LayoutChoice, Program, Project, ProjectPaths,
    Sources, environment,
};
use mutare_schema::{
    BuildOptions, LockFile, Map, MutantId, Policy, RelPath, SkipReason, Toolchain,
};

use super::links::{self, NODE_MODULES};
use super::settings::TextSettings;
use super::shell::Shell;
use super::survey::{self, NotSource};

/// How many unchanged files may be broken, to show that the commands test the sandbox's copy.
const FILES_TO_BREAK: usize = 10;

pub(super) struct TextProject {
    project_paths: ProjectPaths,
    options: BuildOptions,
    settings: TextSettings,
    linked: Vec<Utf8PathBuf>,
}

impl TextProject {
    pub(super) fn new(root: &Utf8Path, options: &BuildOptions) -> Result<Self, LanguageError> {
        let settings = TextSettings::of(options)?;
        settings.reader()?;
        let mut linked = links::installed(root);
        for folder in settings.links()? {
            if !root.join(folder.as_str()).exists() {
                let why = format!("`link` names {folder}, which is not in {root}");
                return Err(LanguageError::BadSettings(why));
            }
            linked.push(folder.as_str().into());
        }
        let of_mix = root.join("mix.exs").is_file().then(|| root.join("_build"));
        let build_folders = linked.iter().map(|folder| root.join(folder)).chain(of_mix).collect();
        let project_paths = ProjectPaths {
            root: root.to_owned(),
            outside: Vec::new(),
            build_folders,
            members: Vec::new(),
            in_place: linked.iter().map(|folder| root.join(folder)).collect(),
        };
        Ok(Self { project_paths, options: settings.options(), settings, linked })
    }
}

impl Project for TextProject {
    fn project_paths(&self) -> &ProjectPaths {
        &self.project_paths
    }

    fn options(&self) -> &BuildOptions {
        &self.options
    }

    /// Build files often ask git for a version.
    fn may_ask_git(&self) -> bool {
        true
    }

    /// There is no telling what the commands use.
    fn resolve(
        &self,
        _: &BuildContext,
        _: Option<&LockFile>,
    ) -> Result<(Option<LockFile>, Toolchain), LanguageError> {
        Ok((None, environment::overridden()))
    }

    fn survey(&self, sources: &dyn Sources) -> Result<Box<dyn Program>, LanguageError> {
        let (mut files, mut unchanged, mut mutants) = (Vec::new(), Vec::new(), Vec::new());
        let (root, paths) = (&self.project_paths.root, sources.paths());
        let is_own = |path: &&RelPath| path.as_str().split('/').all(|name| name != NODE_MODULES);
        for path in paths.iter().filter(is_own).filter(|path| sources.is_selected(path)) {
            if !sources.is_in_scope(path) {
                unchanged
                    .extend(sources.resolve(path).filter(|_| unchanged.len() < FILES_TO_BREAK));
            } else if sources.resolve(path).is_none() && !survey::is_named_as_source(path) {
                // Data behind a link is nobody's source.
            } else if let Some(bytes) = sources.source(path).and_then(|path| sources.read(&path)) {
                match survey::source(&bytes) {
                    Ok(text) => {
                        mutants.extend(survey::mutants(path, text, sources));
                        files.push(path.clone());
                    }
                    Err(NotSource::Binary) if !survey::is_named_as_source(path) => {}
                    Err(NotSource::Binary | NotSource::Encoding) => {
                        sources.skip(path, SkipReason::NotUtf8)
                    }
                    Err(NotSource::Large | NotSource::Minified) => {
                        sources.skip(path, SkipReason::TooLarge)
                    }
                }
            }
        }
        let ignored = sources.ignored().iter().filter(|path| survey::is_named_as_source(path));
        ignored.for_each(|path| drop(sources.source(path)));
        let excluded =
            mutants.iter().filter(|(_, may_run)| !may_run).map(|(it, _)| it.id).collect();
        Ok(Box::new(Surveyed {
            excluded,
            map: Map::new(mutants.into_iter().map(|(mutant, _)| mutant).collect()),
            files,
            unchanged,
            settings: self.settings.clone(),
            root: root.clone(),
            linked: [self.linked.clone(), links::of_packages(root, &paths)].concat(),
        }))
    }
}

struct Surveyed {
    map: Map,
    excluded: HashSet<MutantId>,
    files: Vec<RelPath>,
    /// Some of the files that only a diff leaves out.
    unchanged: Vec<RelPath>,
    settings: TextSettings,
    root: Utf8PathBuf,
    linked: Vec<Utf8PathBuf>,
}

impl Program for Surveyed {
    fn map(&self) -> &Map {
        &self.map
    }

    fn files_in_scope(&self) -> Vec<RelPath> {
        self.files.clone()
    }

    /// A worker checks the commands too: what they do on another machine proves nothing here.
    fn build(
        &self,
        context: &BuildContext,
        policy: &Policy,
        _: LayoutChoice,
    ) -> Result<Build, LanguageError> {
        let lacking = || LanguageError::BadSettings("there is no test command".to_owned());
        let shell = Shell {
            test: self.settings.test_command.clone().ok_or_else(lacking)?,
            build: self.settings.build_command.clone(),
            reader: self.settings.reader()?,
            project: self.root.clone(),
            linked: self.linked.clone(),
            cache: context.state.join(SHARED_CACHE),
        };

        for command in shell.build.iter().chain([&shell.test]) {
            tracing::info!("running `{command}`");
        }
        let map = &self.map;
        let measured = map.ordinals().filter(|&it| !self.excluded.contains(&map[it].id));
        let suite = CommandSuite::new(context, shell, policy, map, measured);
        suite.check(BuildOutput::default(), &[&self.files[..], &self.unchanged].concat())
    }
}
