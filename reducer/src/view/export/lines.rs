//! Points as lines and branches, which is all that coverage formats know.

use std::collections::{BTreeMap, HashMap};

use mutare_schema::{Dimension, RelPath, Report, printable_inline};

pub(super) const LIMITS: &str = "A line counts if a point starts on it, and is hit if any of those \
    is. Branches are condition outcomes. Hits are 0 or 1. Mutants, MC/DC and the figures of \
    statements, arms and decisions are not expressed.";

#[derive(Default)]
pub(super) struct FileLines {
    pub(super) functions: Vec<Function>,
    pub(super) lines: BTreeMap<u32, Line>,
}

pub(super) struct Function {
    /// Printable, and unlike any other in its file.
    pub(super) name: String,
    pub(super) line: u32,
    pub(super) is_hit: bool,
}

#[derive(Default)]
pub(super) struct Line {
    pub(super) is_hit: bool,
    /// Whether each branch was taken.
    pub(super) branches: Vec<bool>,
}

/// How many were hit, of how many.
#[derive(Clone, Copy, Default)]
pub(super) struct Hits(pub(super) u64, pub(super) u64);

impl FromIterator<bool> for Hits {
    fn from_iter<I: IntoIterator<Item = bool>>(all: I) -> Self {
        all.into_iter().fold(Self(0, 0), |Self(hit, all), it| Self(hit + u64::from(it), all + 1))
    }
}

impl FileLines {
    pub(super) fn line_hits(&self) -> impl Iterator<Item = bool> {
        self.lines.values().map(|line| line.is_hit)
    }

    pub(super) fn branch_hits(&self) -> impl Iterator<Item = bool> {
        self.lines.values().flat_map(|line| line.branches.iter().copied())
    }
}

pub(super) fn by_file(report: &Report) -> BTreeMap<&RelPath, FileLines> {
    let (mut files, mut namesakes) = (BTreeMap::<_, FileLines>::new(), HashMap::new());
    for (point, sighting) in report.points().filter(|(_, sighting)| !sighting.is_excluded()) {
        let (file, is_hit) = (files.entry(point.file).or_default(), sighting.is_hit());
        let line = file.lines.entry(point.place.line).or_default();
        line.is_hit |= is_hit;
        match point.dimension {
            Dimension::Conditions => line.branches.push(is_hit),
            Dimension::Functions => {
                let item = printable_inline(point.item);
                let nth = namesakes.entry((point.file, point.item)).and_modify(|n| *n += 1);
                let name = match nth.or_insert(1) {
                    1 => item,
                    nth => format!("{item} #{nth}"),
                };
                file.functions.push(Function { name, line: point.place.line, is_hit });
            }
            _ => {}
        }
    }
    files
}
