//! Where a survey starts.

use mutare_schema::RelPath;

pub struct CrateRoot {
    pub file: RelPath,
    pub role: Role,
}

/// A crate can have both.
#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    Mutated,
    /// It is of this package, which the run does not mutate.
    Unselected(String),
    /// It runs while other code is compiled, when no switch can be on.
    CompileTime,
}
