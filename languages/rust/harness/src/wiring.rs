//! Where a metamutant has each switch, and what a probe records of it.

use mutare_schema::Ordinal;
use serde::{Deserialize, Serialize};

/// The numbers that the runtime knows a mutant by.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Wiring {
    pub site: u32,
    pub branch: u32,
    /// Where a probe records that the mutant was reached.
    pub point: u32,
    /// The branch that moves lines as this one does, and holds no edit.
    pub control: Option<u32>,
}

/// For each mutant that it is known of, the cells of which a probe sets one if the mutant would
/// have computed another value.
#[derive(Clone, Serialize, Deserialize)]
pub struct Separations {
    pub of_mutants: Vec<(Ordinal, Vec<u32>)>,
    pub cells: usize,
    /// The last so many cells are those of tables, which only a run that watches them sets.
    pub cells_of_tables: usize,
}
