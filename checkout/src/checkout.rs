//! A project on this machine, and the manifest that describes it.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{BuildContext, ChosenBy, Inputs, Language, Program, Project, ProjectPaths};
use mutare_sandbox::{Sandbox, Snapshot, SnapshotOptions, Supervisor};
use mutare_schema::{
    Artifact, BuildOptions, GitUse, Identities, LockFile, MAX_MUTANTS, Manifest, Map, Policy,
    RelPath,
};

use crate::filter::Skips;
use crate::sources::SnapshotSources;
use crate::{CheckoutError, Host, context};

/// The languages, in the order in which they are tried on a project.
pub type Languages = &'static [Language];

/// The language that the options ask for, if any. Its root is the folder that the user names.
pub fn chosen_by(languages: Languages, options: &BuildOptions) -> Option<&'static Language> {
    languages.iter().find(|it| matches!(it.chosen_by, ChosenBy::Options(ask) if ask(options)))
}

/// A project that a language has recognised. Nothing has been copied yet.
pub struct DetectedProject {
    language: &'static Language,
    project: Box<dyn Project>,
    supervisor: Supervisor,
}

/// A project mirrored into its sandbox.
pub struct Checkout {
    pub manifest: Manifest,
    pub identities: Identities,
    pub sandbox: Sandbox,
    pub context: BuildContext,
    pub program: Box<dyn Program>,
    pub inputs: Inputs,
    /// The root of the user's own copy.
    pub root: Utf8PathBuf,
    pub ignored: Vec<RelPath>,
    pub git: GitUse,
}

impl DetectedProject {
    /// The nearest project at or above `dir`, or `dir` itself if the options hold commands.
    pub fn find(
        languages: Languages,
        dir: &Utf8Path,
        options: &BuildOptions,
        supervisor: &Supervisor,
    ) -> Result<Self, CheckoutError> {
        if dir.is_file() {
            return Err(CheckoutError::NotAFolder(dir.into()));
        }
        let dir = dir
            .read_dir()
            .and_then(|_| dir.canonicalize_utf8())
            .map_err(|source| CheckoutError::NoFolder { dir: dir.into(), source })?;
        let markers = languages.iter().filter_map(|language| match language.chosen_by {
            ChosenBy::File(marker) => Some((marker, language)),
            ChosenBy::Options(_) => None,
        });
        let marked = |folder: &Utf8Path| markers.clone().find(|it| folder.join(it.0).is_file());
        let chosen = chosen_by(languages, options);
        let Some(language) = chosen.or_else(|| Some(dir.ancestors().find_map(marked)?.1)) else {
            let markers = Vec::from_iter(markers.map(|(marker, _)| marker)).join(" or ");
            return Err(CheckoutError::NoProject { dir, markers });
        };
        let project = (language.open)(&dir, options, supervisor)?;
        Ok(Self { language, project, supervisor: supervisor.clone() })
    }

    pub fn root(&self) -> &Utf8Path {
        &self.project_paths().root
    }

    pub fn project_paths(&self) -> &ProjectPaths {
        self.project.project_paths()
    }

    pub fn advice_on_a_red_baseline(&self) -> Option<&'static str> {
        self.project.advice_on_a_red_baseline()
    }

    /// `never` holds absolute paths, such as the store's and the output's.
    pub fn snapshot(
        &self,
        include: &[String],
        never: &[Utf8PathBuf],
    ) -> Result<Snapshot, CheckoutError> {
        let paths = self.project_paths();
        let beyond = include.iter().filter(|path| path.starts_with("../"));
        let beyond = beyond.map(|path| paths.root.join(path));
        let survey = SnapshotOptions {
            outside: paths.outside.iter().cloned().chain(beyond).collect(),
            include: include.to_vec(),
            never: [never, &paths.build_folders].concat(),
        };
        Ok(Snapshot::scan(&paths.root, &survey)?)
    }

    /// Finds the mutants in the project itself, with no sandbox.
    pub fn survey(
        &self,
        snapshot: &Snapshot,
        policy: &Policy,
    ) -> Result<(Box<dyn Program>, Skips), CheckoutError> {
        self.survey_in(snapshot.root(), snapshot, policy)
    }

    fn survey_in(
        &self,
        root: &Utf8Path,
        snapshot: &Snapshot,
        policy: &Policy,
    ) -> Result<(Box<dyn Program>, Skips), CheckoutError> {
        let sources = SnapshotSources::new(root, snapshot, policy)?;
        let program = self.project.survey(&sources)?;
        let skips = sources.finish(program.files_in_scope(), (self.language.operators)())?;
        match program.map().mutants.len() {
            count if count > MAX_MUTANTS => Err(CheckoutError::TooManyMutants(count)),
            _ => Ok((program, skips)),
        }
    }

    /// `settled` is the lock file of a manifest to match. Without one, it is resolved here.
    pub fn check_out(
        &self,
        snapshot: &Snapshot,
        host: &Host,
        policy: Policy,
        settled: Option<&LockFile>,
    ) -> Result<Checkout, CheckoutError> {
        let git = if self.project.may_ask_git() { GitUse::Possible } else { GitUse::None };
        let with_git = (git == GitUse::Possible).then(|| snapshot.with_repository());
        let snapshot = with_git.as_ref().unwrap_or(snapshot);
        let (sandbox, mut context) = context::open(
            self.language,
            self.project.options(),
            snapshot,
            host,
            &policy,
            &self.supervisor,
        )?;
        let (program, skips) = self.survey_in(context.mirror.root(), snapshot, &policy)?;
        skips.warn_of_refused();
        let (lock, mut toolchain) = self.project.resolve(&context, settled)?;
        if let Some(lock) = &lock {
            context.mirror.add(&lock.path, lock.text.as_bytes())?;
        }

        toolchain.extend(context::toolchain(snapshot, host)?);
        let artifact = Artifact {
            lock,
            files: snapshot.files().to_vec(),
            mutare: env!("CARGO_PKG_VERSION").to_owned(),
            options: self.project.options().clone(),
            language: self.language.name.to_owned(),
            toolchain,
        };
        let map = Map { skips: skips.granted, skipped: skips.files, ..program.map().clone() };
        let manifest = Manifest { map, policy, artifact };
        let (root, ignored) = (self.root().to_owned(), snapshot.ignored().to_vec());
        let identities = manifest.identities();
        let (mirror, paths) = (context.mirror.clone(), self.project_paths().clone());
        let inputs = Inputs::new(mirror, paths, self.language);
        Ok(Checkout { manifest, identities, sandbox, context, program, inputs, root, ignored, git })
    }
}
