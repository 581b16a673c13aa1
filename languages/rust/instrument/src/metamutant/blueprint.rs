//! Which mutants a build holds, and how.

use std::collections::{BTreeMap, BTreeSet};

use mutare_rust_harness::Wiring;
use mutare_schema::{Layout, Ordinal};

use super::item_markers::ItemMarkers;
use crate::survey::{BodyId, Catalog, Constant, ConstantId, File, Narrow};
use crate::syntax::{Change, Span};

/// Copies grow with the square of a function's or a table's size. Past this, its mutants get no
/// switch.
pub(super) const MAX_COPIED_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SwitchKind {
    Narrow,
    /// In a copy of its function's body, or of each function that uses its item. That costs more to
    /// compile, but keeps every type and lifetime as the plain edit has it.
    Wide,
    Absent,
}

#[derive(Clone, Default)]
pub struct Blueprint {
    /// One for each mutant.
    pub(super) kinds: Vec<SwitchKind>,
    pub(super) trials: BTreeMap<BodyId, Trial>,
    /// Edits of frozen constants that the build checks for leaving the value as it is.
    pub(super) compared: BTreeSet<Ordinal>,
    /// The coverage marks that the build leaves out. `None` if it holds no marks at all.
    pub(super) unprobed: Option<BTreeSet<u32>>,
    pub(super) item_markers: ItemMarkers,
    /// The thawed values of which the build has shown that each reader is watched.
    pub(super) watched: BTreeSet<ConstantId>,
}

/// Plain edits that a build only checks. Each holds a canary, an error that the compiler finds
/// last of all, so an edit compiles if its canary is all that is reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    /// Each in a renamed copy of the function, with an unedited copy as a control.
    Beside(Vec<Ordinal>),
    /// In the function itself.
    InPlace(Ordinal),
}

/// One switch. Its branches count from 1, and the first mutant gives it its number.
pub(crate) struct Site {
    pub(super) body: usize,
    /// `None` for a wide switch.
    pub(super) narrow: Option<Narrow>,
    pub(super) span: Span,
    pub(super) mutants: Vec<Ordinal>,
    /// The mutants whose copy has a call on another line than the plain edit would. If there are
    /// any, the switch has one more branch, an unedited copy, which fails a test that can tell.
    pub(super) line_movers: Vec<Ordinal>,
}

impl Blueprint {
    pub(crate) fn of_layout(catalog: &Catalog, layout: &Layout) -> Self {
        let kind = |mutant| match mutant {
            _ if layout.absent.contains(&mutant) => SwitchKind::Absent,
            _ if layout.wide.contains(&mutant) => SwitchKind::Wide,
            _ => SwitchKind::Narrow,
        };
        let kinds = catalog.map.ordinals().map(kind).collect();
        Self { kinds, unprobed: Some(layout.unprobed.clone()), ..Self::default() }
    }

    pub(super) fn of_kinds(kinds: Vec<SwitchKind>) -> Self {
        Self { kinds, ..Self::default() }
    }

    pub fn layout(&self) -> Layout {
        let of_kind = |kind| {
            let mutants = (0..self.kinds.len() as u32).map(Ordinal);
            mutants.filter(|mutant| self.kinds[mutant.index()] == kind).collect()
        };
        let (wide, absent) = (of_kind(SwitchKind::Wide), of_kind(SwitchKind::Absent));
        let unprobed = self.unprobed.clone().unwrap_or_default();
        Layout { wide, absent, unprobed, ..Layout::default() }
    }

    pub(super) fn is_switched(&self, mutant: Ordinal) -> bool {
        self.kinds[mutant.index()] != SwitchKind::Absent
    }

    /// The mutant's narrow switch, if it is behind one.
    pub(super) fn narrow(&self, catalog: &Catalog, mutant: Ordinal) -> Option<Narrow> {
        let narrow = catalog.edit(mutant).placement?.narrow;
        narrow.filter(|_| self.kinds[mutant.index()] == SwitchKind::Narrow)
    }

    /// The switches in the function bodies of a file.
    pub(crate) fn sites(&self, catalog: &Catalog, index: usize) -> Vec<Site> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for (mutant, edit) in catalog.edits_of(index) {
            if let Some(placement) = edit.placement.filter(|_| self.is_switched(mutant)) {
                let narrow = self.narrow(catalog, mutant);
                sites.entry((placement.body, narrow)).or_default().push(mutant);
            }
        }
        let file = &catalog.files[index];
        let site = |((body, narrow), mutants): ((usize, Option<Narrow>), Vec<Ordinal>)| {
            let span = narrow.map_or(file.bodies[body].entry.span(), Narrow::span);
            let is_copied = !matches!(narrow, Some(Narrow::Guard(_)));
            let moves = |it| moves_a_call(&file.source.text, span, &catalog.edit(it).changes);
            let line_movers =
                mutants.iter().copied().filter(|&it| is_copied && moves(it)).collect();
            Site { body, narrow, span, mutants, line_movers }
        };
        sites.into_iter().map(site).collect()
    }

    /// The mutants behind the switch of a thawed value. The first gives the switch its number.
    pub(super) fn branches(&self, catalog: &Catalog, file: usize, item: &Constant) -> Vec<Ordinal> {
        let is_thawed = |it: &Ordinal| self.kinds[it.index()] == SwitchKind::Narrow;
        catalog.mutants_in(file, item).filter(|it| item.is_a_value() && is_thawed(it)).collect()
    }

    pub fn wiring(&self, catalog: &Catalog) -> Vec<Option<Wiring>> {
        let mut wiring = vec![None; self.kinds.len()];
        for site in (0..catalog.files.len()).flat_map(|file| self.sites(catalog, file)) {
            let last_branch = site.mutants.len() as u32 + 1;
            for (branch, mutant) in (1..).zip(&site.mutants) {
                let point = if site.narrow.is_some() { site.number() } else { mutant.0 };
                let control = site.line_movers.binary_search(mutant).ok().map(|_| last_branch);
                wiring[mutant.index()] =
                    Some(Wiring { site: site.number(), branch, point, control });
            }
        }
        for ((file, _), constant) in catalog.constants() {
            let mutants = self.branches(catalog, file, constant);
            for (branch, mutant) in (1..).zip(&mutants) {
                let site = mutants[0].0;
                wiring[mutant.index()] = Some(Wiring { site, branch, point: site, control: None });
            }
        }
        for versions in self.versions(catalog) {
            let (site, control) = (versions.number(), Some(versions.mutants.len() as u32 + 1));
            for (branch, mutant) in (1..).zip(&versions.mutants) {
                wiring[mutant.index()] = Some(Wiring { site, branch, point: site, control });
            }
        }
        wiring
    }
}

impl File {
    /// A body with no switch counts steps too, to stop endless loops, if that cannot fail.
    pub(crate) fn bodies_with_steps(&self, sites: &[Site]) -> BTreeSet<usize> {
        let bodies = self.bodies.iter().enumerate().filter(|_| !sites.is_empty());
        let safe = bodies.filter(|(_, body)| !body.may_be_rewritten && !body.is_const);
        safe.map(|(position, _)| position).chain(sites.iter().map(|site| site.body)).collect()
    }
}

impl Site {
    pub(super) fn number(&self) -> u32 {
        self.mutants[0].0
    }
}

/// Whether copying `span` onto its last line moves a call, a macro, an index or a `?`, each of
/// which can learn its own line.
fn moves_a_call(text: &str, span: Span, changes: &[Change]) -> bool {
    let earlier_lines = span.text(text).rfind('\n').map_or("", |end| &span.text(text)[..end]);
    let mut calls =
        earlier_lines.match_indices(['(', '[', '!', '?']).map(|(at, _)| span.start + at);
    calls.any(|at| !changes.iter().any(|it| (it.span.start..it.span.end).contains(&at)))
}
