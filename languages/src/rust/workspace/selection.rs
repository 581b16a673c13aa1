//! The packages and features to test.

use std::collections::BTreeSet;

use cargo_metadata::{Metadata, Package};
use mutare_schema::BuildOptions;

use crate::LanguageError;

const PACKAGE: &str = "package";
const WORKSPACE: &str = "workspace";
const FEATURES: &str = "features";
const PROFILE: &str = "profile";
const SWITCHES: [&str; 2] = ["all-features", "no-default-features"];

/// Options under the names of Cargo's flags, with the packages always spelled out.
#[derive(Clone)]
pub(crate) struct Selection(BuildOptions);

impl Selection {
    pub(super) fn resolve(
        given: &BuildOptions,
        metadata: &Metadata,
    ) -> Result<Self, LanguageError> {
        let names = |packages: Vec<&Package>| -> BTreeSet<String> {
            packages.into_iter().map(|package| package.name.to_string()).collect()
        };
        let members = names(metadata.workspace_packages());
        let packages = match given.get(PACKAGE) {
            _ if given.contains_key(WORKSPACE) => members.clone(),
            Some(chosen) => chosen.iter().cloned().collect(),
            None => names(metadata.workspace_default_packages()),
        };
        if let Some(stranger) = packages.difference(&members).next() {
            return Err(LanguageError::BadProject(format!(
                "the workspace has no package `{stranger}`"
            )));
        }

        let mut options =
            BuildOptions::from([(PACKAGE.to_owned(), packages.into_iter().collect())]);
        for (name, values) in given {
            match name.as_str() {
                PACKAGE | WORKSPACE => {}
                FEATURES => {
                    let features = values.iter().flat_map(|list| list.split([',', ' ']));
                    let distinct: BTreeSet<_> =
                        features.filter(|feature| !feature.is_empty()).collect();
                    options.insert(name.clone(), distinct.into_iter().map(str::to_owned).collect());
                }
                PROFILE => drop(options.insert(name.clone(), values.clone())),
                switch if SWITCHES.contains(&switch) => {
                    drop(options.insert(name.clone(), Vec::new()))
                }
                _ => {
                    return Err(LanguageError::BadProject(format!(
                        "`{name}` is no option of a Cargo project"
                    )));
                }
            }
        }
        Ok(Self(options))
    }

    pub(crate) fn options(&self) -> &BuildOptions {
        &self.0
    }

    pub(super) fn has(&self, package: &Package) -> bool {
        self.0[PACKAGE].contains(&package.name)
    }

    /// The flags that decide which dependencies are needed.
    pub(crate) fn package_flags(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(name, _)| *name != PROFILE).flat_map(|(name, values)| {
            let switch = SWITCHES.contains(&name.as_str()).then(|| format!("--{name}"));
            values.iter().map(move |value| format!("--{name}={value}")).chain(switch)
        })
    }

    pub(crate) fn profile(&self) -> &str {
        self.0.get(PROFILE).and_then(|names| names.last()).map_or("test", String::as_str)
    }
}
