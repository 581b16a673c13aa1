//! The source in parts, by which a later run tells what a change can have affected.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_schema::{
    Digest, Fit, Input, Mark, Mutant, Name, Ordinal, PartDigest, PartKind, RelPath,
};

use crate::span::Span;

/// What an earlier search for a layout found, where nothing that it rests on has changed.
pub type Fits = BTreeMap<Ordinal, Fit>;

#[derive(Clone, Default)]
pub struct Parts {
    pub all: Vec<Part>,
    /// Each with a position in `all`. A part with a mark matters only to a run that passes one.
    pub marks: Vec<(Mark, u32)>,
    /// Positions in `all` of the parts whose steps this build counts.
    pub counted: BTreeSet<u32>,
    /// What the build takes from its machine, and no log shows.
    pub inputs: Vec<Input>,
    /// The files and folders of which the parts and `context` have all that the build takes.
    pub covered: BTreeSet<String>,
    pub context: BTreeMap<String, Digest>,
    /// By name. A test that is not here depends on every part that has no mark.
    pub tests: HashMap<String, TestRoots>,
    /// For each file and the start of each token: its part, and how many bytes of that precede it.
    tokens: HashMap<RelPath, BTreeMap<usize, (u32, u32)>>,
    repeats: HashMap<String, usize>,
}

#[derive(Clone)]
pub struct Part {
    pub digest: PartDigest,
    pub mentions: BTreeSet<Name>,
}

#[derive(Clone)]
pub struct TestRoots {
    /// As in [`mutare_schema::Baseline`].
    pub key: String,
    pub mentions: Vec<Name>,
}

/// A part that is being put together. Its digest is of its tokens, and not of where they stand.
pub struct PartDraft {
    pub kind: PartKind,
    pub declares: BTreeSet<Name>,
    pub mentions: BTreeSet<Name>,
    label: String,
    content: Vec<u8>,
    tokens: Vec<Span>,
}

impl PartDraft {
    pub fn new(label: impl Into<String>) -> Self {
        let (declares, mentions, content, tokens) = Default::default();
        Self { kind: PartKind::Code, declares, mentions, label: label.into(), content, tokens }
    }

    pub fn is_empty(&self) -> bool {
        self.content.is_empty()
    }

    pub fn add_token(&mut self, token: Span, file: &str) {
        self.add(token.text(file));
        self.tokens.push(token);
    }

    /// For what gives the tokens their meaning.
    pub fn add(&mut self, content: impl AsRef<[u8]>) {
        self.content.extend(content.as_ref().len().to_le_bytes());
        self.content.extend(content.as_ref());
    }

    pub fn add_all_of(&mut self, other: &Self) {
        self.add(&other.content);
    }

    /// For code that can learn where it stands.
    pub fn add_its_place(&mut self, file: &str) {
        let (Some(first), Some(last)) = (self.tokens.first(), self.tokens.last()) else { return };
        let start = file[..first.start].rfind('\n').unwrap_or(0);
        let text = &file[start..last.end.max(start)];
        self.add(file[..start].matches('\n').count().to_le_bytes());
        self.add(text);
    }
}

impl Parts {
    /// Stands in [`Self::covered`] for a folder's listing, without its files.
    pub fn listing(folder: &str) -> String {
        format!("{folder}/")
    }

    /// Gives the part's position.
    pub fn push(&mut self, file: &RelPath, draft: PartDraft) -> u32 {
        let PartDraft { kind, declares, mentions, label, content, tokens } = draft;
        let (position, mut before) = (self.all.len() as u32, 0);
        let of_file = self.tokens.entry(file.clone()).or_default();
        for token in tokens {
            of_file.insert(token.start, (position, before));
            before += token.len() as u32;
        }
        let key = format!("{label} in {file}");
        let key = match *self.repeats.entry(key.clone()).and_modify(|it| *it += 1).or_insert(1) {
            1 => key,
            count => format!("{key} (number {count})"),
        };
        let (digest, declares) = (Digest::of_content(&content), Vec::from_iter(declares));
        self.all.push(Part { digest: PartDigest { key, kind, digest, declares }, mentions });
        position
    }

    /// Two mutants of one id are the same edit only if this is the same too, since like edits are
    /// told apart by their order.
    pub fn anchor(&self, mutant: &Mutant) -> Option<(u32, u32)> {
        self.part_at(&mutant.file, mutant.start as usize)
    }

    /// The part that has this byte, and how many bytes of its tokens precede that.
    pub fn part_at(&self, file: &RelPath, byte: usize) -> Option<(u32, u32)> {
        let (&start, &(part, before)) = self.tokens.get(file)?.range(..=byte).next_back()?;
        Some((part, before + (byte - start) as u32))
    }
}
