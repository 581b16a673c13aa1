//! What a policy makes of the mutants that a language finds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use mutare_language::{Candidate, FilterResult, Program, SkipRequest};
use mutare_schema::{InlineSkip, MutantId, Policy, Reason, RelPath, SkippedFile};
use parking_lot::Mutex;

use crate::CheckoutError;

const NAMED_SKIPS: usize = 3;

pub(crate) struct MutantFilter<'a> {
    policy: &'a Policy,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    operators: BTreeSet<String>,
    requests: Vec<(RelPath, SkipRequest)>,
    skips: Vec<InlineSkip>,
}

/// What the source asked to leave out, and the files that the survey could not take.
pub struct Skips {
    /// The skips in force, in the order of a map.
    pub(crate) granted: Vec<InlineSkip>,
    /// The `file:line` of each request that the policy refuses.
    refused: Vec<String>,
    pub files: Vec<SkippedFile>,
}

impl<'a> MutantFilter<'a> {
    pub(crate) fn new(policy: &'a Policy) -> Self {
        Self { policy, seen: Mutex::default() }
    }

    pub(crate) fn filter(
        &self,
        file: &RelPath,
        candidates: &[Candidate],
        requests: &[SkipRequest],
    ) -> Vec<FilterResult> {
        let policy = self.policy;
        let grant = |request: &SkipRequest| {
            let bytes = request.bytes.clone().ok().filter(|_| policy.inline_skips)?;
            let (file, line, note) = (file.clone(), request.line, request.note.clone());
            Some(InlineSkip { end: bytes.end as u32, file, line, note, start: bytes.start as u32 })
        };
        let mut skips: Vec<_> = requests.iter().filter_map(grant).collect();
        let result = |&Candidate { mutant, last_line }: &Candidate| {
            let is_wanted = policy.operators.allows(|operator| *operator == mutant.operator)
                && policy.only.as_ref().is_none_or(|only| only.contains(&mutant.id))
                && policy.lines.as_ref().is_none_or(|it| it.touch(file, mutant.line..=last_line));
            match is_wanted.then(|| policy.excludes(mutant, skips.iter())) {
                Some(None) => FilterResult::Measured,
                Some(Some(reason)) => FilterResult::Excluded(reason),
                None => FilterResult::OutOfScope,
            }
        };
        let results: Vec<FilterResult> = candidates.iter().map(result).collect();
        // A file with nothing to skip, such as one that only declares modules, is no stale entry.
        skips.retain(|skip| skip.start > 0 || !candidates.is_empty());
        if policy.is_scoped() {
            let all = candidates.iter().zip(&results);
            let kept = all.filter(|(_, result)| **result != FilterResult::OutOfScope);
            skips.retain(|skip| kept.clone().any(|(candidate, _)| skip.covers(candidate.mutant)));
        }

        let operators: BTreeSet<_> = candidates.iter().map(|it| &it.mutant.operator).collect();
        let mut seen = self.seen.lock();
        seen.operators.extend(operators.into_iter().cloned());
        seen.requests.extend(requests.iter().map(|request| (file.clone(), request.clone())));
        seen.skips.extend(skips);
        results
    }

    /// A retry of some mutants says nothing of coverage.
    pub(crate) fn wants_points(&self, file: &RelPath, lines: RangeInclusive<u32>) -> bool {
        let Policy { only, lines: changed, .. } = self.policy;
        only.is_none() && changed.as_ref().is_none_or(|changed| changed.touch(file, lines))
    }

    /// Checks the policy's operator names against `operators`, which the language has.
    pub(crate) fn finish(
        self,
        operators: &[&str],
        files: Vec<SkippedFile>,
    ) -> Result<Skips, CheckoutError> {
        let Self { policy, seen } = self;
        let mut seen = seen.into_inner();
        seen.operators.extend(operators.iter().map(ToString::to_string));
        let of_exclusions = policy.exclusions.iter().filter_map(|it| it.operator.as_ref());
        let mut named =
            policy.operators.only.iter().chain(&policy.operators.except).chain(of_exclusions);
        if let Some(name) = named.find(|name| !seen.operators.contains(*name)) {
            let known = Vec::from_iter(seen.operators).join(", ");
            return Err(CheckoutError::UnknownOperator { name: name.clone(), known });
        }

        seen.requests.sort_by_key(|(file, request)| (file.clone(), request.line));
        let mut refused = Vec::new();
        for (file, SkipRequest { line, bytes, .. }) in seen.requests {
            match bytes {
                _ if !policy.inline_skips => refused.push(format!("{file}:{line}")),
                Err(source) => return Err(CheckoutError::BadSkip { file, line, source }),
                Ok(_) => {}
            }
        }
        seen.skips.sort_by_key(|skip| (skip.file.clone(), skip.line, skip.start));
        Ok(Skips { granted: seen.skips, refused, files })
    }
}

impl Skips {
    /// The mutants that a run is sure to exclude. Only a build finds those that are not compiled.
    pub fn excluded(&self, program: &dyn Program, policy: &Policy) -> BTreeMap<MutantId, Reason> {
        let map = program.map();
        let excluded = map.ordinals().filter_map(|ordinal| {
            let by_default = || program.left_out(ordinal).filter(|it| !policy.mutate.contains(it));
            let reason = policy.excludes(&map[ordinal], self.granted.iter()).or_else(by_default)?;
            Some((map[ordinal].id, reason))
        });
        excluded.collect()
    }

    pub fn warn_of_refused(&self) {
        let mut places = self.refused[..self.refused.len().min(NAMED_SKIPS)].join(", ");
        if let Some(more @ 1..) = self.refused.len().checked_sub(NAMED_SKIPS) {
            places += &format!(" and {more} more");
        }
        if !places.is_empty() {
            tracing::warn!(
                "the source asks to skip mutants at {places}; they are mutated all the same, \
                 unless mutare.toml has `inline_skips = true`"
            );
        }
    }
}
