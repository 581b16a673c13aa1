//! The code that reads a thawed value. A test that runs none of it cannot notice the value's edits.
//!
//! Each statement or match arm that names it gets a call. The value is also marked as deprecated, so that the compiler
//! lists its real uses, and the calls count only if they cover all of those.

use std::collections::{BTreeMap, BTreeSet};

use super::blueprint::{Blueprint, Site, Trial};
use crate::survey::{BodyId, Catalog, ConstantId, File, Form, Users, Value};
use crate::syntax::{InsertionPoint, Span, words};

const NOTE: &str = "mutare watches ";
/// The compiler quotes a whole line for each use, and all copies of some code share one line. A
/// value whose uses would take more is not watched.
const MAX_QUOTED_BYTES: usize = 4 << 20;

/// For each watched value, the places of its call. Its position here numbers its cell.
pub(super) struct Readers(pub(super) BTreeMap<ConstantId, BTreeSet<Reader>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reader {
    pub(super) body: BodyId,
    pub(super) code: InsertionPoint,
}

/// Where the compiler has seen a watched value.
pub(super) enum Use {
    /// In the text that was added to show that uses are listed.
    Canary,
    /// In a copy, which runs only with another mutant on.
    Copied,
    /// Files with offsets: of the use, and then of each call that it was expanded from.
    At(Vec<(usize, usize)>),
}

impl Readers {
    pub(super) fn of(catalog: &Catalog, blueprint: &Blueprint) -> Self {
        let (mut readers, mut by_name) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        let may_hide: Vec<_> = catalog.files.iter().map(File::may_hide_uses).collect();
        for (id, constant) in catalog.constants() {
            let is_seen = |value: Value| match value.users {
                Users::InItsModule => !may_hide[id.0],
                Users::InTheBuild => !may_hide.contains(&true),
                Users::Anywhere | Users::Unlisted => false,
            };
            if matches!(constant.form, Form::Value(value) if is_seen(value))
                && !blueprint.branches(catalog, id.0, constant).is_empty()
            {
                readers.insert(id, BTreeSet::new());
                by_name.entry(constant.name.trim_start_matches("r#")).or_default().push(id);
            }
        }
        let mut quoted = BTreeMap::<&str, usize>::new();
        let mut for_versions = vec![Vec::new(); catalog.files.len()];
        for versions in blueprint.versions(catalog) {
            for (file, code) in versions.functions() {
                for_versions[file].push((code, versions.mutants.len() + 1));
            }
        }
        for (index, file) in catalog.files.iter().enumerate().filter(|_| !by_name.is_empty()) {
            let sites = blueprint.sites(catalog, index);
            for (code, copies) in
                copied(file, index, blueprint, &sites).iter().chain(&for_versions[index]).copied()
            {
                for word in words(file.text(code)).filter(|word| by_name.contains_key(word)) {
                    *quoted.entry(word).or_default() += copies * copies * code.len();
                }
            }
            let counted = file.bodies_with_steps(&sites);
            for word in words(&file.source.text) {
                let Some(named) = by_name.get(word) else { continue };
                let offset = word.as_ptr().addr() - file.source.text.as_ptr().addr();
                let reader = Reader::at(catalog, index, offset);
                let reader = reader.filter(|it| counted.contains(&it.body.body));
                for id in named {
                    readers.entry(*id).or_default().extend(reader);
                }
            }
        }
        for (name, _) in quoted.into_iter().filter(|(_, bytes)| *bytes > MAX_QUOTED_BYTES) {
            by_name[name].iter().for_each(|id| _ = readers.remove(id));
        }
        Self(readers)
    }

    /// The values whose calls cover all of `uses`.
    pub(super) fn confirmed_by(
        &self,
        catalog: &Catalog,
        uses: &BTreeMap<ConstantId, Vec<Use>>,
    ) -> BTreeSet<ConstantId> {
        let confirmed = self.0.iter().filter(|(id, readers)| {
            let is_watched = |&(file, offset): &(usize, usize)| {
                catalog.files[file].imports.iter().any(|import| import.contains(Span::at(offset)))
                    || Reader::at(catalog, file, offset).is_some_and(|it| readers.contains(&it))
            };
            let uses = || uses.get(id).into_iter().flatten();
            uses().any(|it| matches!(it, Use::Canary))
                && uses().any(|it| matches!(it, Use::At(_)))
                && uses().all(|it| !matches!(it, Use::At(places) if !places.iter().any(is_watched)))
        });
        confirmed.map(|(id, _)| *id).collect()
    }
}

/// Each piece of the file that the build copies, and how often.
fn copied(file: &File, index: usize, blueprint: &Blueprint, sites: &[Site]) -> Vec<(Span, usize)> {
    let trials = blueprint.trials.iter().filter_map(|(id, trial)| match trial {
        Trial::Beside(mutants) if id.file == index => {
            Some((file.bodies[id.body].item, mutants.len() + 1))
        }
        _ => None,
    });
    sites.iter().map(|site| (site.span, site.mutants.len())).chain(trials).collect()
}

impl Reader {
    /// The least code around an offset of a file that can take a call.
    fn at(catalog: &Catalog, file: usize, offset: usize) -> Option<Self> {
        let holds = |code: &InsertionPoint| (code.span().start..code.span().end).contains(&offset);
        let bodies = catalog.files[file].bodies.iter().enumerate();
        let around = bodies.filter(|(_, body)| holds(&body.entry));
        let (position, body) = around.min_by_key(|(_, body)| body.entry.span().len())?;
        let begun = &body.parts[..body.parts.partition_point(|it| it.span().start <= offset)];
        let code = begun.iter().copied().rfind(holds).unwrap_or(body.entry);
        Some(Self { body: BodyId { file, body: position }, code })
    }
}

pub(super) fn attribute((file, position): ConstantId) -> String {
    format!("#[deprecated = \"{NOTE}{file} {position}\"] ")
}

/// The value that a warning is about.
pub(super) fn named_in(message: &str) -> Option<ConstantId> {
    let (file, position) = message.split_once(NOTE)?.1.split_once(' ')?;
    Some((file.parse().ok()?, position.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::super::blueprint::SwitchKind;
    use super::*;

    fn is_watched(statements: usize) -> bool {
        let steps = "flag = flag == ON;\n".repeat(statements);
        let source =
            format!("const ON: bool = true; fn f(mut flag: bool) {{ any! {{ {steps} }} }}");
        let catalog = crate::tests::survey(&[("lib.rs", &source)]);
        let mut blueprint = Blueprint::of_kinds(vec![SwitchKind::Wide; catalog.map.mutants.len()]);
        // A wide switch of a constant is a version, which needs no watch.
        blueprint.kinds[0] = SwitchKind::Narrow;
        !Readers::of(&catalog, &blueprint).0.is_empty()
    }

    #[test]
    fn a_value_is_not_watched_if_its_uses_in_copies_would_flood_the_build() {
        assert!(is_watched(5) && !is_watched(100));
    }
}
