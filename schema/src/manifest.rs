//! What is being measured.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::document::Header;
use crate::{
    ArtifactId, Digest, Dimension, Document, DocumentError, Feature, FieldError, Identities, Kind,
    Map, MapId, Measure, Mutant, Policy, PolicyId, Reason, RelPath, Routine, canonical, limits,
};

/// Artifact, map and policy: everything that decides a verdict, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub map: Map,
    pub policy: Policy,
    pub artifact: Artifact,
}

impl Manifest {
    /// Hashes the whole manifest, so keep the result.
    pub fn identities(&self) -> Identities {
        Identities::new(self.artifact.id(), MapId::of(&self.map), PolicyId::of(&self.policy))
    }

    /// Decodes, and hashes the map where it lies in `bytes`, which saves encoding it once more.
    pub fn decode_with_identities(bytes: &[u8]) -> Result<(Self, Identities), DocumentError> {
        let manifest = Self::decode(bytes)?;
        let Self { policy, artifact, .. } = &manifest;
        // The map is the first field, and all else is the same in a manifest without mutants.
        let bare = Self { map: Map::default(), policy: policy.clone(), artifact: artifact.clone() };
        let mut bare_map = Vec::new();
        canonical::append(&bare.map, &mut bare_map);
        let (header, bare) = (Header::read(bytes)?.length, bare.encode());
        let start = header + b"\xa3\x63map".len();
        let rest = bare.len() - Header::read(&bare)?.length - bare_map.len();
        let length = bytes.len() - header - rest;
        let map = MapId::of_encoded(&bytes[start..start + length]);
        let identities = Identities::new(artifact.id(), map, PolicyId::of(policy));
        Ok((manifest, identities))
    }

    /// Why the policy does not want this mutant measured, if so.
    pub fn excludes(&self, mutant: &Mutant) -> Option<Reason> {
        let skips = &self.map.skips;
        let from_its_file = &skips[skips.partition_point(|skip| skip.file < mutant.file)..];
        let of_its_file = from_its_file.iter().take_while(|skip| skip.file == mutant.file);
        self.policy.excludes(mutant, of_its_file)
    }
}

impl Document for Manifest {
    const KIND: Kind = Kind::Manifest;

    fn requires(&self) -> Vec<Feature> {
        let Self { map, policy, .. } = self;
        let has_calls = map.points.iter().any(|it| !it.calls.is_empty() || !it.traps.is_empty());
        let limits_calls =
            policy.thresholds.iter().any(|it| it.measure >= Measure::Coverage(Dimension::Calls));
        [
            Feature::Calls.when(has_calls || limits_calls),
            Feature::Equivalent.when(policy.mutate.contains(&Reason::Equivalent)),
            Feature::Coverage.when(!map.points.is_empty()),
            Feature::Permissions.when(!policy.writable.is_empty() || !policy.pass_env.is_empty()),
            Feature::Policy.when(policy.is_extended()),
            Feature::Skipped.when(!map.skipped.is_empty() || !map.unselected.is_empty()),
            Feature::StrictScore.when(policy.strict_score),
        ]
        .concat()
    }

    fn validate(&self) -> Result<(), FieldError> {
        let (files, mutants) = (&self.artifact.files, &self.map.mutants);
        limits::check_count("map.mutants", mutants.len(), "mutants")?;
        limits::check_count("map.points", self.map.point_count(), "points")?;
        let routines = &self.map.points;
        let sorted = routines.is_sorted_by_key(|routine| &routine.file);
        FieldError::unless(sorted, "map.points", "is out of order")?;
        let sound = routines.iter().all(Routine::is_sound);
        FieldError::unless(sound, "map.points", "holds an empty or impossible routine")?;
        self.policy.validate()?;
        let sorted = self.map.skips.is_sorted_by_key(|skip| &skip.file);
        FieldError::unless(sorted, "map.skips", "is out of order")?;
        let sorted = self.map.skipped.is_sorted_by(|a, b| a.file < b.file);
        FieldError::unless(sorted, "map.skipped", "is out of order or repeats a file")?;
        let granted = self.map.skips.is_empty() || self.policy.inline_skips;
        FieldError::unless(granted, "map.skips", "holds skips that the policy does not allow")?;
        let sorted = files.is_sorted_by(|a, b| a.path < b.path);
        FieldError::unless(sorted, "artifact.files", "is out of order or repeats a path")?;
        let sorted = mutants.is_sorted_by(|a, b| a.order() < b.order());
        FieldError::unless(sorted, "map.mutants", "is out of order or repeats a mutant")?;
        let forwards = mutants.iter().all(|mutant| mutant.start <= mutant.end);
        FieldError::unless(forwards, "map.mutants", "holds a mutant that ends before it starts")
    }
}

/// The source and the way it is built.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    /// The resolved lock file, whether or not the project keeps one.
    pub lock: Option<LockFile>,
    /// Sorted by path.
    pub files: Vec<FileEntry>,
    /// The version of mutare.
    pub mutare: String,
    /// What the user chose, such as packages and features. Workers adopt these.
    #[serde(serialize_with = "canonical::text_map")]
    pub options: BuildOptions,
    pub language: String,
    /// What was found on the host, such as compiler, target and flags. Workers must match these.
    #[serde(serialize_with = "canonical::text_map")]
    pub toolchain: Toolchain,
}

impl Artifact {
    pub(crate) fn id(&self) -> ArtifactId {
        ArtifactId::of(self)
    }

    /// Whether the language has coverage points.
    pub fn has_coverage(&self) -> bool {
        self.language != "text"
    }

    /// The name of one file or setting in which two artifacts differ.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let paths = self.files.iter().chain(&other.files).map(|entry| &entry.path);
        let file = paths.filter(|path| self.file(path) != other.file(path)).min();
        let locks = self.lock.iter().chain(&other.lock).filter(|_| self.lock != other.lock);
        let options = self.options.keys().chain(other.options.keys());
        let option = options.filter(|&key| self.options.get(key) != other.options.get(key)).min();
        let tools = self.toolchain.keys().chain(other.toolchain.keys());
        let tool = tools.filter(|&key| self.toolchain.get(key) != other.toolchain.get(key)).min();
        let file = file.or(locks.map(|lock| &lock.path).min()).map(RelPath::as_str);
        let version = (self.mutare != other.mutare).then_some("mutare's version");
        file.or(option.or(tool).map(String::as_str)).or(version)
    }

    pub fn file(&self, path: &RelPath) -> Option<&FileEntry> {
        let position = self.files.binary_search_by(|entry| entry.path.cmp(path)).ok()?;
        Some(&self.files[position])
    }
}

/// The keys belong to the language.
pub type BuildOptions = BTreeMap<String, Vec<String>>;

/// The keys belong to the language.
pub type Toolchain = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LockFile {
    pub path: RelPath,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    pub kind: FileKind,
    pub path: RelPath,
}

/// Empty folders are no part of an artifact, because git and CI artifacts drop them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Plain(Digest),
    Executable(Digest),
    Link(String),
}
