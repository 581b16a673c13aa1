//! Every crate that `cargo test` would compile, with its features, profile and dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use camino::Utf8Path;
use cargo_metadata::Target;
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{ProcessGroup, relative_path};
use mutare_schema::Digest;
use serde::Deserialize;
use serde_json::Value;

pub(crate) type Packages = BTreeSet<String>;

/// What in a profile can change what a program does, or how deep its stack goes.
const SETTINGS: [&str; 6] =
    ["opt_level", "debug_assertions", "overflow_checks", "panic", "lto", "codegen_backend"];

#[derive(Deserialize)]
pub(crate) struct Units {
    units: Vec<Unit>,
    roots: Vec<usize>,
}

#[derive(Deserialize)]
struct Unit {
    pkg_id: String,
    target: Target,
    profile: Value,
    platform: Option<String>,
    mode: String,
    features: Vec<String>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    index: usize,
    extern_crate_name: String,
}

impl Units {
    /// Resolves the dependencies, and fetches only what a build would. The inner error is Cargo's.
    pub(crate) fn ask(
        cargo_test: &mut Command,
        group: &mut ProcessGroup,
    ) -> Result<Result<Self, String>, LanguageError> {
        // Cargo has no stable way to tell this without building. `cargo metadata` knows neither
        // profiles nor the features of one build, and fetches the crates of every platform.
        cargo_test.arg("--unit-graph");
        let answer = tool::finish(group, cargo_test)?;
        if !answer.end.is_success() {
            return Ok(Err(tool::text(&answer.stderr)));
        }
        serde_json::from_slice(&answer.stdout).map(Ok).map_err(|error| LanguageError::Tool {
            tool: "cargo test --unit-graph".to_owned(),
            output: error.to_string(),
        })
    }

    /// One line, which is equal for equal builds.
    pub(crate) fn profiles(&self) -> String {
        let mut crates = BTreeMap::<_, BTreeSet<_>>::new();
        for unit in self.units.iter().filter(|unit| unit.mode != "run-custom-build") {
            // A profile is set for a whole package, and a new test file must not look like another one.
            let package = unit.local_package().filter(|_| !unit.target.is_custom_build());
            let name = package.unwrap_or(&unit.target.name);
            crates.entry(unit.settings()).or_default().insert(format!("{name:?}"));
        }
        // A build script is told whether there is debug information, and may choose code by that.
        let runs = self.units.iter().filter(|unit| unit.mode == "run-custom-build");
        for unit in runs.filter(|it| it.local_package().is_some() && it.profile["debuginfo"] != 0) {
            crates
                .entry("DEBUG".to_owned())
                .or_default()
                .extend(unit.local_package().map(str::to_owned));
        }
        let of_tests: BTreeSet<_> =
            self.roots().filter(|unit| unit.mode == "test").map(Unit::settings).collect();
        let all = Digest::of_content(format!("{crates:?}").as_bytes()).short();
        format!("{} (all crates: {all})", Vec::from_iter(of_tests).join("; "))
    }

    /// How each tested crate is built, with all below it, wherever the project lies and whatever
    /// its version. The keys read as the subject of a sentence.
    pub(crate) fn digests_of_roots(&self, folder: &Utf8Path) -> BTreeMap<String, Digest> {
        let mut known = vec![None; self.units.len()];
        let of_root = |&index: &usize| {
            let unit = self.units.get(index)?;
            let path = relative_path(folder, &unit.target.src_path);
            // Several packages or targets may share one file.
            let (package, name) = (unit.local_package().unwrap_or_default(), &unit.target.name);
            let key = format!("how Cargo builds {path} for {package}/{name} (to {})", unit.mode);
            Some((key, self.digest(index, folder, &mut known)?))
        };
        self.roots.iter().filter_map(of_root).collect()
    }

    fn digest(
        &self,
        index: usize,
        folder: &Utf8Path,
        known: &mut [Option<Digest>],
    ) -> Option<Digest> {
        if let Some(digest) = *known.get(index)? {
            return Some(digest);
        }
        let unit @ Unit { pkg_id, target, platform, mode, features, .. } = &self.units[index];
        let package = match unit.local_package() {
            Some(name) => format!("{name} {}", relative_path(folder, &target.src_path)),
            None => pkg_id.clone(),
        };
        let below = unit.dependencies.iter();
        let below = below.map(|it| (&it.extern_crate_name, self.digest(it.index, folder, known)));
        let Target { name, crate_types, edition, .. } = target;
        let how = (platform, mode, features, unit.settings(), BTreeSet::from_iter(below));
        let all = format!("{:?}", (package, name, crate_types, edition, how));
        known[index] = Some(Digest::of_content(all.as_bytes()));
        known[index]
    }

    pub(crate) fn has_a_proc_macro(&self) -> bool {
        self.units.iter().any(|it| it.target.is_proc_macro())
    }

    /// The local packages that a procedural macro or a build script links, by any way.
    pub(crate) fn linked_at_compile_time(&self) -> Packages {
        let runs = |unit: &&Unit| unit.target.is_proc_macro() || unit.target.is_custom_build();
        let compilers = self.units.iter().filter(runs).filter(|unit| unit.mode == "build");
        self.local_packages_below(compilers.flat_map(|unit| &unit.dependencies))
    }

    /// Whether the workspace's programs, like the compiler, refuse a value that overflows, and hold
    /// all its code themselves.
    pub(crate) fn can_compute_constants(&self) -> bool {
        let local = self.units.iter().filter(|unit| unit.local_package().is_some());
        let mut tested =
            local.filter(|it| !it.target.is_custom_build() && !it.target.is_proc_macro());
        tested.all(|unit| unit.profile["overflow_checks"] == true && !unit.target.is_dylib())
    }

    /// The tested packages that are, or that link, one of `changed`.
    pub(crate) fn users_of(&self, changed: &Packages) -> Packages {
        let users = self.roots().filter(|root| {
            root.local_package().is_some_and(|own| changed.contains(own))
                || !self.local_packages_below(root.dependencies.iter()).is_disjoint(changed)
        });
        users.filter_map(Unit::local_package).map(str::to_owned).collect()
    }

    /// A package of this build that `whole` compiles with other features. Cargo gives a dependency
    /// every feature that any package of the build asks for.
    pub(crate) fn differing_from(&self, whole: &Self) -> Option<&str> {
        let theirs = whole.features();
        self.features()
            .into_iter()
            .find(|(name, ours)| theirs.get(name) != Some(ours))
            .map(|it| it.0)
    }

    fn features(&self) -> BTreeMap<&str, BTreeSet<&[String]>> {
        let mut features = BTreeMap::<_, BTreeSet<_>>::new();
        for unit in &self.units {
            let package = unit.local_package().unwrap_or(&unit.pkg_id);
            features.entry(package).or_default().insert(&*unit.features);
        }
        features
    }

    fn roots(&self) -> impl Iterator<Item = &Unit> {
        self.roots.iter().filter_map(|&root| self.units.get(root))
    }

    fn local_packages_below<'a>(&self, start: impl Iterator<Item = &'a Dependency>) -> Packages {
        let (mut waiting, mut seen) = (Vec::from_iter(start.map(|it| it.index)), BTreeSet::new());
        let mut packages = Packages::new();
        while let Some(index) = waiting.pop() {
            if let Some(unit) = self.units.get(index).filter(|_| seen.insert(index)) {
                packages.extend(unit.local_package().map(str::to_owned));
                waiting.extend(unit.dependencies.iter().map(|it| it.index));
            }
        }
        packages
    }
}

impl Unit {
    /// An id ends in `#name@version`, or in `/name#version`. Older Cargos write
    /// `name version (source)`.
    fn local_package(&self) -> Option<&str> {
        if let Some((name, rest)) = self.pkg_id.split_once(' ') {
            return rest.contains(" (path+").then_some(name);
        }
        let (folder, fragment) = self.pkg_id.strip_prefix("path+")?.rsplit_once('#')?;
        fragment.split_once('@').map(|(name, _)| name).or_else(|| folder.rsplit('/').next())
    }

    fn settings(&self) -> String {
        let given =
            SETTINGS.iter().map(|name| (name, &self.profile[name])).filter(|it| !it.1.is_null());
        Vec::from_iter(given.map(|(name, value)| format!("{name}={value}").replace('"', "")))
            .join(" ")
    }
}
