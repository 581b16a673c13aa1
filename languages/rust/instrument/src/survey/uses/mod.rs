//! The constants and macros of which every use is in view, and in code that can be copied.

mod definition;
mod functions;
mod name;
mod occurrences;

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::Sources;

pub(crate) use self::definition::{Definition, Shape};
use self::functions::Function;
pub(crate) use self::name::Name;
use self::occurrences::{Occurrence, Role};
use super::File;
use super::mentions::Mentions;
use crate::syntax::{Span, around};

/// A file, and a position in its definitions.
pub(crate) type DefinitionId = (usize, usize);

/// What one file has of such names.
pub(crate) struct FileUses {
    /// In order.
    pub(crate) definitions: Vec<Definition>,
    /// In order, and none inside another.
    functions: Vec<Function>,
    occurrences: Vec<Occurrence>,
}

/// Items of one name go together, since only the compiler knows which of them a use means.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) definitions: Vec<DefinitionId>,
    /// Files, each with a token after which a version is named.
    pub(crate) tokens: Vec<(usize, Span)>,
    /// Files, each with the code of a function that has such a token.
    pub(crate) functions: BTreeSet<(usize, Span)>,
    /// The names whose definitions have one.
    users: BTreeSet<Name>,
}

#[derive(Default)]
pub(crate) struct KnownUses(pub(crate) BTreeMap<Name, Uses>);

impl FileUses {
    pub(super) fn of(tree: &syn::File, text: &str, mut definitions: Vec<Definition>) -> Self {
        let functions = functions::outermost(tree, text);
        definitions.retain(|it| around(&functions, |it| it.code, it.item).is_none());
        definitions.sort_by_key(|it| it.item);
        Self { definitions, functions, occurrences: occurrences::of(tree) }
    }

    /// For a file that can hold no switch. The names that it uses then have no versions.
    pub(super) fn forbid_copies(&mut self) {
        self.definitions.clear();
        self.functions.clear();
    }

    pub(crate) fn definition_around(&self, span: Span) -> Option<usize> {
        around(&self.definitions, |it| it.item, span)
    }

    /// The code of the function around `span`, if that can be copied.
    pub(crate) fn copyable_around(&self, span: Span) -> Option<Span> {
        let function = &self.functions[around(&self.functions, |it| it.code, span)?];
        function.can_be_copied.then_some(function.code)
    }

    /// Adds an occurrence to the uses of its name. Returns false if no version could be named there.
    fn explain(&self, file: usize, occurrence: &Occurrence, uses: &mut Uses) -> bool {
        let Occurrence { name, token, role } = occurrence;
        let definition = self.definition_around(*token).map(|it| &self.definitions[it]);
        match (role, definition, self.copyable_around(*token)) {
            (Role::Unaffected, ..) => return true,
            (Role::Declared, Some(it), _) => return it.name == *name,
            (Role::Used, Some(user), _) => _ = uses.users.insert(user.name.clone()),
            (Role::Used, _, Some(code)) => _ = uses.functions.insert((file, code)),
            _ => return false,
        }
        uses.tokens.push((file, *token));
        true
    }
}

impl KnownUses {
    pub(super) fn of(files: &mut [File], sources: &dyn Sources) -> Self {
        let mut known = BTreeMap::<Name, Uses>::new();
        for (index, file) in files.iter().enumerate() {
            for (position, definition) in file.uses.definitions.iter().enumerate() {
                let uses = known.entry(definition.name.clone()).or_default();
                uses.definitions.push((index, position));
                if let Shape::Macro { matchers, .. } = &definition.shape {
                    uses.tokens.extend(matchers.iter().map(|&token| (index, token)));
                }
            }
        }
        let paths = files.iter().map(|it| &it.source.path).collect();
        let elsewhere = Mentions::outside(&paths, known.keys().map(Name::to_string), sources);
        known.retain(|name, _| elsewhere.are_explained(&name.to_string()));
        for (index, file) in files.iter_mut().enumerate() {
            for occurrence in std::mem::take(&mut file.uses.occurrences) {
                if let Some(uses) = known.get_mut(&occurrence.name)
                    && !file.uses.explain(index, &occurrence, uses)
                {
                    known.remove(&occurrence.name);
                }
            }
        }
        Self(known)
    }

    /// The name, and all whose definitions use it or one of those. `None` if any has unknown uses.
    pub(crate) fn affected_by<'a>(
        &'a self,
        name: &'a Name,
    ) -> Option<BTreeMap<&'a Name, &'a Uses>> {
        let (mut affected, mut waiting) = (BTreeMap::new(), vec![name]);
        while let Some(name) = waiting.pop() {
            let uses = self.0.get(name)?;
            if affected.insert(name, uses).is_none() {
                waiting.extend(&uses.users);
            }
        }
        Some(affected)
    }
}
