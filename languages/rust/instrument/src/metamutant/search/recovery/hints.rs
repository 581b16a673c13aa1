//! What one search passes on to the next.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::parts::Fits;
use mutare_schema::{Fit, Fitted, Ordinal, Verdict};

use super::Recovery;
use crate::metamutant::blueprint::{Blueprint, SwitchKind};
use crate::survey::{BodyId, Placement, Returns};

impl Recovery<'_> {
    /// Skips the trials of each body of which an earlier search has found out all, with just these
    /// mutants. A body's faults are its own, so this search would have come to the same.
    pub(in crate::metamutant::search) fn take_hints(&mut self, hints: &Fits) {
        for (_, members) in self
            .members
            .clone()
            .into_iter()
            .filter(|it| self.stands_apart(it.0))
            .collect::<Vec<_>>()
        {
            let hint = |(mutant, _): &(Ordinal, _)| {
                hints
                    .get(mutant)
                    .filter(|it| it.among as usize == members.len())
                    .map(|it| (*mutant, it.switch))
            };
            for (mutant, fitted) in
                members.iter().map(hint).collect::<Option<Vec<_>>>().unwrap_or_default()
            {
                let kind = match fitted {
                    Fitted::Narrow
                        if self
                            .catalog
                            .edit(mutant)
                            .placement
                            .is_some_and(|it| it.narrow.is_some()) =>
                    {
                        SwitchKind::Narrow
                    }
                    Fitted::Narrow | Fitted::Wide => SwitchKind::Wide,
                    Fitted::Unviable => SwitchKind::Absent,
                };
                self.settled
                    .extend((fitted == Fitted::Unviable).then_some((mutant, Verdict::Unviable)));
                self.set_kind(mutant, kind);
            }
        }
    }

    /// Whether the body's edits compile or fail whatever other bodies hold.
    fn stands_apart(&self, id: BodyId) -> bool {
        let body = self.catalog.body(id);
        body.name.is_some()
            && body.returns == Returns::Named
            && !body.is_const
            && !body.may_be_rewritten
    }

    /// For [`Self::take_hints`] in a later search. `doubted` are the bodies whose trials have had a
    /// say in other mutants' switches.
    pub(in crate::metamutant::search) fn fits(
        &self,
        built: &Blueprint,
        settled: &BTreeMap<Ordinal, Verdict>,
        doubted: &BTreeSet<BodyId>,
    ) -> Fits {
        let apart =
            self.members.iter().filter(|(id, _)| self.stands_apart(**id) && !doubted.contains(id));
        let of_body = |(_, members): (_, &Vec<(Ordinal, Placement)>)| {
            let fit = |&(mutant, _): &(Ordinal, _)| {
                let switch = match (built.kinds[mutant.index()], settled.get(&mutant)) {
                    (SwitchKind::Narrow, None) => Fitted::Narrow,
                    (SwitchKind::Wide, None) => Fitted::Wide,
                    (SwitchKind::Absent, Some(Verdict::Unviable)) => Fitted::Unviable,
                    _ => return None,
                };
                Some((mutant, Fit { among: members.len() as u32, switch }))
            };
            members.iter().map(fit).collect::<Option<Vec<_>>>()
        };
        apart.filter_map(of_body).flatten().collect()
    }
}
