//! Every edit of a project, as a map of mutants.

use std::collections::{BTreeMap, HashMap};

use mutare_language::naming::{name_edits, skip_if_changed};
use mutare_language::{LanguageError, Sources};
use mutare_schema::{Layout, Map, Ordinal, Policy, Reason, RelPath};

use super::walk::Walk;
use super::{Edit, File, Key, SwitchPlacement, Width, path_hash, points};
use crate::syntax::{Macros, Source};

const ID_BITS: u32 = 20;

#[derive(Default)]
pub(crate) struct Catalog {
    pub(crate) map: Map,
    /// In the order of the map, as are the edits of each file.
    pub(crate) files: Vec<File>,
    first_ordinals: Vec<u32>,
    pub(crate) keys: Vec<Key>,
    pub(crate) by_key: HashMap<Key, Ordinal>,
}

impl Catalog {
    /// Each path comes with its app, or with `None` if it only supports the tests.
    pub(crate) fn survey(
        paths: &[(RelPath, Option<usize>)],
        sources: &dyn Sources,
    ) -> Result<Self, LanguageError> {
        let (mut macros, mut parsed) = (Macros::default(), Vec::new());
        for (path, app) in paths {
            let found = if app.is_some() { sources.source(path) } else { sources.resolve(path) };
            let Some(path) = found else { continue };
            let Some(bytes) = sources.read(&path) else { continue };
            let app = app.filter(|_| sources.is_in_scope(&path));
            match Source::parse(path, bytes) {
                Ok((source, tree)) => {
                    macros.learn(source.root(&tree));
                    parsed.extend(app.map(|app| (source, tree, app)));
                }
                Err(error) if app.is_some() => return Err(error),
                Err(_) => {}
            }
        }
        parsed.sort_by(|one, other| one.0.path.cmp(&other.0.path));
        parsed.dedup_by(|one, other| one.0.path == other.0.path);

        let mut catalog = Self::default();
        for (source, tree, app) in parsed {
            let Walk { edits, points, trusted, definitions, attributes, templates, .. } =
                Walk::file(&source, &tree, &macros);
            let points = points.finish();
            let file =
                File { source, app, edits, points, trusted, definitions, attributes, templates };
            catalog.add(file, sources);
        }
        catalog.map.points = points::number(&mut catalog.files, sources);
        Ok(catalog)
    }

    /// Reports the files of an unmutated app in which a diff changes a mutant.
    pub(crate) fn skip_changed<'a>(
        paths: impl Iterator<Item = &'a RelPath>,
        app: &str,
        sources: &dyn Sources,
    ) -> Result<(), LanguageError> {
        let resolved = paths.filter_map(|it| sources.resolve(it));
        for path in resolved.filter(|it| sources.is_in_scope(it)) {
            let bytes = sources.read(&path).unwrap_or_default();
            let (source, tree) = Source::parse(path.clone(), bytes)?;
            let edits = Walk::file(&source, &tree, &Macros::default()).edits;
            skip_if_changed(&path, &source.text, &edits, app, sources);
        }
        Ok(())
    }

    fn add(&mut self, mut file: File, sources: &dyn Sources) {
        let mut key = (path_hash(&file.source.path) + 1) << ID_BITS;
        while self.by_key.contains_key(&key) {
            key += 1 << ID_BITS;
        }
        self.first_ordinals.push(self.keys.len() as u32);
        let found = std::mem::take(&mut file.edits);
        let Source { path, text, skips, .. } = &file.source;
        for (key, (mutant, edit)) in (key..).zip(name_edits(path, text, found, skips, sources)) {
            self.by_key.insert(key, Ordinal(self.keys.len() as u32));
            self.keys.push(key);
            self.map.mutants.push(mutant);
            file.edits.push(edit);
        }
        self.files.push(file);
    }

    pub(crate) fn edits_of(&self, file: usize) -> impl Iterator<Item = (Ordinal, &Edit)> {
        (self.first_ordinals[file]..).map(Ordinal).zip(&self.files[file].edits)
    }

    /// The mutant's file, and its position among that file's edits.
    pub(crate) fn locate(&self, mutant: Ordinal) -> (&File, usize) {
        let file = self.first_ordinals.partition_point(|&first| first <= mutant.0) - 1;
        (&self.files[file], (mutant.0 - self.first_ordinals[file]) as usize)
    }

    pub(crate) fn edit(&self, mutant: Ordinal) -> &Edit {
        let (file, id) = self.locate(mutant);
        &file.edits[id]
    }

    /// None if the layout has no switch for the mutant.
    pub(crate) fn placements(&self, layout: &Layout, mutant: Ordinal) -> Vec<SwitchPlacement> {
        match layout.absent.contains(&mutant) {
            true => Vec::new(),
            false => self.edit(mutant).placements(Width::of(layout, mutant)),
        }
    }

    /// The mutants that the policy does not ask for, each with its reason.
    pub(crate) fn left_out(&self, policy: &Policy) -> BTreeMap<Ordinal, Reason> {
        let reasons = self.map.ordinals().filter_map(|it| Some((it, self.edit(it).left_out?)));
        reasons.filter(|(_, reason)| !policy.mutate.contains(reason)).collect()
    }
}
