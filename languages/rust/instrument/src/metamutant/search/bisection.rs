//! Finding the mutants that break a build whose errors point at none, as a linker's do.

use mutare_language::{LanguageError, first_culprit};
use mutare_schema::Ordinal;

use super::{Recovery, Search, Thaw, Versioning};
use crate::Compiler;
use crate::metamutant::blueprint::{Blueprint, SwitchKind};

/// About what it costs to find one culprit, and so as many plain edits.
const BUILDS_A_CULPRIT: usize = 16;

/// Mutants in a row that were taken out together. Where culprits lie close, as in code that must
/// link without a panic, it is cheaper to edit them all than to find each.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    last: Ordinal,
    size: usize,
}

impl Cluster {
    fn size_of_the_next(self, culprit: Ordinal) -> usize {
        let near = self.size.max(BUILDS_A_CULPRIT);
        match culprit.index().saturating_sub(self.last.index()) {
            gap if (1..=near).contains(&gap) => BUILDS_A_CULPRIT.max(2 * self.size),
            _ => 1,
        }
    }
}

impl<C: Compiler> Search<'_, C> {
    /// Takes out the first culprit.
    pub(super) fn bisect(
        &mut self,
        recovery: &mut Recovery,
        thaw: &mut Thaw,
        versioning: &mut Versioning,
        failed: &Blueprint,
        errors: &str,
    ) -> Result<(), LanguageError> {
        tracing::warn!(
            "an error in the metamutant points at no mutant, so building halves of it to find one"
        );
        let mutants = self.catalog.map.ordinals();
        let live: Vec<_> = mutants.filter(|&mutant| failed.is_switched(mutant)).collect();
        let with_first = |count: usize| {
            let mut kinds = failed.kinds.clone();
            live[count..].iter().for_each(|mutant| kinds[mutant.index()] = SwitchKind::Absent);
            Blueprint::of_kinds(kinds)
        };
        let has_checks = !failed.trials.is_empty() || !failed.compared.is_empty();
        if has_checks && !self.fails(&with_first(live.len()))? {
            thaw.refuse(&failed.compared);
            failed.trials.iter().for_each(|(&id, trial)| recovery.distrust(id, trial));
            return Ok(());
        }
        if self.fails(&with_first(0))? {
            let tool = "building with no mutant in".to_owned();
            return Err(LanguageError::Tool { tool, output: errors.to_owned() });
        }
        let position = first_culprit(live.len(), |count| self.fails(&with_first(count)))?;
        let Some(&culprit) = live.get(position) else {
            return Err(LanguageError::Broken(errors.to_owned()));
        };
        let size = self.cluster.map_or(1, |last| last.size_of_the_next(culprit));
        let taken = &live[position..live.len().min(position + size)];
        self.cluster = taken.last().map(|&last| Cluster { last, size });
        if size > 1 {
            taken.iter().for_each(|&mutant| recovery.leave_to_an_edit(mutant));
            thaw.refuse(&taken.iter().copied().collect());
        } else if !versioning.give_up_around(culprit, failed) && !thaw.freeze_around(culprit) {
            recovery.demote(culprit);
        }
        Ok(())
    }
}
