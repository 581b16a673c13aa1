//! The new side of a unified diff.

use std::collections::BTreeMap;

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Hunk, Line};

use super::DiffError;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file that the diff leaves in place.
pub(super) struct Patched {
    /// As written, with any prefix.
    pub(super) name: String,
    /// Git writes no prefix on the target of a rename or a copy.
    pub(super) is_bare: bool,
    pub(super) changed: Changed,
}

pub(super) enum Changed {
    Lines(Vec<Shown>),
    /// The file is new, or the diff does not show its lines.
    Whole,
}

/// A line of the new file.
pub(super) struct Shown {
    pub(super) number: u32,
    pub(super) text: Vec<u8>,
    pub(super) is_added: bool,
}

/// Without their line breaks, of whatever kind.
pub(super) fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').map(|mut line| {
        while let [rest @ .., b'\r' | b'\n'] = line {
            line = rest;
        }
        line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)
    })
}

pub(super) fn parse(diff: &[u8]) -> Result<Vec<Patched>, DiffError> {
    let diff: Vec<u8> = lines(diff).flat_map(|line| line.iter().chain(b"\n")).copied().collect();
    let starting = |start: &[u8]| lines(&diff).filter(|line| line.starts_with(start)).count();
    let refuse = |why: &str| Err(DiffError::Malformed(why.to_owned()));
    let options = match diff.trim_ascii() {
        [] => return Ok(Vec::new()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return refuse("it is UTF-16; save it as UTF-8"),
        [0x1b, ..] => return refuse("it has colour codes; make it with `--no-color`"),
        _ if starting(b"@@@ ") > 0 => return refuse("it compares a merge with several parents"),
        _ if starting(b"diff --git ") > 0 => ParseOptions::gitdiff(),
        _ if starting(b"+++ ") > 0 => ParseOptions::unidiff(),
        _ => return refuse("it is not a unified diff, as `git diff` or `diff -u` writes"),
    };
    let files: Result<Vec<_>, _> = PatchSet::parse_bytes(&diff, options).collect();
    let files = files.map_err(|error| DiffError::Malformed(error.to_string()))?;
    // The parser passes over a hunk that follows anything it does not know.
    let hunks = files.iter().filter_map(|file| file.patch().as_text()).flat_map(|it| it.hunks());
    if hunks.count() != starting(b"@@ ") {
        return refuse("a hunk follows neither its file's header nor another hunk");
    }
    let mut all = Vec::<Patched>::new();
    // `git format-patch` names a file once for each commit that changes it.
    let is_a_series = lines(&diff).filter(|it| is_the_start_of_a_commit(it)).count() > 1;
    for file in &files {
        let earlier = all.iter().position(|it| is_a_series && it.comes_before(file));
        let earlier = earlier.map(|position| all.remove(position).changed);
        let hunks = file.patch().as_text().map_or(&[][..], |it| it.hunks());
        all.extend(
            patched(file).map(|it| Patched { changed: follow(earlier, hunks, it.changed), ..it }),
        );
    }
    Ok(all)
}

fn is_the_start_of_a_commit(line: &[u8]) -> bool {
    line.starts_with(b"From ") && line.ends_with(b" Mon Sep 17 00:00:00 2001")
}

impl Patched {
    /// Whether `later` starts from this file.
    fn comes_before(&self, later: &FilePatch<[u8]>) -> bool {
        let (name, is_bare) = match later.operation() {
            FileOperation::Create(_) | FileOperation::Copy { .. } => return false,
            FileOperation::Delete(name) | FileOperation::Modify { original: name, .. } => {
                (name, false)
            }
            FileOperation::Rename { from, .. } => (from, true),
        };
        let (ours, theirs) = (self.name.as_str(), String::from_utf8_lossy(name.trim_ascii_end()));
        let plain = |name: &str, label, is_bare: bool| {
            name.strip_prefix(label).filter(|_| !is_bare).unwrap_or(name).to_owned()
        };
        ours == theirs || plain(ours, "b/", self.is_bare) == plain(&theirs, "a/", is_bare)
    }
}

fn patched(file: &FilePatch<[u8]>) -> Option<Patched> {
    let (name, is_bare) = match file.operation() {
        FileOperation::Delete(_) => return None,
        FileOperation::Create(name) | FileOperation::Modify { modified: name, .. } => (name, false),
        FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => (to, true),
    };
    let changed = match file.patch().as_text() {
        // `diff -N` shows a deleted file as one that is left empty.
        Some(patch) if matches!(patch.hunks(), [only] if only.new_range().range() == (0..0)) => {
            return None;
        }
        Some(patch) => Changed::Lines(patch.hunks().iter().flat_map(shown).collect()),
        None => Changed::Whole,
    };
    // No artifact holds a file whose name is not UTF-8.
    Some(Patched {
        name: String::from_utf8(name.trim_ascii_end().to_vec()).ok()?,
        is_bare,
        changed,
    })
}

fn shown(hunk: &Hunk<[u8]>) -> impl Iterator<Item = Shown> {
    let new_side = hunk.lines().iter().filter_map(|line| match line {
        Line::Context(text) => Some((*text, false)),
        Line::Insert(text) => Some((*text, true)),
        Line::Delete(_) => None,
    });
    hunk.new_range().range().zip(new_side).map(|(number, (text, is_added))| Shown {
        number: number.try_into().unwrap_or(u32::MAX),
        text: lines(text).next().unwrap_or_default().to_vec(),
        is_added,
    })
}

/// What two commits have changed together, in the lines of the file after the second.
fn follow(earlier: Option<Changed>, hunks: &[Hunk<[u8]>], later: Changed) -> Changed {
    let (earlier, later) = match (earlier, later) {
        (None, later) => return later,
        (Some(Changed::Lines(earlier)), Changed::Lines(later)) => (earlier, later),
        _ => return Changed::Whole,
    };
    let mut removed = Vec::new();
    for hunk in hunks {
        let old_side = hunk.lines().iter().filter(|it| !matches!(it, Line::Insert(_)));
        removed.extend(
            hunk.old_range()
                .range()
                .zip(old_side)
                .filter(|it| matches!(it.1, Line::Delete(_)))
                .map(|it| it.0 as u32),
        );
    }
    let added = Vec::from_iter(later.iter().filter(|it| it.is_added).map(|it| it.number));
    let mut lines = BTreeMap::from_iter(later.into_iter().map(|it| (it.number, it)));
    for line in earlier {
        let Err(gone_above) = removed.binary_search(&line.number) else { continue };
        let kept = line.number.saturating_sub(gone_above as u32);
        let number =
            added.iter().fold(kept, |number, &it| number.saturating_add(u32::from(it <= number)));
        let is_added = line.is_added;
        lines.entry(number).or_insert(Shown { number, ..line }).is_added |= is_added;
    }
    Changed::Lines(lines.into_values().collect())
}
