//! Which switches to take out of a function that does not compile.

use std::collections::BTreeSet;

use mutare_schema::Ordinal;

use super::Recovery;
use crate::metamutant::blueprint::SwitchKind;
use crate::metamutant::diagnose::Faults;
use crate::survey::{BodyId, Placement, Returns};
use crate::syntax::Span;

impl Recovery<'_> {
    pub(super) fn blame(&mut self, id: BodyId, faults: &Faults) {
        let members = self.members.get(&id).cloned().unwrap_or_default();
        if faults.cannot_call_the_runtime {
            return members
                .iter()
                .for_each(|&(mutant, _)| self.set_kind(mutant, SwitchKind::Absent));
        }
        // Other errors may follow from the culprits', and will come again if they do not.
        let culprits = self.culprits(id, &members, faults);
        if !culprits.is_empty() {
            return culprits.into_iter().for_each(|mutant| self.demote(mutant));
        }

        let mut narrow = members;
        narrow.retain(|(mutant, _)| self.kinds[mutant.index()] == SwitchKind::Narrow);
        let span_of = |placement: &Placement| placement.narrow.map(|narrow| narrow.span());
        let innermost_around = |error: &Span| {
            let spans = narrow.iter().filter_map(|(_, placement)| span_of(placement));
            spans.filter(|span| span.contains(*error)).min_by_key(|span| span.len())
        };
        let sites: BTreeSet<_> = faults.elsewhere.iter().filter_map(innermost_around).collect();
        let select = |wanted: &dyn Fn(Ordinal, &Placement) -> bool| -> Vec<Ordinal> {
            let chosen = narrow.iter().filter(|(mutant, placement)| wanted(*mutant, placement));
            chosen.map(|(mutant, _)| *mutant).collect()
        };

        let untried =
            select(&|mutant, placement| placement.alters_flow && !self.compiles.contains(&mutant));
        let likeliest_first = [
            select(&|_, placement| span_of(placement).is_some_and(|span| sites.contains(&span))),
            select(&|_, placement| placement.alters_flow && untried.is_empty()),
            select(&|_, _| untried.is_empty()),
        ];
        let suspects = likeliest_first.into_iter().find(|suspects| !suspects.is_empty());
        suspects.into_iter().flatten().for_each(|mutant| self.demote(mutant));
        for mutant in untried {
            if self.kinds[mutant.index()] == SwitchKind::Narrow {
                self.try_then(mutant, SwitchKind::Narrow);
            }
        }
    }

    /// The compiler reports one arm of the wrong type in each `match`. Asking it for each in turn
    /// would take a build apiece, so the arms beside that one go with it.
    fn culprits(
        &self,
        id: BodyId,
        members: &[(Ordinal, Placement)],
        faults: &Faults,
    ) -> Vec<Ordinal> {
        let kind = |mutant: Ordinal| self.kinds[mutant.index()];
        let mismatched = || members.iter().filter(|(mutant, _)| faults.mismatched.contains(mutant));
        let is_opaque = self.catalog.body(id).returns != Returns::Named;
        let goes_too = |mutant, placement: &Placement| match kind(mutant) {
            SwitchKind::Narrow => mismatched().any(|(other, beside)| {
                kind(*other) == SwitchKind::Narrow && beside.narrow == placement.narrow
            }),
            SwitchKind::Wide => {
                is_opaque
                    && (faults.branches.is_empty()
                        || mismatched().any(|(other, _)| kind(*other) == SwitchKind::Wide))
            }
            SwitchKind::Absent => false,
        };
        let guilty = members.iter().filter(|(mutant, placement)| {
            faults.branches.contains(mutant) || goes_too(*mutant, placement)
        });
        guilty.map(|(mutant, _)| *mutant).collect()
    }
}
