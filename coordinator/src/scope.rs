//! The files that a policy wants mutated.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use mutare_schema::{Policy, RelPath};

use crate::PlanError;

pub(crate) struct Scope {
    wanted: Vec<(String, GlobSet)>,
    unwanted: Vec<(String, GlobSet)>,
}

impl Scope {
    pub(crate) fn of(policy: &Policy) -> Result<Self, PlanError> {
        let compile = |globs: &BTreeSet<String>| -> Result<Vec<_>, PlanError> {
            globs.iter().map(|glob| Ok((glob.clone(), matcher(glob)?))).collect()
        };
        Ok(Self { wanted: compile(&policy.files)?, unwanted: compile(&policy.exclude)? })
    }

    pub(crate) fn has(&self, path: &RelPath) -> bool {
        let any = |globs: &[(String, GlobSet)]| {
            globs.iter().any(|(_, glob)| glob.is_match(path.as_str()))
        };
        (self.wanted.is_empty() || any(&self.wanted)) && !any(&self.unwanted)
    }

    /// A run that measures nothing because of a typing error must not pass.
    pub(crate) fn check(&self, found: &[RelPath]) -> Result<(), PlanError> {
        let is_idle =
            |(_, glob): &&(String, GlobSet)| !found.iter().any(|path| glob.is_match(path.as_str()));
        match self.wanted.iter().find(is_idle) {
            Some((glob, _)) => Err(PlanError::FilterMatchesNothing(glob.clone())),
            None if found.is_empty() => Err(PlanError::NothingInScope),
            None => Ok(()),
        }
    }
}

/// As in an ignore file, a glob with no `/` matches at any depth, and a folder matches its files.
fn matcher(glob: &str) -> Result<GlobSet, globset::Error> {
    let glob = glob.trim_end_matches('/');
    let anchored = if glob.contains('/') {
        glob.trim_start_matches("./").to_owned()
    } else {
        format!("**/{glob}")
    };
    let mut set = GlobSetBuilder::new();
    for pattern in [anchored.clone(), format!("{anchored}/**")] {
        set.add(GlobBuilder::new(&pattern).literal_separator(true).build()?);
    }
    set.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_an_ignore_file() {
        for (glob, path, expected) in [
            ("lib.rs", "a/src/lib.rs", true),
            ("./src/lib.rs", "src/lib.rs", true),
            ("./lib.rs", "src/lib.rs", false),
            ("src/*.rs", "src/a/b.rs", false),
            ("src/**/*.rs", "src/b.rs", true),
            ("src/a/", "src/a/b.rs", true),
            ("src/a", "src/ab.rs", false),
        ] {
            assert_eq!(matcher(glob).unwrap().is_match(path), expected, "{glob} against {path}");
        }
    }
}
