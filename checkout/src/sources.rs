//! The files of a snapshot, as a language's survey sees them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use camino::Utf8Path;
use mutare_language::{Candidate, FilterResult, SkipRequest, Sources};
use mutare_sandbox::{Snapshot, Target};
use mutare_schema::{FileKind, Policy, RelPath, SkipReason, SkippedFile};
use parking_lot::Mutex;

use crate::CheckoutError;
use crate::filter::{MutantFilter, Skips};
use crate::scope::Scope;

pub(crate) struct SnapshotSources<'a> {
    /// The snapshot's root, or its mirror's.
    root: &'a Utf8Path,
    snapshot: &'a Snapshot,
    aliases: BTreeMap<RelPath, Target>,
    has_a_diff: bool,
    scope: Scope<'a>,
    filter: MutantFilter<'a>,
    skipped: Mutex<BTreeMap<RelPath, SkipReason>>,
}

impl<'a> SnapshotSources<'a> {
    pub(crate) fn new(
        root: &'a Utf8Path,
        snapshot: &'a Snapshot,
        policy: &'a Policy,
    ) -> Result<Self, CheckoutError> {
        let aliases = snapshot.aliases()?;
        let scope = Scope::of(policy, snapshot.files(), &aliases)?;
        let (filter, has_a_diff) = (MutantFilter::new(policy), policy.lines.is_some());
        Ok(Self { root, snapshot, aliases, has_a_diff, scope, filter, skipped: Mutex::default() })
    }

    /// `found` are the files that the survey took, and `operators` the language's.
    pub(crate) fn finish(
        self,
        mut found: Vec<RelPath>,
        operators: &[&str],
    ) -> Result<Skips, CheckoutError> {
        let skipped = self.skipped.into_inner();
        found.extend(skipped.keys().cloned());
        self.scope.check(found)?;
        let files =
            skipped.into_iter().map(|(file, reason)| SkippedFile { file, reason }).collect();
        self.filter.finish(operators, files)
    }

    fn is_regular(&self, path: &RelPath) -> bool {
        let files = self.snapshot.files();
        files
            .binary_search_by(|entry| entry.path.cmp(path))
            .is_ok_and(|at| !matches!(files[at].kind, FileKind::Link(_)))
    }

    fn is_ignored(&self, path: &RelPath) -> bool {
        let is_there = || self.snapshot.root().join(path.as_str()).is_file();
        let mut ignored = self.snapshot.ignored().iter();
        ignored.any(|top| {
            top == path || Utf8Path::new(path.as_str()).starts_with(top.as_str()) && is_there()
        })
    }
}

impl Sources for SnapshotSources<'_> {
    fn read(&self, path: &RelPath) -> Option<Vec<u8>> {
        self.is_regular(path).then(|| std::fs::read(self.root.join(path.as_str())).ok())?
    }

    fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        match self.aliases.get(path) {
            Some(Target::Mirrored(real)) => Some(real.clone()),
            _ => self.is_regular(path).then(|| path.clone()),
        }
    }

    fn source(&self, path: &RelPath) -> Option<RelPath> {
        let real = self.resolve(path);
        if real.is_none() && self.is_ignored(path) {
            let is_misnamed = path.as_str().contains(char::REPLACEMENT_CHARACTER);
            self.skip(path, if is_misnamed { SkipReason::NotUtf8 } else { SkipReason::Ignored });
        } else if real.is_none() && self.aliases.contains_key(path) {
            self.skip(path, SkipReason::BehindLink);
        }
        real
    }

    fn skip(&self, path: &RelPath, reason: SkipReason) {
        if self.is_in_scope(path) {
            self.skipped.lock().entry(path.clone()).or_insert(reason);
        }
    }

    fn is_in_scope(&self, path: &RelPath) -> bool {
        self.scope.has(path)
    }

    fn ignored(&self) -> &[RelPath] {
        self.snapshot.ignored()
    }

    fn has_a_diff(&self) -> bool {
        self.has_a_diff
    }

    fn paths(&self) -> Vec<RelPath> {
        let regular =
            self.snapshot.files().iter().filter(|it| !matches!(it.kind, FileKind::Link(_)));
        let outside =
            self.aliases.iter().filter(|(_, target)| matches!(target, Target::Outside(_)));
        regular.map(|file| &file.path).chain(outside.map(|(alias, _)| alias)).cloned().collect()
    }

    fn is_selected(&self, path: &RelPath) -> bool {
        self.scope.selects(path)
    }

    fn filter(
        &self,
        file: &RelPath,
        candidates: &[Candidate],
        skips: &[SkipRequest],
    ) -> Vec<FilterResult> {
        self.filter.filter(file, candidates, skips)
    }

    fn wants_points(&self, file: &RelPath, lines: RangeInclusive<u32>) -> bool {
        self.filter.wants_points(file, lines)
    }
}
