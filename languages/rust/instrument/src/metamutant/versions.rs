//! The switches of a constant that cannot thaw, or of a macro that has no function to put one in.
//!
//! Such an item has a version for each edit, as has each item that uses it. A function that uses
//! any of them holds a copy of its body for each version, so the compiler sees just the plain edit.
//! An item inside a function needs only the copies of that function.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::Ordinal;

use super::blueprint::{Blueprint, SwitchKind};
use crate::survey::{Catalog, DefinitionId, Name, Uses};
use crate::syntax::Span;

/// One switch. Its branches count from 1, and the last has no edit.
pub(super) struct Versions<'a> {
    pub(super) edited: Edited,
    pub(super) mutants: Vec<Ordinal>,
    /// The names that have these versions.
    pub(super) affected: BTreeMap<&'a Name, &'a Uses>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edited {
    Item(DefinitionId),
    /// The items in this code of a file's function.
    Local(usize, Span),
}

impl<'a> Versions<'a> {
    /// For those of the mutants that can have a version.
    pub(super) fn of(catalog: &'a Catalog, is_wanted: impl Fn(Ordinal) -> bool) -> Vec<Self> {
        let mut of_items = BTreeMap::<_, Vec<_>>::new();
        for (index, file) in catalog.files.iter().enumerate() {
            for (mutant, edit) in catalog.edits_of(index) {
                if edit.placement.is_none() && is_wanted(mutant) {
                    let item =
                        file.uses.definition_around(edit.span).map(|it| Edited::Item((index, it)));
                    let local =
                        || Some(Edited::Local(index, file.uses.copyable_around(edit.span)?));
                    if let Some(edited) = item.or_else(local) {
                        of_items.entry(edited).or_default().push(mutant);
                    }
                }
            }
        }
        let versions = |(edited, mutants)| {
            let affected = match edited {
                Edited::Item(id) => catalog.known_uses.affected_by(&catalog.definition(id).name)?,
                Edited::Local(..) => BTreeMap::new(),
            };
            Some(Self { edited, mutants, affected })
        };
        of_items.into_iter().filter_map(versions).collect()
    }

    pub(super) fn number(&self) -> u32 {
        self.mutants[0].0
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = DefinitionId> {
        self.affected.values().flat_map(|uses| &uses.definitions).copied()
    }

    /// How much text one version copies.
    pub(super) fn bytes_each(&self, catalog: &Catalog) -> usize {
        let definitions = self.definitions().map(|it| catalog.definition(it).code);
        definitions.chain(self.functions().into_iter().map(|it| it.1)).map(|it| it.len()).sum()
    }

    /// Files, each with the code of a function.
    pub(super) fn functions(&self) -> BTreeSet<(usize, Span)> {
        match self.edited {
            Edited::Item(_) => {
                self.affected.values().flat_map(|it| &it.functions).copied().collect()
            }
            Edited::Local(file, code) => [(file, code)].into(),
        }
    }
}

impl Blueprint {
    pub(super) fn versions<'a>(&self, catalog: &'a Catalog) -> Vec<Versions<'a>> {
        Versions::of(catalog, |mutant| self.kinds[mutant.index()] == SwitchKind::Wide)
    }
}
