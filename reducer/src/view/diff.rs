//! One mutant as the lines that it takes out and puts in.

use std::io::{self, Write};

use anstyle::Style;
use mutare_schema::{Artifact, Digest, FileKind, Mutant, RelPath, printable_inline};

use super::{DIM, GREEN, RED, clip};

/// How much of an edit is shown.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    lines: usize,
    /// Characters on each side of the edit, and twice this within it.
    width: usize,
}

impl Extent {
    pub(super) const SHORT: Self = Self { lines: 4, width: 80 };
    pub(super) const BRIEF: Self = Self { lines: 1, ..Self::SHORT };
    const FULL: Self = Self { lines: 1000, width: 1000 };

    /// The lines to show, and how many more there are.
    fn cut<T>(self, lines: &[T]) -> (&[T], usize) {
        // A line that says "1 more line" might as well be that line.
        let shown = if lines.len() > self.lines + 1 { self.lines } else { lines.len() };
        (&lines[..shown], lines.len() - shown)
    }
}

/// The whole edit. `source` gives a file's text as it is on disk; unless that is the artifact's
/// own, only the mutated span is shown.
pub fn write_diff(
    mutant: &Mutant,
    artifact: &Artifact,
    source: impl Fn(&RelPath) -> Option<String>,
    mut out: impl Write,
) -> io::Result<()> {
    let text = checked_source(artifact, &mutant.file, &source);
    out.write_all(diff(mutant, text.as_deref(), Extent::FULL).as_bytes())
}

pub(super) fn checked_source(
    artifact: &Artifact,
    file: &RelPath,
    source: &impl Fn(&RelPath) -> Option<String>,
) -> Option<String> {
    let (FileKind::Plain(digest) | FileKind::Executable(digest)) = artifact.file(file)?.kind else {
        return None;
    };
    source(file).filter(|text| Digest::of_content(text.as_bytes()) == digest)
}

/// A line's unchanged start, changed middle and unchanged end.
#[derive(Clone, Copy)]
struct Line<'a>([&'a str; 3]);

impl Line<'_> {
    fn text(&self) -> String {
        self.0.concat()
    }

    fn is_blank(&self) -> bool {
        self.0.iter().all(|part| part.trim().is_empty())
    }

    fn indent(&self) -> usize {
        self.0.iter().flat_map(|part| part.bytes()).take_while(|byte| b" \t".contains(byte)).count()
    }

    fn dedent(mut self, mut indent: usize) -> Self {
        for part in &mut self.0 {
            let blanks = part.len() - part.trim_start_matches([' ', '\t']).len();
            *part = &part[blanks.min(indent)..];
            indent -= blanks.min(indent);
        }
        self
    }

    fn clipped(self, width: usize) -> [String; 3] {
        let [lead, changed, tail] = self.0;
        let lead = match lead.char_indices().rev().nth(width) {
            Some((cut, _)) => format!("…{}", &lead[cut..]),
            None => lead.to_owned(),
        };
        [lead, clip(changed, 2 * width), clip(tail, width)].map(|text| text.replace('\t', "    "))
    }
}

/// The lines that an edit takes out and puts in, without their common indentation.
struct Change<'a> {
    first: usize,
    old: Vec<Line<'a>>,
    new: Vec<Line<'a>>,
}

impl<'a> Change<'a> {
    fn of(mutant: &'a Mutant, source: Option<&'a str>) -> Self {
        let in_source = source.and_then(|text| around(mutant, text));
        let [lead, original, tail] = in_source.unwrap_or(["", &mutant.original, ""]);
        let (old, new) = (lines(lead, original, tail), lines(lead, &mutant.replacement, tail));

        let same = |(old, new): &(&Line, &Line)| old.text() == new.text();
        let same_above = old.iter().zip(&new).take_while(same).count();
        let (old, new) = (&old[same_above..], &new[same_above..]);
        let same_below = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        let (old, new) = (&old[..old.len() - same_below], &new[..new.len() - same_below]);

        let filled = old.iter().chain(new).filter(|line| !line.is_blank());
        let indent = filled.map(Line::indent).min().unwrap_or_default();
        let [old, new] = [old, new].map(|side| match side.iter().all(Line::is_blank) {
            true => Vec::new(),
            false => side.iter().map(|line| line.dedent(indent)).collect(),
        });
        Self { first: mutant.line as usize + same_above, old, new }
    }
}

pub(super) fn diff(mutant: &Mutant, source: Option<&str>, extent: Extent) -> String {
    let Change { first, old, new } = Change::of(mutant, source);
    let side = |sign, style, lines: &[Line]| {
        let (mut text, (shown, more)) = (String::new(), extent.cut(lines));
        for (number, &line) in (first..).zip(shown) {
            let code = paint(line, style, extent.width);
            text += &format!("{DIM}{number:>8}{DIM:#} {style}{sign}{style:#} {code}\n");
        }
        if more != 0 {
            text += &format!("{:8} {style}{sign}{style:#} {DIM}… {more} more lines{DIM:#}\n", "");
        }
        text
    };
    side('-', RED, &old) + &side('+', GREEN, &new)
}

/// With no colour or numbers. Every line starts with its sign.
pub(super) fn plain_diff(mutant: &Mutant, source: Option<&str>) -> String {
    let Change { old, new, .. } = Change::of(mutant, source);
    let mut text = String::new();
    for (sign, lines) in [('-', old), ('+', new)] {
        let (shown, more) = Extent::SHORT.cut(&lines);
        for line in shown {
            let code = printable_inline(&line.clipped(Extent::SHORT.width).concat());
            text += &format!("{sign} {code}\n");
        }
        if more != 0 {
            text += &format!("{sign} … {more} more lines\n");
        }
    }
    text
}

/// The mutated span, and the rest of its first and last lines.
fn around<'a>(mutant: &Mutant, text: &'a str) -> Option<[&'a str; 3]> {
    let (before, after) = text.split_at_checked(mutant.end as usize)?;
    let (before, span) = before.split_at_checked(mutant.start as usize)?;
    let lead = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
    Some([lead, span, after.split('\n').next()?.trim_end()])
}

fn lines<'a>(lead: &'a str, span: &'a str, tail: &'a str) -> Vec<Line<'a>> {
    let line = |changed: &'a str| Line(["", changed.trim_end_matches('\r'), ""]);
    let mut lines: Vec<_> = span.split('\n').map(line).collect();
    let last = lines.len() - 1;
    (lines[0].0[0], lines[last].0[2]) = (lead, tail);
    lines
}

fn paint(line: Line, style: Style, width: usize) -> String {
    let parts = line.clipped(width).into_iter().zip([style, style.bold(), style]);
    let paint =
        |(text, style): (String, Style)| format!("{style}{}{style:#}", printable_inline(&text));
    parts.filter(|(text, _)| !text.is_empty()).map(paint).collect()
}
