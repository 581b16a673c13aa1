//! The constant items that a build leaves until run time. They follow from the switches alone, so a
//! worker that has the layout thaws the same ones.

use std::collections::{BTreeMap, BTreeSet};

use mutare_rust_harness::Wiring;

use super::blueprint::Blueprint;
use super::constant_graph::ConstantGraph;
use crate::survey::{Catalog, Constant, ConstantId, Form};

pub(super) struct Thawed {
    /// Those that hold a switch, and those that cannot do without one of them.
    pub(super) items: BTreeSet<ConstantId>,
    /// The values whose code runs when the program starts: it calls, loops, or uses a thawed item.
    pub(super) at_start: BTreeSet<ConstantId>,
}

impl Thawed {
    pub(super) fn of(catalog: &Catalog, blueprint: &Blueprint) -> Self {
        let mut naming = BTreeMap::<_, Vec<_>>::new();
        for (id, user) in catalog.constants() {
            if matches!(user.form, Form::Function { .. } | Form::Value(_) | Form::Computed(_)) {
                user.names.iter().for_each(|name| naming.entry(&**name).or_default().push(id));
            }
        }
        let users = |used: ConstantId| {
            let named = naming.get(&*catalog.constant(used).name).into_iter().flatten().copied();
            named.filter(move |&id| {
                let user = catalog.constant(id);
                id != used && (user.is_a_function() || user.evidently_uses(catalog.constant(used)))
            })
        };
        let switched = catalog.constants().filter(|(id, it)| blueprint.switches(catalog, id.0, it));
        let mut items: BTreeSet<_> = switched.map(|(id, _)| id).collect();
        let mut at_start = items.clone();
        at_start.retain(|&id| catalog.constant(id).is_computed());
        // A `const fn` may read a thawed value and keep its keyword. Only what calls it must thaw.
        let (mut waiting, mut reading) = (Vec::from_iter(items.clone()), BTreeSet::new());
        while let Some(used) = waiting.pop() {
            let is_a_call = catalog.constant(used).is_a_function() && items.contains(&used);
            for user in users(used) {
                let is_new = match catalog.constant(user).is_a_function() {
                    true if is_a_call => items.insert(user),
                    true => reading.insert(user),
                    false => items.insert(user) | at_start.insert(user),
                };
                waiting.extend(is_new.then_some(user));
            }
        }
        Self { items, at_start }
    }

    /// The values that an edit may keep from being computed.
    fn may_fail(&self, catalog: &Catalog) -> impl Iterator<Item = ConstantId> {
        self.at_start.iter().copied().filter(|&id| catalog.constant(id).may_fail())
    }
}

impl Blueprint {
    /// Whether code that is compiled later may miss an item that it needs as it was.
    pub fn changes_items(&self, catalog: &Catalog) -> bool {
        !Thawed::of(catalog, self).items.is_empty() || !self.versions(catalog).is_empty()
    }

    /// The values that may fail when a program starts, as far as their `cfg` is among the `compiled`.
    pub(super) fn computed(
        &self,
        catalog: &Catalog,
        compiled: &BTreeSet<(usize, usize)>,
    ) -> Vec<ConstantId> {
        let is_compiled = |&id: &ConstantId| {
            catalog.constant(id).value().is_some_and(|it| compiled.contains(&(id.0, it.condition)))
        };
        Thawed::of(catalog, self).may_fail(catalog).filter(is_compiled).collect()
    }

    /// The wiring of the mutants that may keep a value from being computed.
    pub fn wiring_at_start(&self, catalog: &Catalog) -> Vec<Option<Wiring>> {
        let may_fail = Thawed::of(catalog, self).may_fail(catalog).collect();
        let used = ConstantGraph::of(catalog).reached_from(may_fail).into_iter();
        let of_values: BTreeSet<_> =
            used.flat_map(|id| self.branches(catalog, id.0, catalog.constant(id))).collect();
        let matters = |it| catalog.edit(it).placement.is_some() || of_values.contains(&it);
        let wiring = catalog.map.ordinals().zip(self.wiring(catalog));
        wiring.map(|(mutant, wiring)| wiring.filter(|_| matters(mutant))).collect()
    }

    fn switches(&self, catalog: &Catalog, file: usize, item: &Constant) -> bool {
        match item.is_a_value() {
            true => !self.branches(catalog, file, item).is_empty(),
            false => catalog.mutants_in(file, item).any(|it| self.is_switched(it)),
        }
    }
}
