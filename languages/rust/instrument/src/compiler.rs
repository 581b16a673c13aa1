//! What the search for a metamutant needs of a compiler.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::Diagnostic;
use mutare_language::LanguageError;
use mutare_sandbox::Overlay;
use mutare_schema::RelPath;

const MARKER_PREFIX: &str = "MUTARE_COMPILED_";

/// What the number of a mark in a macro's arguments is written with. These characters are in a
/// compiled program only if the macro has turned the mark into text.
pub(crate) const MARK_IN_A_MACRO: &str = "0_00_000_0000_";

/// A `cfg` that the compiler is to set for a binary.
pub const IN_A_BINARY: &str = "__mutare_binary";

/// What macros have turned into text.
#[derive(Default)]
pub struct Quoted {
    pub(crate) marks: BTreeSet<u32>,
    /// Each as a file and a number.
    pub(crate) markers: BTreeSet<(usize, usize)>,
}

impl Quoted {
    pub fn add_those_in(&mut self, compiled: &[u8]) {
        let after = |start: &str| {
            let ends = memchr::memmem::find_iter(compiled, start).map(|at| at + start.len());
            let rests = ends.map(|at| compiled[at..].iter().map(|&it| char::from(it)));
            rests
                .map(|it| it.take_while(|it| it.is_ascii_digit() || *it == '_').collect())
                .collect::<Vec<String>>()
        };
        let marks = after(MARK_IN_A_MACRO).into_iter();
        self.marks.extend(marks.filter_map(|it| it.split('_').next()?.parse::<u32>().ok()));
        // A library lists the strings of its own macros too, but without their quotes.
        let markers = after(&format!("\"{MARKER_PREFIX}")).into_iter();
        self.markers.extend(markers.filter_map(|it| read_marker(&format!("{MARKER_PREFIX}{it}"))));
    }
}

pub trait Compiler {
    /// What a build leaves for running tests.
    type Artifacts;

    /// Compiles the project with these files in place of its own.
    fn compile(
        &mut self,
        files: Overlay,
        goal: Goal,
    ) -> Result<CompileResult<Self::Artifacts>, LanguageError>;

    /// Whether a build so far has compiled the file without the runtime, as a build
    /// script may. Such a file can hold neither switches nor marks.
    fn is_foreign(&self, file: &RelPath) -> bool;

    /// The markers that a successful build compiled, each as a file and a condition.
    fn markers(
        &self,
        artifacts: &Self::Artifacts,
    ) -> Result<BTreeSet<(usize, usize)>, LanguageError>;

    /// From all that a successful build has made.
    fn quoted(&self, artifacts: &Self::Artifacts) -> Result<Quoted, LanguageError>;

    /// What each `--remap-path-prefix` replaces, and with what.
    fn remaps(&self) -> Vec<(String, String)>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Tests,
    /// The source is meant to fail, so nothing need be built if a check finds errors.
    Errors,
}

pub struct CompileResult<A> {
    pub root: Utf8PathBuf,
    /// What to show a person, if the build failed.
    pub errors: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub artifacts: A,
}

/// An item that shows that this `cfg` condition of this file holds, by reading a variable. rustc
/// lists each variable read in its dep-info file, whatever the lints, flags or remapped paths.
pub(crate) fn marker(file: usize, condition: usize) -> String {
    format!("const _: () = {{ let _ = option_env!(\"{MARKER_PREFIX}{file}_{condition}\"); }};")
}

/// The file and the condition of the marker that reads this variable.
pub fn read_marker(variable: &str) -> Option<(usize, usize)> {
    let (file, condition) = variable.strip_prefix(MARKER_PREFIX)?.split_once('_')?;
    Some((file.parse().ok()?, condition.parse().ok()?))
}

/// The name of each static by which a metamutant has a function called before `main`.
pub const AT_START: &str = "__MUTARE_START";
