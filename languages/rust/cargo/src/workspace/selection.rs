//! The packages, features and tests to measure.

use std::collections::BTreeSet;

use cargo_metadata::{Metadata, Package};
use mutare_language::LanguageError::BadProject;
use mutare_language::{LanguageError, TEST_ARGUMENTS};
use mutare_schema::{BuildOptions, Wildcard};

use super::TestArguments;
use super::members::Members;
use crate::units::Packages;

const PACKAGE: &str = "package";
const TEST_PACKAGE: &str = "test-package";
const WORKSPACE: &str = "workspace";
const FEATURES: &str = "features";
const PROFILE: &str = "profile";
const NO_DEFAULT_FEATURES: &str = "no-default-features";
const EXCLUDE: &str = "exclude";
const TARGET: &str = "target";
const TEST_TOOL: &str = "test-tool";
const DOC: &str = "doc";
/// The options that Cargo gets as they are, besides [`TARGET_KINDS`].
const OF_FEATURES: [&str; 3] = [FEATURES, "all-features", NO_DEFAULT_FEATURES];
const TARGET_KINDS: [&str; 9] =
    ["lib", "bin", "bins", "test", "tests", "examples", "benches", DOC, "all-targets"];
/// These two change no build, and so are no part of a run's identity.
const LOCKED: &str = "locked";
const OFFLINE: &str = "offline";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TestTool {
    Cargo,
    Nextest,
}

#[derive(Clone)]
pub(crate) struct Selection {
    /// Keyed by the flags' names. The mutated packages are always spelled out.
    options: BuildOptions,
    /// The packages whose tests are built and run.
    pub(super) tested: Packages,
    members: Packages,
    test_arguments: TestArguments,
    is_locked: bool,
    is_offline: bool,
}

impl Selection {
    pub(super) fn resolve(
        given: &BuildOptions,
        metadata: &Metadata,
        members: &Members,
        starts_in_a_member: bool,
    ) -> Result<Self, LanguageError> {
        let named = |key| given.get(key).map(|names| matching(names, &members.names()));
        // The other values are globs of files.
        let excluded =
            &given.get(EXCLUDE).into_iter().flatten().cloned().collect() & &members.names();
        let mutated = match named(PACKAGE) {
            _ if given.contains_key(WORKSPACE) => &members.names() - &excluded,
            Some(chosen) => chosen,
            None => {
                let defaults = metadata.workspace_default_packages().into_iter();
                defaults.map(|package| package.name.to_string()).collect()
            }
        };
        // A dependent would turn the default features on again.
        let usual = match given.contains_key(NO_DEFAULT_FEATURES) {
            true => mutated.clone(),
            false => &members.with_dependents(&mutated) - &excluded,
        };
        let tested = match named(TEST_PACKAGE) {
            Some(chosen) => &chosen | &mutated,
            None if given.contains_key(PACKAGE) || starts_in_a_member => usual.clone(),
            // What a workspace leaves out of its default members often does not build everywhere.
            None => mutated.clone(),
        };
        if let Some(name) = tested.difference(&members.names()).next() {
            return Err(BadProject(format!("the workspace has no package `{name}`")));
        }

        if tested.is_empty() {
            return Err(BadProject("no package of the workspace is selected".to_owned()));
        }

        let test_arguments =
            TestArguments::parse(given.get(TEST_ARGUMENTS).map_or(&[], Vec::as_slice))?;
        let lists = [
            (PACKAGE, Vec::from_iter(mutated)),
            (TEST_PACKAGE, tested.iter().filter(|_| tested != usual).cloned().collect()),
            (EXCLUDE, Vec::from_iter(excluded)),
            (TEST_ARGUMENTS, test_arguments.words()),
        ];
        let mut options = build_options(given)?;
        let lists = lists.into_iter().filter(|(_, values)| !values.is_empty());
        options.extend(lists.map(|(name, values)| (name.to_owned(), values)));
        if options.contains_key(DOC) && options.contains_key(TEST_TOOL) {
            return Err(BadProject(
                "nextest runs no doctests, so `--doc` needs `--test-tool cargo`".to_owned(),
            ));
        }
        let [is_locked, is_offline] = [LOCKED, OFFLINE].map(|name| given.contains_key(name));
        Ok(Self {
            options,
            tested,
            members: members.names(),
            test_arguments,
            is_locked,
            is_offline,
        })
    }

    pub(crate) fn options(&self) -> &BuildOptions {
        &self.options
    }

    pub(super) fn has(&self, package: &Package) -> bool {
        self.values(PACKAGE).contains(&package.name)
    }

    pub(crate) fn announce_siblings(&self) {
        let siblings = self.tested.iter().filter(|name| !self.values(PACKAGE).contains(name));
        let siblings = siblings.map(String::as_str).collect::<Vec<_>>().join(", ");
        if !siblings.is_empty() {
            tracing::info!("the tests of {siblings} count too; --test-package chooses others");
        }
    }

    pub(super) fn excludes(&self, package: &Package) -> bool {
        self.values(EXCLUDE).contains(&package.name)
    }

    /// The flags for the tested packages, their features, targets and profile. A package's name
    /// may be a dependency's too, but `--exclude` takes it for a member's.
    pub(crate) fn cargo_flags(&self, tool: TestTool) -> Vec<String> {
        let profile = if tool == TestTool::Nextest { "cargo-profile" } else { PROFILE };
        let mut flags = vec!["--workspace".to_owned(), format!("--{profile}={}", self.profile())];
        flags.extend(self.members.difference(&self.tested).map(|name| format!("--exclude={name}")));
        flags.extend(self.is_offline.then(|| format!("--{OFFLINE}")));
        for (name, values) in self.options.iter().filter(|(name, _)| is_for_cargo(name)) {
            flags.extend(values.iter().map(|value| format!("--{name}={value}")));
            flags.extend(values.is_empty().then(|| format!("--{name}")));
        }
        flags
    }

    /// The same packages, with Cargo's defaults for all else.
    pub(crate) fn of_packages_alone(&self) -> Self {
        Self { options: BuildOptions::new(), ..self.clone() }
    }

    pub(crate) fn has_only_doctests(&self) -> bool {
        self.options.contains_key(DOC)
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.is_locked
    }

    pub(crate) fn target(&self) -> Option<&str> {
        self.values(TARGET).last().map(String::as_str)
    }

    pub(crate) fn test_tool(&self) -> TestTool {
        if self.options.contains_key(TEST_TOOL) { TestTool::Nextest } else { TestTool::Cargo }
    }

    pub(crate) fn test_arguments(&self) -> &TestArguments {
        &self.test_arguments
    }

    pub(crate) fn profile(&self) -> &str {
        self.values(PROFILE).last().map_or("test", String::as_str)
    }

    fn values(&self, name: &str) -> &[String] {
        self.options.get(name).map_or(&[], Vec::as_slice)
    }
}

/// A pattern that matches no member stays as it is, to be refused by name.
fn matching(patterns: &[String], members: &Packages) -> Packages {
    let expand = |pattern: &String| {
        let wildcard = Wildcard(pattern.clone());
        let found: Packages =
            members.iter().filter(|name| wildcard.matches(name)).cloned().collect();
        if found.is_empty() { Packages::from([wildcard.0]) } else { found }
    };
    patterns.iter().flat_map(expand).collect()
}

/// The options that say how to build, each spelled in one way.
fn build_options(given: &BuildOptions) -> Result<BuildOptions, LanguageError> {
    let mut options = BuildOptions::new();
    for (name, values) in given {
        let values = match name.as_str() {
            PACKAGE | TEST_PACKAGE | WORKSPACE | EXCLUDE | TEST_ARGUMENTS | LOCKED | OFFLINE => {
                continue;
            }
            TEST_TOOL if *values == ["cargo"] => continue,
            FEATURES => {
                let features = values.iter().flat_map(|list| list.split([',', ' ']));
                let distinct: BTreeSet<_> = features.filter(|name| !name.is_empty()).collect();
                distinct.into_iter().map(str::to_owned).collect()
            }
            PROFILE | TARGET | TEST_TOOL => values.clone(),
            name if is_for_cargo(name) => Vec::from_iter(BTreeSet::from_iter(values.clone())),
            _ => return Err(BadProject(format!("`{name}` is no option of a Cargo project"))),
        };
        options.insert(name.clone(), values);
    }
    Ok(options)
}

fn is_for_cargo(option: &str) -> bool {
    OF_FEATURES.contains(&option) || TARGET_KINDS.contains(&option)
}
