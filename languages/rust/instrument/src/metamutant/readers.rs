//! The functions that read a thawed value. A test that enters none of them cannot notice its edits.
//!
//! Those that name it get a call. The value is also marked as deprecated, so that the compiler
//! lists its real uses, and the calls count only if they cover all of those.

use std::collections::{BTreeMap, BTreeSet};

use super::blueprint::Blueprint;
use crate::survey::{BodyId, Catalog, ConstantId, File, Form, Users, Value};
use crate::syntax::{Span, words};

const NOTE: &str = "mutare watches ";

/// For each watched value, the bodies that hold its call. Its position here numbers its cell.
pub(super) struct Readers(pub(super) BTreeMap<ConstantId, BTreeSet<BodyId>>);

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
        for (index, file) in catalog.files.iter().enumerate().filter(|_| !by_name.is_empty()) {
            let counted = file.bodies_with_steps(&blueprint.sites(catalog, index));
            for word in words(&file.source.text) {
                let Some(named) = by_name.get(word) else { continue };
                let offset = word.as_ptr().addr() - file.source.text.as_ptr().addr();
                let body = body_at(file, offset).filter(|body| counted.contains(body));
                for id in named {
                    readers
                        .entry(*id)
                        .or_default()
                        .extend(body.map(|body| BodyId { file: index, body }));
                }
            }
        }
        Self(readers)
    }

    /// The values whose calls cover all of `uses`.
    pub(super) fn confirmed_by(
        &self,
        catalog: &Catalog,
        uses: &BTreeMap<ConstantId, Vec<Use>>,
    ) -> BTreeSet<ConstantId> {
        let confirmed = self.0.iter().filter(|(id, bodies)| {
            let is_watched = |&(file, offset): &(usize, usize)| {
                let within = &catalog.files[file];
                within.imports.iter().any(|import| import.contains(Span::at(offset)))
                    || body_at(within, offset)
                        .is_some_and(|body| bodies.contains(&BodyId { file, body }))
            };
            let uses = || uses.get(id).into_iter().flatten();
            uses().any(|it| matches!(it, Use::Canary))
                && uses().any(|it| matches!(it, Use::At(_)))
                && uses().all(|it| !matches!(it, Use::At(places) if !places.iter().any(is_watched)))
        });
        confirmed.map(|(id, _)| *id).collect()
    }
}

fn body_at(file: &File, offset: usize) -> Option<usize> {
    let bodies = file.bodies.iter().map(|body| body.entry.span()).enumerate();
    let around = bodies.filter(|(_, code)| code.contains(Span::at(offset)));
    around.min_by_key(|(_, code)| code.len()).map(|(position, _)| position)
}

pub(super) fn attribute((file, position): ConstantId) -> String {
    format!("#[deprecated = \"{NOTE}{file} {position}\"] ")
}

/// The value that a warning is about.
pub(super) fn named_in(message: &str) -> Option<ConstantId> {
    let (file, position) = message.split_once(NOTE)?.1.split_once(' ')?;
    Some((file.parse().ok()?, position.parse().ok()?))
}
