//! Which switches to take out of a function that does not compile.

use std::collections::BTreeSet;

use mutare_schema::Ordinal;

use super::Recovery;
use crate::rust::metamutant::blame::Faults;
use crate::rust::metamutant::blueprint::{BodyId, Seat};
use crate::rust::survey::{Home, Returns};
use crate::rust::syntax::Span;

impl Recovery<'_> {
    pub(super) fn blame(&mut self, id: BodyId, faults: &Faults) {
        let members = self.members.get(&id).cloned().unwrap_or_default();
        if faults.cannot_call_the_runtime {
            return members.iter().for_each(|&(mutant, _)| self.seat(mutant, Seat::Absent));
        }
        // Other errors may follow from these, and will come again if they do not.
        let culprits = self.culprits(id, &members, faults);
        if !culprits.is_empty() {
            return culprits.into_iter().for_each(|mutant| self.demote(mutant));
        }

        let is_narrow = |(mutant, _): &&(Ordinal, Home)| self.seats[mutant.index()] == Seat::Narrow;
        let narrow: Vec<_> = members.iter().filter(is_narrow).copied().collect();
        let span_of = |home: &Home| home.narrow.map(|narrow| narrow.span());
        let innermost_around = |error: &Span| {
            let spans = narrow.iter().filter_map(|(_, home)| span_of(home));
            spans.filter(|span| span.contains(*error)).min_by_key(|span| span.len())
        };
        let sites: BTreeSet<_> = faults.elsewhere.iter().filter_map(innermost_around).collect();
        let select = |wanted: &dyn Fn(Ordinal, &Home) -> bool| -> Vec<Ordinal> {
            let chosen = narrow.iter().filter(|(mutant, home)| wanted(*mutant, home));
            chosen.map(|(mutant, _)| *mutant).collect()
        };

        let untried = select(&|mutant, home| home.alters_flow && !self.compiles.contains(&mutant));
        let likeliest_first = [
            select(&|_, home| span_of(home).is_some_and(|span| sites.contains(&span))),
            select(&|_, home| home.alters_flow && untried.is_empty()),
            select(&|_, _| untried.is_empty()),
        ];
        let suspects = likeliest_first.into_iter().find(|suspects| !suspects.is_empty());
        suspects.into_iter().flatten().for_each(|mutant| self.demote(mutant));
        for mutant in untried {
            if self.seats[mutant.index()] == Seat::Narrow {
                self.examine(mutant, Seat::Narrow);
            }
        }
    }

    /// The compiler reports one arm of the wrong type in each `match`. Asking it for each in turn
    /// would take a build apiece, so the arms beside that one go with it.
    fn culprits(&self, id: BodyId, members: &[(Ordinal, Home)], faults: &Faults) -> Vec<Ordinal> {
        let seat = |mutant: Ordinal| self.seats[mutant.index()];
        let mismatched = || members.iter().filter(|(mutant, _)| faults.mismatched.contains(mutant));
        let is_opaque = self.catalog.files[id.file].bodies[id.body].returns != Returns::Named;
        let goes_too = |mutant, home: &Home| match seat(mutant) {
            Seat::Narrow => mismatched().any(|(other, beside)| {
                seat(*other) == Seat::Narrow && beside.narrow == home.narrow
            }),
            Seat::Wide => {
                is_opaque
                    && (faults.branches.is_empty()
                        || mismatched().any(|(other, _)| seat(*other) == Seat::Wide))
            }
            Seat::Absent => false,
        };
        let guilty = members
            .iter()
            .filter(|(mutant, home)| faults.branches.contains(mutant) || goes_too(*mutant, home));
        guilty.map(|(mutant, _)| *mutant).collect()
    }
}
