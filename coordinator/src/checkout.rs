//! A project on this machine, and the manifest that describes it.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_languages::{
    Candidate, Engine, Fate, Isolation, LANGUAGES, Language, Program, Project, SkipRequest,
    Sources, Workshop, chosen_by,
};
use mutare_sandbox::{Placement, Sandbox, Snapshot, Supervisor, Survey};
use mutare_schema::{
    Artifact, BuildOptions, FileEntry, FileKind, Identities, LockFile, MAX_MUTANTS, Manifest, Map,
    Policy, RelPath,
};

use crate::PlanError;
use crate::scope::Scope;
use crate::sieve::{Sieve, Skips};

/// A project that a language has recognised. Nothing has been copied yet.
pub struct Located {
    language: &'static dyn Language,
    project: Box<dyn Project>,
    supervisor: Supervisor,
}

/// A project mirrored into its sandbox.
pub struct Checkout {
    pub manifest: Manifest,
    pub identities: Identities,
    pub sandbox: Sandbox,
    pub workshop: Workshop,
    pub program: Box<dyn Program>,
}

impl Located {
    /// The nearest project at or above `dir`, or `dir` itself if the options hold commands.
    pub fn find(
        dir: &Utf8Path,
        options: &BuildOptions,
        supervisor: &Supervisor,
    ) -> Result<Self, PlanError> {
        if dir.is_file() {
            return Err(PlanError::NotAFolder(dir.into()));
        }
        let dir = dir
            .read_dir()
            .and_then(|_| dir.canonicalize_utf8())
            .map_err(|source| PlanError::NoFolder { dir: dir.into(), source })?;
        let marks = |folder: &Utf8Path| {
            LANGUAGES.iter().copied().find(|language| folder.join(language.marker()).is_file())
        };
        let Some(language) = chosen_by(options).or_else(|| dir.ancestors().find_map(marks)) else {
            let markers: Vec<_> = LANGUAGES.iter().map(|language| language.marker()).collect();
            return Err(PlanError::NoProject { dir, markers: markers.join(" or ") });
        };
        let project = language.open(&dir, options, supervisor)?;
        Ok(Self { language, project, supervisor: supervisor.clone() })
    }

    pub fn root(&self) -> &Utf8Path {
        &self.project.whereabouts().root
    }

    /// `never` holds absolute paths, such as the store's and the output's.
    pub fn snapshot(
        &self,
        include: &[String],
        never: &[Utf8PathBuf],
    ) -> Result<Snapshot, PlanError> {
        let whereabouts = self.project.whereabouts();
        let beyond = include.iter().filter(|path| path.starts_with("../"));
        let beyond = beyond.map(|path| whereabouts.root.join(path));
        let survey = Survey {
            outside: whereabouts.outside.iter().cloned().chain(beyond).collect(),
            include: include.to_vec(),
            never: [never, &whereabouts.build_folders].concat(),
        };
        Ok(Snapshot::survey(&whereabouts.root, &survey)?)
    }

    /// Finds the mutants in the project itself, with no sandbox.
    pub fn survey(
        &self,
        snapshot: &Snapshot,
        policy: &Policy,
    ) -> Result<(Box<dyn Program>, Skips), PlanError> {
        self.survey_in(snapshot.root(), snapshot.files(), policy)
    }

    fn survey_in(
        &self,
        root: &Utf8Path,
        files: &[FileEntry],
        policy: &Policy,
    ) -> Result<(Box<dyn Program>, Skips), PlanError> {
        let (scope, sieve) = (Scope::of(policy, files)?, Sieve::new(policy));
        let sources = Listed { root, files, scope, sieve };
        let program = self.project.survey(&sources)?;
        sources.scope.check(program.files_in_scope())?;
        let skips = sources.sieve.finish(self.language.operators())?;
        match program.map().mutants.len() {
            count if count > MAX_MUTANTS => Err(PlanError::TooManyMutants(count)),
            _ => Ok((program, skips)),
        }
    }

    /// `settled` is the lock file of a manifest to match. Without one, it is resolved here.
    pub fn check_out(
        &self,
        snapshot: &Snapshot,
        placement: &Placement,
        policy: Policy,
        settled: Option<&LockFile>,
    ) -> Result<Checkout, PlanError> {
        let with_git = self.project.may_ask_git().then(|| snapshot.with_repository());
        let snapshot = with_git.as_ref().unwrap_or(snapshot);
        let sandbox = Sandbox::open(placement, snapshot)?;
        let mut workshop = Workshop {
            mirror: sandbox.mirror(snapshot)?,
            state: sandbox.state_dir(self.language.name())?,
            supervisor: self.supervisor.clone(),
            isolation: Isolation::default(),
            engine: Engine::default(),
            shortcuts: mutare_languages::Shortcuts::default(),
        };
        let (program, skips) = self.survey_in(workshop.mirror.root(), snapshot.files(), &policy)?;
        skips.warn_of_refused();
        let lock = match settled {
            Some(lock) => Some(lock.clone()),
            None => self.project.lock(&workshop)?,
        };
        if let Some(lock) = &lock {
            workshop.mirror.add(&lock.path, lock.text.as_bytes())?;
        }
        let artifact = Artifact {
            lock,
            files: snapshot.files().to_vec(),
            mutare: env!("CARGO_PKG_VERSION").to_owned(),
            options: self.project.options().clone(),
            language: self.language.name().to_owned(),
            toolchain: self.project.toolchain(&workshop)?,
        };
        let map = Map { skips: skips.granted, ..program.map().clone() };
        let manifest = Manifest { map, policy, artifact };
        Ok(Checkout { identities: manifest.identities(), manifest, sandbox, workshop, program })
    }
}

/// The files of a snapshot, and no others.
struct Listed<'a> {
    root: &'a Utf8Path,
    files: &'a [FileEntry],
    scope: Scope<'a>,
    sieve: Sieve<'a>,
}

impl Sources for Listed<'_> {
    fn read(&self, path: &RelPath) -> Option<Vec<u8>> {
        let place = self.root.join(path.as_str());
        let entry = self
            .files
            .binary_search_by(|entry| entry.path.cmp(path))
            .map(|index| &self.files[index]);
        match entry.map(|entry| &entry.kind) {
            Ok(FileKind::Plain(_) | FileKind::Executable(_)) => std::fs::read(&place).ok(),
            _ if place.is_file() => {
                tracing::warn!(
                    "{path} is not mutated, because it is ignored or lies behind a link"
                );
                None
            }
            _ => None,
        }
    }

    fn is_in_scope(&self, path: &RelPath) -> bool {
        self.scope.has(path)
    }

    fn paths(&self) -> Vec<RelPath> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    fn is_selected(&self, path: &RelPath) -> bool {
        self.scope.selects(path)
    }

    fn sift(&self, file: &RelPath, candidates: &[Candidate], skips: &[SkipRequest]) -> Vec<Fate> {
        self.sieve.sift(file, candidates, skips)
    }

    fn wants_points(&self, file: &RelPath, lines: std::ops::RangeInclusive<u32>) -> bool {
        self.sieve.wants_points(file, lines)
    }
}
