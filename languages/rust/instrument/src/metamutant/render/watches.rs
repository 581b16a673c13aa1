//! The comparisons whose operands a probe looks at, to find the tests that a mutant cannot affect.

use std::collections::{BTreeSet, HashMap};

use mutare_rust_harness::Separations;
use mutare_schema::Ordinal;

use super::splice::{Layer, Origin, Splices, Text};
use crate::metamutant::blueprint::{Blueprint, SwitchKind};
use crate::survey::{Catalog, Comparison};
use crate::syntax::Span;

/// One for each order of the operands. The runtime has the same number.
const CELLS_A_WATCH: u32 = 4;

struct Placed {
    first_cell: u32,
    /// Its errors are blamed on this mutant, and it is left out once that has no narrow switch.
    owner: Ordinal,
}

/// The watches that a file holds.
fn place(catalog: &Catalog, blueprint: &Blueprint, file: usize) -> HashMap<Comparison, Placed> {
    let earlier = catalog.files[..file].iter().map(|file| file.watches).sum::<u32>();
    let mut placed = HashMap::new();
    for (owner, edit) in catalog.edits_of(file) {
        for (watch, _) in &edit.separation {
            let first_cell = (earlier + placed.len() as u32) * CELLS_A_WATCH;
            placed.entry(*watch).or_insert(Placed { first_cell, owner });
        }
    }
    placed.retain(|_, placed| is_narrow(catalog, blueprint, placed.owner));
    placed
}

fn is_narrow(catalog: &Catalog, blueprint: &Blueprint, mutant: Ordinal) -> bool {
    blueprint.kinds[mutant.index()] == SwitchKind::Narrow
        && catalog.edit(mutant).placement.is_some_and(|placement| placement.narrow.is_some())
}

impl Blueprint {
    pub fn separations(&self, catalog: &Catalog) -> Separations {
        let mut of_mutants = Vec::new();
        for file in 0..catalog.files.len() {
            let placed = place(catalog, self, file);
            let known = catalog.edits_of(file).filter(|(mutant, edit)| {
                !edit.separation.is_empty()
                    && edit.separation.iter().all(|(watch, _)| placed.contains_key(watch))
                    && is_narrow(catalog, self, *mutant)
            });
            for (mutant, edit) in known {
                let cells = edit.separation.iter().flat_map(|(watch, orders)| {
                    let set = (0..CELLS_A_WATCH).filter(move |order| orders >> order & 1 == 1);
                    set.map(|order| placed[watch].first_cell + order)
                });
                of_mutants.push((mutant, cells.collect::<BTreeSet<_>>().into_iter().collect()));
            }
        }
        let watches = catalog.files.iter().map(|file| file.watches).sum::<u32>();
        Separations { of_mutants, cells: (watches * CELLS_A_WATCH) as usize }
    }
}

/// Each operand is still evaluated once, and the operator is still the source's own.
pub(crate) fn splice(
    catalog: &Catalog,
    blueprint: &Blueprint,
    file: usize,
    replaced: &[Span],
    splices: &mut Splices,
) {
    for (Comparison { whole, operator }, Placed { first_cell, owner }) in
        place(catalog, blueprint, file)
    {
        if replaced.iter().any(|body| body.contains(whole)) {
            continue;
        }
        let text = |piece: &str| Text::of(Origin::Branch(owner), piece);
        let call = format!("__mutare::order({first_cell}, &(");
        let (before, after) = match operator {
            None => (format!("(*{call}"), "), &true).0)".to_owned()),
            Some(operator) => {
                splices.replace(operator, text("), &("));
                let symbol = operator.text(&catalog.files[file].source.text);
                let arm = format!("(__mutare_l, __mutare_r) => *__mutare_l {symbol} *__mutare_r");
                (format!("(match {call}"), format!(")) {{ {arm} }})"))
            }
        };
        splices.wrap(whole, Layer::Comparison, text(&before), text(&after));
    }
}
