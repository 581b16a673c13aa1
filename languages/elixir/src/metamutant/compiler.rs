//! What recovery asks of the compiler, so that it can be tested without Mix.

use std::collections::{BTreeSet, HashMap, HashSet};

use mutare_language::LanguageError;
use mutare_schema::{Layout, Mark};

use crate::survey::Key;

pub(crate) trait Compiler {
    fn build(&mut self, layout: &Layout) -> Result<CompileResult, LanguageError>;

    /// The last build must have succeeded. An answer that is missing is a no.
    fn answer(&mut self, questions: &[Question]) -> Result<Vec<Vec<bool>>, LanguageError>;
}

/// Something to be learned by compiling other versions of one file, in memory.
pub(crate) struct Question {
    pub(super) file: usize,
    pub(super) kind: QuestionKind,
    pub(super) versions: Vec<String>,
}

pub(super) enum QuestionKind {
    /// The first version is unedited. For each other: does it fail where the first compiles?
    Fails,
    /// Do the two versions define the same, once the copies of clauses are left out?
    Same,
    /// For each of these lines of the only version: does it set an attribute that nothing reads?
    Unread(Vec<u32>),
}

#[derive(Clone, Default)]
pub(crate) struct CompileResult {
    /// What the compiler printed, if it failed.
    pub(super) failure: Option<String>,
    /// The mutants and cells that the compiler came to.
    pub(super) compiled: HashSet<Key>,
    /// The mutants and cells whose code ran during the build.
    pub(super) ran: HashSet<Key>,
    /// The marks that were passed while compiling.
    pub(super) entered: BTreeSet<Mark>,
    /// By file: each mark, with the line of its clause.
    pub(super) marks: HashMap<String, Vec<(Mark, u32)>>,
    /// The mutants whose copy a macro refused. They are among those that ran.
    pub(super) refused: HashSet<Key>,
    /// The files that the compiler came to.
    pub(super) files: HashSet<String>,
    /// By file: the name and line of each call of a macro that is not Kernel's.
    pub(super) macros: HashMap<String, Vec<(String, u32)>>,
    /// By file: the functions whose clauses were asked for while their module compiled.
    pub(super) inspected: HashMap<String, Vec<String>>,
}
