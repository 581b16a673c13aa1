//! The packages, features and tests to measure.

use std::collections::BTreeSet;

use cargo_metadata::{Metadata, Package};
use mutare_language::LanguageError::BadProject;
use mutare_language::{BuildContext, LanguageError, TEST_ARGUMENTS, tool};
use mutare_schema::{BuildOptions, Wildcard};

use super::TestArguments;
use super::members::{Members, Packages};
use crate::tools::Tools;

const PACKAGE: &str = "package";
const TEST_PACKAGE: &str = "test-package";
const WORKSPACE: &str = "workspace";
const FEATURES: &str = "features";
const PROFILE: &str = "profile";
const NO_DEFAULT_FEATURES: &str = "no-default-features";
const SWITCHES: [&str; 2] = ["all-features", NO_DEFAULT_FEATURES];

#[derive(Clone)]
pub(crate) struct Selection {
    /// Keyed by the flags' names. The mutated packages are always spelled out.
    options: BuildOptions,
    /// The packages whose tests are built and run.
    pub(super) tested: Packages,
    test_arguments: TestArguments,
}

impl Selection {
    pub(super) fn resolve(
        given: &BuildOptions,
        metadata: &Metadata,
        members: &Members,
        starts_in_a_member: bool,
    ) -> Result<Self, LanguageError> {
        let named = |key| given.get(key).map(|names| matching(names, &members.names()));
        let mutated = match named(PACKAGE) {
            _ if given.contains_key(WORKSPACE) => members.names(),
            Some(chosen) => chosen,
            None => {
                let defaults = metadata.workspace_default_packages().into_iter();
                defaults.map(|package| package.name.to_string()).collect()
            }
        };
        // A dependent would turn the default features on again.
        let usual = match given.contains_key(NO_DEFAULT_FEATURES) {
            true => mutated.clone(),
            false => members.with_dependents(&mutated),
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

        let test_arguments =
            TestArguments::parse(given.get(TEST_ARGUMENTS).map_or(&[], Vec::as_slice))?;
        let lists = [
            (PACKAGE, Vec::from_iter(mutated)),
            (TEST_PACKAGE, tested.iter().filter(|_| tested != usual).cloned().collect()),
            (TEST_ARGUMENTS, test_arguments.words()),
        ];
        let mut options = build_options(given)?;
        let lists = lists.into_iter().filter(|(_, values)| !values.is_empty());
        options.extend(lists.map(|(name, values)| (name.to_owned(), values)));
        Ok(Self { options, tested, test_arguments })
    }

    pub(crate) fn options(&self) -> &BuildOptions {
        &self.options
    }

    pub(crate) fn packages(&self) -> &[String] {
        self.values(PACKAGE)
    }

    pub(super) fn has(&self, package: &Package) -> bool {
        self.values(PACKAGE).contains(&package.name)
    }

    pub(crate) fn has_several_packages(&self) -> bool {
        self.tested.len() > 1
    }

    pub(crate) fn announce_siblings(&self) {
        let siblings = self.tested.iter().filter(|name| !self.values(PACKAGE).contains(name));
        let siblings = siblings.map(String::as_str).collect::<Vec<_>>().join(", ");
        if !siblings.is_empty() {
            tracing::info!("the tests of {siblings} count too; --test-package chooses others");
        }
    }

    /// Cargo's flags for the tested packages and their features.
    pub(crate) fn package_flags(&self) -> impl Iterator<Item = String> {
        let packages = self.tested.iter().map(|name| format!("--{PACKAGE}={name}"));
        let features = self.values(FEATURES).iter().map(|name| format!("--{FEATURES}={name}"));
        let switches = SWITCHES.iter().filter(|name| self.options.contains_key(**name));
        packages.chain(features).chain(switches.map(|name| format!("--{name}")))
    }

    /// The output of `cargo tree` for the tested packages, in the mirror. `None` if it fails.
    pub(super) fn cargo_tree(
        &self,
        arguments: &[&str],
        tools: &Tools,
        context: &BuildContext,
    ) -> Result<Option<String>, LanguageError> {
        let mut command = tools.cargo("tree", context.mirror.root());
        command.args(self.package_flags()).arg("--locked").args(arguments);
        command.env("CARGO_TARGET_DIR", context.state.join("target"));
        let listed = tool::finish(&mut context.supervisor.process_group()?, &mut command)?;
        Ok(listed.end.is_success().then(|| tool::text(&listed.stdout)))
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
            PACKAGE | TEST_PACKAGE | WORKSPACE | TEST_ARGUMENTS => continue,
            FEATURES => {
                let features = values.iter().flat_map(|list| list.split([',', ' ']));
                let distinct: BTreeSet<_> = features.filter(|name| !name.is_empty()).collect();
                distinct.into_iter().map(str::to_owned).collect()
            }
            PROFILE => values.clone(),
            switch if SWITCHES.contains(&switch) => Vec::new(),
            _ => return Err(BadProject(format!("`{name}` is no option of a Cargo project"))),
        };
        options.insert(name.clone(), values);
    }
    Ok(options)
}
