//! The text of [`Versions`].
//!
//! A constant becomes a type whose associated constants are the versions, so every path to it still
//! holds. A macro takes the version as its first argument. Either way, a use that names no version
//! does not compile.

use std::collections::BTreeMap;

use mutare_schema::Ordinal;

use super::Renderer;
use super::at_start::{Stage, call_at};
use super::splice::{Layer, Origin, Text};
use crate::metamutant::versions::{Edited, Versions};
use crate::survey::{Catalog, Name, Shape};
use crate::syntax::{Change, InsertionPoint, Span, words};

/// A `usize` may be the length of an array, and all copies of a function share one stack frame.
const MAX_LENGTH: usize = 10_000;

#[derive(Clone, Copy)]
enum Version {
    Original,
    Edited(Ordinal),
}

impl Version {
    fn label(self) -> String {
        match self {
            Self::Original => "__MUTARE_ORIGINAL".to_owned(),
            Self::Edited(mutant) => format!("__MUTARE_{}", mutant.0),
        }
    }

    fn after(self, token: Span, name: &Name, text: &str) -> Change {
        let (token_text, label) = (token.text(text), self.label());
        match name {
            Name::Constant(_) => Change::new(token, format!("{token_text}::{label}")),
            Name::Macro(_) => Change::new(token, format!("{token_text}@{label} ")),
        }
    }
}

/// For each file, what makes its own text name the original versions.
pub(super) fn originals(catalog: &Catalog, all: &[Versions]) -> Vec<Vec<Change>> {
    let mut changes = vec![Vec::new(); catalog.files.len()];
    for (name, uses) in BTreeMap::from_iter(all.iter().flat_map(|it| &it.affected)) {
        for &(file, token) in &uses.tokens {
            changes[file].push(Version::Original.after(
                token,
                name,
                &catalog.files[file].source.text,
            ));
        }
    }
    changes
}

impl Renderer<'_> {
    /// `first_cell` is where a probe records that the first switch's versions were used.
    pub(super) fn versions(&mut self, first_cell: u32) {
        let (mut definitions, mut functions) = (BTreeMap::new(), BTreeMap::new());
        for (cell, versions) in (first_cell..).zip(self.versions) {
            for (_, position) in versions.definitions().filter(|it| it.0 == self.index) {
                definitions.entry(position).or_insert_with(Vec::new).push(versions);
            }
            for (_, code) in versions.functions().into_iter().filter(|it| it.0 == self.index) {
                functions.entry(code).or_insert_with(Vec::new).push((cell, versions));
            }
        }
        definitions.into_iter().for_each(|(position, all)| self.define(position, &all));
        functions.into_iter().for_each(|(code, all)| self.choose(code, &all));
    }

    fn define(&mut self, position: usize, all: &[&Versions]) {
        let definition = &self.file.uses.definitions[position];
        let condition = &self.file.conditions[definition.condition];
        let (mut copies, mut after) = (Text::default(), Text::default());
        let may_be_a_length = matches!(definition.shape, Shape::Constant { .. })
            && words(self.file.text(definition.code)).next() == Some("usize");
        for versions in all {
            if may_be_a_length {
                after.append(small(&definition.name, versions, condition));
            }
            for &mutant in &versions.mutants {
                let (code, label) = (
                    self.version(versions, mutant, definition.code, &[]),
                    Version::Edited(mutant).label(),
                );
                match definition.shape {
                    Shape::Constant { .. } => {
                        copies.push(Origin::Branch(mutant), &format!(" pub const {label}: {code};"))
                    }
                    Shape::Macro { .. } => copies.push(Origin::Version(mutant), &(code + "; ")),
                }
            }
            let is_edited = versions.edited == Edited::Item((self.index, position));
            let added =
                [evaluated(&definition.name, versions), is_edited.then(|| reached(versions))];
            for item in added.into_iter().flatten() {
                after.push(
                    Origin::OriginalVersion(versions.mutants[0]),
                    &format!(" {condition}{item}"),
                );
            }
        }
        let scaffold = Origin::Scaffold(definition.item.start);
        match definition.shape {
            Shape::Constant { keyword, name } => {
                let (word, label) = (definition.name.word(), Version::Original.label());
                let original = format!("{word}; {condition}impl {word} {{ pub const {label}");
                self.splices.replace(keyword, Text::of(scaffold, "struct"));
                self.splices.replace(name, Text::of(scaffold, &original));
                copies.push(scaffold, " }");
                copies.append(after);
                after = copies;
            }
            Shape::Macro { .. } => {
                self.splices.wrap(definition.code, Layer::Kept, copies, Text::default());
            }
        }
        self.splices.wrap(definition.item, Layer::Copies, Text::default(), after);
    }

    /// Puts the code of a function behind these switches, each with its cell.
    fn choose(&mut self, code: Span, all: &[(u32, &Versions)]) {
        let bodies = self.file.bodies.iter().filter(|body| code.contains(body.entry.span()));
        let repeats: Vec<_> = bodies.flat_map(|body| &body.repeats).copied().collect();
        let (mut before, mut after) = (Text::default(), Text::default());
        for (cell, versions) in all.iter().rev() {
            let start = format!(
                "__mutare::read({cell}); match __mutare::at({}) {{ 0 => {{",
                versions.number()
            );
            let is_local = matches!(versions.edited, Edited::Local(..));
            let item = if is_local { reached(versions) } else { String::new() };
            before.push(Origin::OriginalVersion(versions.mutants[0]), &(item + &start));
        }
        for (_, versions) in all {
            let scaffold = Origin::OriginalVersion(versions.mutants[0]);
            after.push(scaffold, "}");
            for (branch, &mutant) in (1..).zip(&versions.mutants) {
                let copy = self.version(versions, mutant, code, &repeats);
                after.push(Origin::Version(mutant), &format!(" {branch} => {{{copy}}}"));
            }
            // An unedited copy shows whether a test fails only because a copy has other lines.
            after.push(scaffold, &format!(" _ => {{{}}} }}", self.copy(code, &[], &repeats)));
        }
        self.splices.wrap(code, Layer::Version, before, after);
    }

    /// A copy of `code` that names a mutant's versions, and has its edit if that is there.
    fn version(
        &self,
        versions: &Versions,
        mutant: Ordinal,
        code: Span,
        repeats: &[InsertionPoint],
    ) -> String {
        let edit = self.catalog.edit(mutant);
        let is_here =
            self.catalog.map[mutant].file == self.file.source.path && code.contains(edit.span);
        let mut changes = if is_here { edit.changes.clone() } else { Vec::new() };
        for (name, uses) in &versions.affected {
            let inside = uses.tokens.iter().filter(|it| it.0 == self.index && code.contains(it.1));
            let (version, text) = (Version::Edited(mutant), &self.file.source.text);
            changes.extend(inside.map(|&(_, token)| version.after(token, name, text)));
        }
        self.copy(code, &changes, repeats)
    }
}

/// An item that has each version of a constant evaluated, as the constant is even with no use.
fn evaluated(name: &Name, versions: &Versions) -> Option<String> {
    let Name::Constant(word) = name else { return None };
    let labels = versions.mutants.iter().map(|&it| Version::Edited(it).label());
    let reads = String::from_iter(labels.map(|it| format!("let _ = &{word}::{it}; ")));
    Some(format!("const _: () = {{ #[used] static __MUTARE_READS: fn() = || {{ {reads}}}; }};"))
}

/// An item for each version of a constant, which compiles only up to [`MAX_LENGTH`].
fn small(name: &Name, versions: &Versions, condition: &str) -> Text {
    let check = |version: Version| {
        let value = format!("{}::{}", name.word(), version.label());
        format!(" {condition}const _: [(); 0] = [(); ({value} > {MAX_LENGTH}) as usize];")
    };
    let mut text =
        Text::of(Origin::OriginalVersion(versions.mutants[0]), &check(Version::Original));
    for &mutant in &versions.mutants {
        text.push(Origin::Version(mutant), &check(Version::Edited(mutant)));
    }
    text
}

/// An item that has the switch reached when a program starts, as that of a thawed value is.
fn reached(versions: &Versions) -> String {
    format!(
        "const _: () = {{ extern \"C\" fn __mutare_start() {{ __mutare::at({}); }}{} }}; ",
        versions.number(),
        call_at(Stage::Setting, "__mutare_start")
    )
}
