//! The comparisons and the reads of values that a probe looks at, to find the tests that a mutant cannot affect.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_rust_harness::Separations;
use mutare_schema::Ordinal;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::metamutant::blueprint::Blueprint;
use crate::metamutant::readers::Readers;
use crate::metamutant::thawed::Thawed;
use crate::survey::{Catalog, Comparison, ConstantId, Form};

/// A watch has a cell for each order of the operands. The runtime has the same number.
const CELLS_A_WATCH: u32 = 4;

/// A watched table takes a page of memory, and a run of each test.
const LEAST_MUTANTS_OF_A_WATCHED_TABLE: usize = 16;

struct Watch {
    first_cell: u32,
    /// The mutant that is blamed for the watch's errors. The watch goes when its narrow switch
    /// does.
    owner: Ordinal,
}

/// The watches that a file holds.
fn place(catalog: &Catalog, blueprint: &Blueprint, file: usize) -> HashMap<Comparison, Watch> {
    let earlier = catalog.files[..file].iter().map(|file| file.watches).sum::<u32>();
    let mut placed = HashMap::new();
    for (owner, edit) in catalog.edits_of(file) {
        for (watch, _) in &edit.separation {
            let first_cell = (earlier + placed.len() as u32) * CELLS_A_WATCH;
            placed.entry(*watch).or_insert(Watch { first_cell, owner });
        }
    }
    placed.retain(|_, placed| blueprint.narrow(catalog, placed.owner).is_some());
    placed
}

/// The cells of values follow these.
fn cells_of_comparisons(catalog: &Catalog) -> u32 {
    catalog.files.iter().map(|file| file.watches).sum::<u32>() * CELLS_A_WATCH
}

pub(super) fn first_cell_of_versions(catalog: &Catalog, readers: &Readers) -> u32 {
    cells_of_comparisons(catalog) + readers.0.len() as u32
}

/// The thawed tables whose memory a probe can watch, with their cells. Those follow the versions'.
pub(super) fn watched_tables(
    catalog: &Catalog,
    blueprint: &Blueprint,
    first_cell: u32,
) -> BTreeMap<ConstantId, u32> {
    let at_start = Thawed::of(catalog, blueprint).at_start;
    let tables = catalog.constants().filter(|(id, it)| {
        matches!(it.form, Form::Value(_))
            && it.table.is_some()
            && !at_start.contains(id)
            && blueprint.branches(catalog, id.0, it).len() >= LEAST_MUTANTS_OF_A_WATCHED_TABLE
    });
    tables.map(|(id, _)| id).zip(first_cell..).collect()
}

impl Blueprint {
    pub fn separations(&self, catalog: &Catalog) -> Separations {
        let mut of_mutants = Vec::new();
        for file in 0..catalog.files.len() {
            let placed = place(catalog, self, file);
            let known = catalog.edits_of(file).filter(|(mutant, edit)| {
                !edit.separation.is_empty()
                    && edit.separation.iter().all(|(watch, _)| placed.contains_key(watch))
                    && self.narrow(catalog, *mutant).is_some()
            });
            for (mutant, edit) in known {
                let cells = edit.separation.iter().flat_map(|(watch, orders)| {
                    let set = (0..CELLS_A_WATCH).filter(move |order| orders >> order & 1 == 1);
                    set.map(|order| placed[watch].first_cell + order)
                });
                of_mutants.push((mutant, cells.collect::<BTreeSet<_>>().into_iter().collect()));
            }
        }
        let readers = Readers::of(catalog, self);
        let (first, versions) = (first_cell_of_versions(catalog, &readers), self.versions(catalog));
        for (cell, versions) in (first..).zip(&versions) {
            of_mutants.extend(versions.mutants.iter().map(|&mutant| (mutant, vec![cell])));
        }
        let first = first + versions.len() as u32;
        let mut values = watched_tables(catalog, self, first);
        let cells_of_tables = values.len();
        // The calls at a value's readers need no run of their own.
        let called = readers.0.keys().copied().zip(cells_of_comparisons(catalog)..);
        values.extend(called.filter(|(id, _)| self.watched.contains(id)));
        for (id, cell) in values {
            let mutants = self.branches(catalog, id.0, catalog.constant(id));
            of_mutants.extend(mutants.into_iter().map(|mutant| (mutant, vec![cell])));
        }
        of_mutants.sort();
        Separations { of_mutants, cells: first as usize + cells_of_tables, cells_of_tables }
    }
}

impl Renderer<'_> {
    /// Each operand is still evaluated once, and the operator is still the source's own.
    pub(super) fn watches(&mut self) {
        for (cell, readers) in (cells_of_comparisons(self.catalog)..).zip(self.readers.0.values()) {
            for reader in readers.iter().filter(|it| it.body.file == self.index) {
                let call = format!("__mutare::read({cell});");
                self.splices.precede(reader.code, Layer::ReachPoint, &call);
            }
        }
        let placed = place(self.catalog, self.blueprint, self.index);
        for (Comparison { whole, operator }, Watch { first_cell, owner }) in placed {
            if self.splices.is_replaced(whole) {
                continue;
            }
            let text = |piece: &str| Text::of(Origin::Branch(owner), piece);
            let call = format!("__mutare::order({first_cell}, &(");
            let (before, after) = match operator {
                None => (format!("(*{call}"), "), &true).0)".to_owned()),
                Some(operator) => {
                    self.splices.replace(operator, text("), &("));
                    let symbol = self.file.text(operator);
                    let arm =
                        format!("(__mutare_l, __mutare_r) => *__mutare_l {symbol} *__mutare_r");
                    (format!("(match {call}"), format!(")) {{ {arm} }})"))
                }
            };
            self.splices.wrap(whole, Layer::Comparison, text(&before), text(&after));
        }
    }
}
