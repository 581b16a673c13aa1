//! What recovery asks of the compiler, so that it can be tested without Mix.

use std::collections::{HashMap, HashSet};

use mutare_language::LanguageError;
use mutare_schema::{Layout, Ordinal};

use crate::survey::Key;

pub(crate) trait Compiler {
    fn build(&mut self, layout: &Layout) -> Result<CompileResult, LanguageError>;

    /// The `mutants`, all of one file, whose plain edit does not compile. The last build must have
    /// succeeded.
    fn unviable(&mut self, mutants: &[Ordinal]) -> Result<Vec<Ordinal>, LanguageError>;
}

#[derive(Clone, Default)]
pub(crate) struct CompileResult {
    /// What the compiler printed, if it failed.
    pub(super) failure: Option<String>,
    /// The mutants and cells that the compiler came to.
    pub(super) compiled: HashSet<Key>,
    /// The mutants and cells whose code ran during the build.
    pub(super) ran: HashSet<Key>,
    /// The files that the compiler came to.
    pub(super) files: HashSet<String>,
    /// By file: the name and line of each call of a macro that is not Kernel's.
    pub(super) macros: HashMap<String, Vec<(String, u32)>>,
}
