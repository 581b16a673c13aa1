//! Which constant items may use which, by the names in their code.

use std::collections::{BTreeMap, BTreeSet};

use crate::survey::{Catalog, Constant, ConstantId, Form};
use crate::syntax::words;

/// When a value is computed: after all that it may use. It counts from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn(pub(super) usize);

/// The linker orders about twice as many.
pub(super) const MAX_TURN: Turn = Turn(30_000);

/// It leads only to items that can thaw.
pub(super) struct ConstantGraph<'a> {
    catalog: &'a Catalog,
    by_name: BTreeMap<&'a str, Vec<ConstantId>>,
}

impl<'a> ConstantGraph<'a> {
    pub(super) fn of(catalog: &'a Catalog) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (id, constant) in catalog.constants().filter(|(_, it)| !matches!(it.form, Form::Fixed))
        {
            by_name.entry(constant.name.as_str()).or_default().push(id);
        }
        Self { catalog, by_name }
    }

    pub(super) fn named_in(&self, code: &str) -> impl Iterator<Item = ConstantId> {
        words(code).filter_map(|word| self.by_name.get(word)).flatten().copied()
    }

    pub(super) fn used_by(&self, user: ConstantId) -> impl Iterator<Item = ConstantId> {
        let named =
            self.catalog.constant(user).names.iter().filter_map(|it| self.by_name.get(&**it));
        named.flatten().copied().filter(move |&id| id != user)
    }

    pub(super) fn evidently_used_by(&self, user: ConstantId) -> Vec<ConstantId> {
        self.used_by(user)
            .filter(|&id| self.catalog.constant(user).evidently_uses(self.catalog.constant(id)))
            .collect()
    }

    /// The items, and all that they may use.
    pub(super) fn reached_from(&self, mut waiting: Vec<ConstantId>) -> BTreeSet<ConstantId> {
        let mut reached = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(self.used_by(id));
            }
        }
        reached
    }

    fn may_use_itself(&self, id: ConstantId) -> bool {
        self.reached_from(self.used_by(id).collect()).contains(&id)
    }

    /// A value reaches more items than any that it uses, unless one of those may use it in turn.
    pub(super) fn turn(&self, value: ConstantId) -> Turn {
        Turn(self.reached_from(vec![value]).len()).min(MAX_TURN)
    }

    pub(super) fn has_a_turn_of_its_own(&self, value: ConstantId) -> bool {
        !self.may_use_itself(value) && self.turn(value) < MAX_TURN
    }

    /// Only the compiler limits how deep a value may recurse, and notices undefined behaviour.
    pub(super) fn needs_the_compiler(&self, value: ConstantId) -> bool {
        self.reached_from(vec![value]).into_iter().any(|id| {
            let Constant { name, names, .. } = self.catalog.constant(id);
            let can_end = ["if", "match", "while"].iter().any(|it| names.contains(*it));
            names.contains("unsafe") || can_end && (names.contains(name) || self.may_use_itself(id))
        })
    }
}
