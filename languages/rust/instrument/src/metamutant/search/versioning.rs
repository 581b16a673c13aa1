//! Which of the mutants that have no other switch get [`Versions`].

use std::collections::BTreeSet;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_schema::Ordinal;

use super::thaw::{DoctestConstants, Thaw};
use crate::metamutant::blueprint::{Blueprint, MAX_COPIED_BYTES, SwitchKind};
use crate::metamutant::diagnose::{Findings, marked_text};
use crate::metamutant::versions::{Edited, Versions};
use crate::survey::{Catalog, Name};
use crate::syntax::words;

/// Every build of the search compiles the copies. Past these, plain edits are quicker.
const MAX_BYTES_A_MUTANT: usize = 64 << 10;
const MAX_BYTES_AN_ITEM: usize = 1 << 20;

pub(super) struct Versioning<'a> {
    catalog: &'a Catalog,
    candidates: Vec<Versions<'a>>,
}

impl<'a> Versioning<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        doctests: &DoctestConstants,
        is_wanted: impl Fn(Ordinal) -> bool,
    ) -> Self {
        let mut versioning = Self { catalog, candidates: Versions::of(catalog, is_wanted) };
        match doctests {
            DoctestConstants::NamedIn(code) => _ = versioning.give_up_on(&words(code).collect()),
            DoctestConstants::Everything => versioning.candidates.clear(),
        }
        versioning
    }

    /// Follows [`Thaw::apply`].
    pub(super) fn apply(&self, thaw: &Thaw, blueprint: &mut Blueprint) {
        let (mut room, mut changed) = (MAX_COPIED_BYTES, BTreeSet::new());
        for versions in &self.candidates {
            let mutants = versions
                .mutants
                .iter()
                .copied()
                .filter(|&it| !thaw.has_refused(it) && !blueprint.is_switched(it));
            let (mutants, each) = (Vec::from_iter(mutants), versions.bytes_each(self.catalog));
            let bytes = each * (mutants.len() + 1);
            let stays =
                |name: &&Name| matches!(name, Name::Macro(_)) || thaw.leaves_alone(name.word());
            if !mutants.is_empty()
                && each <= MAX_BYTES_A_MUTANT
                && bytes <= room.min(MAX_BYTES_AN_ITEM)
                && versions.affected.keys().all(stays)
            {
                room -= bytes;
                mutants.into_iter().for_each(|it| blueprint.kinds[it.index()] = SwitchKind::Wide);
                changed.extend(versions.definitions().map(Edited::Item).chain([versions.edited]));
            }
        }
        // A constant that has become a type cannot be compared with its edits.
        let edited = self.candidates.iter().filter(|it| changed.contains(&it.edited));
        edited.flat_map(|it| &it.mutants).for_each(|it| _ = blueprint.compared.remove(it));
    }

    /// Gives up on the versions that may have failed a build, and returns whether there were any. The
    /// build's other errors may then follow from that.
    pub(super) fn learn(
        &mut self,
        tried: &Blueprint,
        findings: &Findings,
        diagnostics: &[Diagnostic],
    ) -> bool {
        let catalog = self.catalog;
        let errors = diagnostics.iter().enumerate().filter(|(position, it)| {
            it.level == DiagnosticLevel::Error && !findings.errors_in_copies.contains(position)
        });
        let mut said = Vec::new();
        for (_, error) in errors {
            // An error of expansion has no code, and points at the macro only in passing.
            let spans = error.spans.iter().filter(|it| it.is_primary || error.code.is_none());
            said.extend(spans.flat_map(marked_text).chain([error.message.clone()]));
        }
        let doubted = findings
            .doubted_trials(tried)
            .map(|id| catalog.files[id.file].text(catalog.body(id).item));
        let named: BTreeSet<_> =
            said.iter().map(String::as_str).chain(doubted).flat_map(words).collect();

        let (built, mut failed) = (tried.versions(catalog), BTreeSet::new());
        for versions in &built {
            for (name, uses) in &versions.affected {
                let definitions = uses.definitions.iter().map(|&it| (it.0, catalog.definition(it)));
                let constants = definitions.filter(|_| matches!(name, Name::Constant(_)));
                let mut places =
                    constants.map(|(file, it)| (file, it.item)).chain(uses.tokens.clone());
                if named.contains(name.word())
                    || places.any(|(file, it)| findings.has_failed_in(file, it))
                {
                    failed.insert(name.word());
                }
            }
        }
        let unedited = built.iter().filter(|it| findings.failed_versions.contains(&it.mutants[0]));
        self.give_up_on(&failed) | self.give_up(&unedited.map(|it| it.edited).collect())
    }

    /// For a mutant that breaks the build in a way no diagnostic explains.
    pub(super) fn give_up_around(&mut self, mutant: Ordinal, failed: &Blueprint) -> bool {
        let versions = failed.versions(self.catalog);
        let around = versions.iter().filter(|it| it.mutants.contains(&mutant));
        self.give_up(&around.map(|it| it.edited).collect())
    }

    fn give_up(&mut self, edited: &BTreeSet<Edited>) -> bool {
        self.candidates.extract_if(.., |it| edited.contains(&it.edited)).count() > 0
    }

    fn give_up_on(&mut self, names: &BTreeSet<&str>) -> bool {
        let is_named =
            |it: &mut Versions| it.affected.keys().any(|name| names.contains(name.word()));
        self.candidates.extract_if(.., is_named).count() > 0
    }
}
