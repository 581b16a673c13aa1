//! The compiled source in parts, for reusing verdicts.
//!
//! Parts are tied by their words alone. That ties more than the compiler would, and never less: code
//! can touch a type only if it, or a signature or declaration that it names, names the type.

mod imports;
mod items;
mod known;
mod linking;
mod piece;
mod test_roots;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_language::parts::Parts;
use mutare_schema::RelPath;
use serde::{Deserialize, Serialize};

use self::imports::Import;
use self::piece::Piece;
use crate::Blueprint;
use crate::survey::{Catalog, on_a_large_stack};
use crate::syntax::{Source, Span};

/// Gives a file of the project.
pub type ReadFile<'a> = dyn Fn(&RelPath) -> Option<Vec<u8>> + Sync + 'a;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CompiledCrate {
    pub root: RelPath,
    pub kind: CrateKind,
    /// Whether it was compiled to a test executable.
    pub is_a_test: bool,
    pub files: BTreeSet<RelPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CrateKind {
    /// A library or a binary.
    Product,
    /// An integration test or a benchmark, which no other crate can name.
    Outer,
    Example,
    /// It runs during the build, so any change of its files may change any code.
    CompileTime,
}

pub struct SourceParts {
    pub parts: Parts,
    crates: Vec<CompiledCrate>,
    /// By its file and its code: the position of each body that acts only when it is entered.
    bodies: HashMap<RelPath, BTreeMap<Span, u32>>,
}

/// One file, cut into pieces.
struct File<'a> {
    path: RelPath,
    text: String,
    crates: Vec<&'a CompiledCrate>,
    pieces: Vec<Piece>,
    imports: Vec<Import>,
    /// Whether it brings in a file that may lie anywhere.
    has_distant_children: bool,
}

impl File<'_> {
    fn is_in(&self, kind: CrateKind) -> bool {
        self.crates.iter().any(|it| it.kind == kind)
    }
}

impl SourceParts {
    /// A file that does not parse gets no parts, and is not covered.
    pub fn of(crates: Vec<CompiledCrate>, read: &ReadFile) -> Option<Self> {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for owner in &crates {
            let sources = owner.files.iter().filter(|it| it.as_str().ends_with(".rs"));
            sources.for_each(|path| owners.entry(path).or_default().push(owner));
        }
        let cut = |(path, crates): (&RelPath, _)| {
            let (source, tree) = Source::parse(path.clone(), read(path)?).ok()?;
            Some(items::cut(source, &tree, crates, read))
        };
        let files = on_a_large_stack(|| Vec::from_iter(owners.into_iter().filter_map(cut))).ok()?;
        let (parts, bodies) = linking::link(files);
        Some(Self { parts, crates, bodies })
    }

    pub fn are_of(&self, crates: &[CompiledCrate]) -> bool {
        self.crates == crates
    }

    /// Ties each mark that the metamutant has at the entry of a body to that body's part.
    pub fn add_marks(&mut self, catalog: &Catalog, blueprint: &Blueprint) {
        for (index, file) in catalog.files.iter().enumerate() {
            let path = &file.source.path;
            let Some(parts) = self.bodies.get(path) else { continue };
            for body in file.bodies_with_steps(&blueprint.sites(catalog, index)) {
                let code = file.bodies[body].entry.span();
                let counted = self.parts.part_at(path, code.start);
                self.parts.counted.extend(counted.map(|(part, _)| part));
                let part = parts.get(&code);
                self.parts.marks.extend(part.map(|&part| (catalog.mark(index, body), part)));
            }
        }
    }

    pub fn add_tests<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        self.parts.tests = test_roots::of(names, &self.crates, &self.parts.covered);
    }
}
