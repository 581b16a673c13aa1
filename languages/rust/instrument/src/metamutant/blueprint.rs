//! Which mutants a build holds, and how.

use std::collections::{BTreeMap, BTreeSet};

use mutare_rust_harness::Wiring;
use mutare_schema::{Layout, Ordinal};

use super::{render::stand_in, search::thaw};
use crate::survey::{Catalog, File, Narrow};
use crate::syntax::{Change, Span};

/// Copies grow with the square of a function's or a table's size. Past this, its mutants get no
/// switch.
pub(crate) const MAX_COPIED_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SwitchKind {
    Narrow,
    /// In a copy of its function's body. That costs more to compile, but keeps every type and
    /// lifetime as the plain edit has it.
    Wide,
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId {
    pub(crate) file: usize,
    pub(crate) body: usize,
}

#[derive(Clone)]
pub struct Blueprint {
    /// One for each mutant.
    pub(crate) kinds: Vec<SwitchKind>,
    pub(crate) trials: BTreeMap<BodyId, Trial>,
    /// Edits of frozen constants that the build checks for leaving the value as it is.
    pub(crate) compared: BTreeSet<Ordinal>,
    pub(crate) marks: Marks,
}

/// Which of the marks that record coverage points a build holds.
#[derive(Clone)]
pub(crate) enum Marks {
    None,
    AllBut(BTreeSet<u32>),
}

impl Marks {
    pub(crate) fn hold(&self, number: u32) -> bool {
        matches!(self, Self::AllBut(dropped) if !dropped.contains(&number))
    }
}

/// Plain edits that a build only checks. Each holds a canary, an error that the compiler finds
/// last of all, so an edit compiles if its canary is all that is reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trial {
    /// Each in a renamed copy of the function, with an unedited copy as a control.
    Beside(Vec<Ordinal>),
    /// In the function itself.
    InPlace(Ordinal),
}

/// One switch. Its branches count from 1, and the first mutant gives it its number.
pub(crate) struct Site {
    pub(crate) body: usize,
    pub(crate) narrow: Option<Narrow>,
    pub(crate) mutants: Vec<Ordinal>,
    /// Those whose copy has a call on another line than the edit would. If there are any, the switch
    /// has one more branch, an unedited copy, which fails a test that can tell.
    pub(crate) line_movers: Vec<Ordinal>,
}

impl Blueprint {
    pub(crate) fn of_layout(catalog: &Catalog, layout: &Layout) -> Self {
        let kind = |mutant| match mutant {
            _ if layout.absent.contains(&mutant) => SwitchKind::Absent,
            _ if layout.wide.contains(&mutant) => SwitchKind::Wide,
            _ => SwitchKind::Narrow,
        };
        let marks = Marks::AllBut(layout.unprobed.clone());
        Self { marks, ..Self::of_kinds(catalog.map.ordinals().map(kind).collect()) }
    }

    pub(crate) fn of_kinds(kinds: Vec<SwitchKind>) -> Self {
        Self { kinds, trials: BTreeMap::new(), compared: BTreeSet::new(), marks: Marks::None }
    }

    pub fn layout(&self) -> Layout {
        Layout {
            wide: self.switched(SwitchKind::Wide),
            absent: self.switched(SwitchKind::Absent),
            untouched: false,
            unprobed: match &self.marks {
                Marks::AllBut(dropped) => dropped.clone(),
                Marks::None => BTreeSet::new(),
            },
        }
    }

    pub fn thaws(&self, catalog: &Catalog) -> bool {
        !thaw::thawed(catalog, self).is_empty()
    }

    fn switched(&self, wanted: SwitchKind) -> BTreeSet<Ordinal> {
        let kinds = (0..).map(Ordinal).zip(&self.kinds);
        kinds.filter(|(_, kind)| **kind == wanted).map(|(mutant, _)| mutant).collect()
    }

    pub(crate) fn sites(&self, catalog: &Catalog, file: usize) -> Vec<Site> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for (mutant, edit) in catalog.edits_of(file) {
            let (kind, Some(placement)) = (self.kinds[mutant.index()], edit.placement) else {
                continue;
            };
            if kind != SwitchKind::Absent {
                let narrow = placement.narrow.filter(|_| kind == SwitchKind::Narrow);
                sites.entry((placement.body, narrow)).or_default().push(mutant);
            }
        }
        let File { source, bodies, .. } = &catalog.files[file];
        let site = |((body, narrow), mutants): ((usize, Option<Narrow>), Vec<Ordinal>)| {
            let span = narrow.map_or(bodies[body].entry.span(), Narrow::span);
            let is_copied = !matches!(narrow, Some(Narrow::Guard(_)));
            let moves = |it: &Ordinal| {
                is_copied && moves_a_call(&source.text, span, &catalog.edit(*it).changes)
            };
            Site {
                body,
                narrow,
                line_movers: mutants.iter().copied().filter(moves).collect(),
                mutants,
            }
        };
        sites.into_iter().map(site).collect()
    }

    pub fn wiring(&self, catalog: &Catalog) -> Vec<Option<Wiring>> {
        let mut wiring = vec![None; self.kinds.len()];
        for site in (0..catalog.files.len()).flat_map(|file| self.sites(catalog, file)) {
            for (branch, mutant) in (1..).zip(&site.mutants) {
                let point = if site.narrow.is_some() { site.number() } else { mutant.0 };
                let control = site
                    .line_movers
                    .binary_search(mutant)
                    .ok()
                    .map(|_| site.mutants.len() as u32 + 1);
                wiring[mutant.index()] =
                    Some(Wiring { site: site.number(), branch, point, control });
            }
        }
        for (index, file) in catalog.files.iter().enumerate() {
            for constant in &file.constants {
                let mutants = stand_in::branches(catalog, self, index, constant);
                for (branch, mutant) in (1..).zip(&mutants) {
                    let site = mutants[0].0;
                    wiring[mutant.index()] =
                        Some(Wiring { site, branch, point: site, control: None });
                }
            }
        }
        wiring
    }
}

impl Site {
    pub(crate) fn number(&self) -> u32 {
        self.mutants[0].0
    }
}

/// A copy stands on the last line of `span`. A call, a macro, an index or a `?` can learn its line.
fn moves_a_call(text: &str, span: Span, changes: &[Change]) -> bool {
    let earlier_lines = span.text(text).rfind('\n').map_or("", |end| &span.text(text)[..end]);
    let mut calls =
        earlier_lines.match_indices(['(', '[', '!', '?']).map(|(at, _)| span.start + at);
    calls.any(|at| !changes.iter().any(|it| (it.span.start..it.span.end).contains(&at)))
}
