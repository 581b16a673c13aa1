//! The plain edits that a test cannot notice, as its package does not use theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mutare_rust_harness::Test;
use mutare_schema::{Ordinal, RelPath};

use super::EditContext;
use crate::units::Units;

impl EditContext {
    /// By test. An edit that no test could notice keeps them all, since only a test builds it.
    pub(crate) fn unrelated<'a>(
        &self,
        tests: impl Iterator<Item = &'a Test>,
        units: &Units,
    ) -> BTreeMap<String, Arc<BTreeSet<Ordinal>>> {
        let mut by_package = BTreeMap::<String, Vec<&String>>::new();
        for test in tests {
            let packages = test.calls.iter().map(|call| call.variable("CARGO_PKG_NAME"));
            if let [Some(package)] = Vec::from_iter(BTreeSet::from_iter(packages))[..] {
                by_package.entry(package.to_owned()).or_default().push(&test.name);
            }
        }
        let mut by_file = BTreeMap::<&RelPath, Vec<Ordinal>>::new();
        for &mutant in &self.unswitched {
            by_file.entry(&self.mutants[mutant.index()].file).or_default().push(mutant);
        }
        let mut edits = BTreeMap::<String, BTreeSet<Ordinal>>::new();
        for (file, mutants) in by_file {
            let unrelated =
                self.template.selection.unrelated_to(file, &self.template.members, units);
            if by_package.keys().any(|package| !unrelated.contains(package)) {
                unrelated.into_iter().for_each(|it| edits.entry(it).or_default().extend(&mutants));
            }
        }
        let mut by_test = BTreeMap::new();
        for (package, edits) in edits {
            let (edits, tests) = (Arc::new(edits), by_package.remove(&package).unwrap_or_default());
            by_test.extend(tests.into_iter().map(|test| (test.clone(), Arc::clone(&edits))));
        }
        by_test
    }
}
