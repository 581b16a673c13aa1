//! Writing switches and marks into the source, without moving any line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutare_sandbox::Overlay;
use mutare_schema::Layout;

use super::marks;
use crate::survey::{Catalog, File, SwitchPlacement};

pub(crate) fn overlay(catalog: &Catalog, layout: &Layout) -> Overlay {
    let rendered = |(index, file): (usize, &File)| {
        Some((file.source.path.clone(), render(catalog, layout, index)?.into_bytes()))
    };
    catalog.files.iter().enumerate().filter_map(rendered).collect()
}

fn render(catalog: &Catalog, layout: &Layout, file: usize) -> Option<String> {
    let source = &catalog.files[file].source;
    let mut switches: BTreeMap<_, Vec<String>> = BTreeMap::new();
    let mut unswitched: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (mutant, edit) in catalog.edits_of(file) {
        let key = catalog.keys[mutant.index()];
        let Some(placement) = catalog.placement(layout, mutant) else {
            if let Some(span) = edit.conditional {
                unswitched.entry(span).or_default().push(key);
            }
            continue;
        };
        let span = placement.span();
        let name = if matches!(placement, SwitchPlacement::Clause(_)) { "clause" } else { "pick" };
        let copy = format!("{{{key}, {}}}", quoted(&edit.apply(&source.text, span)));
        switches.entry((span, name)).or_default().push(copy);
    }
    let mut wrappings = marks::wrappings(catalog, layout, file);
    for ((span, name), copies) in switches {
        let closing = format!("), {}, [{}]))", source.lines.number(span.start), copies.join(", "));
        wrappings.push((span, u8::MAX, format!("(:mutare_switch.{name}(("), closing));
    }
    for (span, keys) in unswitched {
        let opening = format!("(:mutare_switch.defined(__ENV__.file, {keys:?}); ");
        wrappings.push((span, 0, opening, ")".to_owned()));
    }
    wrappings.first()?;
    // Outer wrappings come first.
    wrappings.sort_by_key(|(span, rank, ..)| (span.start, Reverse(span.end), *rank));

    let ends =
        wrappings.into_iter().map(|(span, _, open, close)| ((span.start, open), (span.end, close)));
    let (openings, closings): (Vec<_>, Vec<_>) = ends.unzip();
    let requires = "require :mutare_switch; require :mutare_points; ";
    let mut insertions = vec![(source.lines.start(), requires.to_owned())];
    insertions.extend(closings.into_iter().rev().chain(openings));
    insertions.sort_by_key(|(offset, _)| *offset);

    let (mut text, mut cursor) = (String::new(), 0);
    for (offset, insertion) in insertions {
        text.extend([&source.text[cursor..offset], &insertion]);
        cursor = offset;
    }
    Some(text + &source.text[cursor..])
}

fn quoted(code: &str) -> String {
    let escapes = [('\\', "\\\\"), ('"', "\\\""), ('#', "\\#"), ('\n', "\\n"), ('\r', "\\r")];
    let escaped = escapes.iter().fold(code.to_owned(), |code, (from, to)| code.replace(*from, to));
    format!("\"{escaped}\"")
}
