//! Writing switches and marks into the source, without moving any line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutare_language::span::Span;
use mutare_sandbox::Overlay;
use mutare_schema::{Layout, Ordinal};

use super::marks::{self, Wrapping};
use crate::survey::{Catalog, File, SwitchPlacement, Width, replaced};
use crate::syntax::quoted;

const REQUIRES: &str = "require :mutare_switch; require :mutare_points; ";

/// The mutants that share one place.
#[derive(Default)]
struct Switch {
    copies: Vec<String>,
    may_be_refused: bool,
}

pub(crate) fn overlay(catalog: &Catalog, layout: &Layout) -> Overlay {
    let rendered = |(index, file): (usize, &File)| {
        Some((file.source.path.clone(), render(catalog, layout, index)?.into_bytes()))
    };
    catalog.files.iter().enumerate().filter_map(rendered).collect()
}

fn render(catalog: &Catalog, layout: &Layout, index: usize) -> Option<String> {
    let file = &catalog.files[index];
    let mut switches: BTreeMap<_, Switch> = BTreeMap::new();
    let mut unswitched: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (mutant, edit) in catalog.edits_of(index) {
        let placements = catalog.placements(layout, mutant);
        if let (Some(span), true) = (edit.conditional, placements.is_empty()) {
            unswitched.entry(span).or_default().push(catalog.keys[mutant.index()]);
        }
        for placement in placements {
            let is_a_clause = matches!(placement, SwitchPlacement::Clause(_));
            let switch = switches.entry((placement.span(), is_a_clause)).or_default();
            let text = edit.copy(&file.source.text, placement.span());
            switch.copies.push(copy(catalog, mutant, &text));
            switch.may_be_refused |= edit.may_be_refused(Width::of(layout, mutant));
        }
    }
    let mut wrappings = marks::wrappings(catalog, layout, index);
    for ((span, is_a_clause), switch) in switches {
        let name = if is_a_clause { "clause" } else { "pick" };
        let (line, copies) = (file.source.lines.number(span.start), switch.copies.join(", "));
        let closing = format!("), {line}, [{copies}], [{}]))", options(file, span, &switch));
        wrappings.push((span, u8::MAX, format!("(:mutare_switch.{name}(("), closing));
    }
    for (span, keys) in unswitched {
        let opening = format!("(:mutare_switch.defined(__ENV__.file, {keys:?}); ");
        wrappings.push((span, 0, opening, ")".to_owned()));
    }
    (!wrappings.is_empty()).then(|| wrap(file, wrappings))
}

pub(super) fn copy(catalog: &Catalog, mutant: Ordinal, text: &str) -> String {
    format!("{{{}, {}}}", catalog.keys[mutant.index()], quoted(text))
}

fn options(file: &File, span: Span, switch: &Switch) -> String {
    let unedited = || format!("unedited: {}", quoted(span.text(&file.source.text)));
    let is_in_a_template = file.templates.iter().any(|template| template.contains(span));
    let options =
        [switch.may_be_refused.then(unedited), is_in_a_template.then(|| "assigns: true".into())];
    Vec::from_iter(options.into_iter().flatten()).join(", ")
}

fn wrap(file: &File, mut wrappings: Vec<Wrapping>) -> String {
    // Outer wrappings come first.
    wrappings.sort_by_key(|(span, rank, ..)| (span.start, Reverse(span.end), *rank));
    let ends =
        wrappings.into_iter().map(|(span, _, open, close)| ((span.start, open), (span.end, close)));
    let (openings, closings): (Vec<_>, Vec<_>) = ends.unzip();
    let insertions = closings.into_iter().rev().chain(openings);
    with_changes(file, insertions.map(|(offset, text)| (Span::at(offset), text)))
}

/// The whole file, able to call mutare's macros.
pub(super) fn with_changes(
    file: &File,
    changes: impl IntoIterator<Item = (Span, String)>,
) -> String {
    let (text, start) = (&file.source.text, Span::at(file.source.lines.start()));
    let changes = [(start, REQUIRES.to_owned())].into_iter().chain(changes);
    replaced(text, Span::new(0, text.len()), changes)
}
