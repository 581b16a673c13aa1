//! Switches written into the source. No line moves.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutare_sandbox::Overlay;
use mutare_schema::{Layout, Ordinal};

use crate::elixir::survey::{Catalog, Seat};

pub(super) fn seat(catalog: &Catalog, layout: &Layout, mutant: Ordinal) -> Option<Seat> {
    let edit = catalog.edit(mutant);
    let seat = if layout.wide.contains(&mutant) { edit.wide } else { edit.narrow };
    seat.filter(|_| !layout.absent.contains(&mutant))
}

pub(crate) fn overlay(catalog: &Catalog, layout: &Layout) -> Overlay {
    let rendered = |(index, file): (usize, &crate::elixir::survey::File)| {
        Some((file.source.path.clone(), render(catalog, layout, index)?.into_bytes()))
    };
    catalog.files.iter().enumerate().filter_map(rendered).collect()
}

fn render(catalog: &Catalog, layout: &Layout, file: usize) -> Option<String> {
    let source = &catalog.files[file].source;
    // Outer switches come first.
    let mut switches: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (mutant, edit) in catalog.edits_of(file) {
        let Some(seat) = seat(catalog, layout, mutant) else { continue };
        let (span, key) = (seat.span(), catalog.keys[mutant.index()]);
        let name = if matches!(seat, Seat::Clause(_)) { "clause" } else { "pick" };
        let copy = format!("{{{key}, {}}}", quoted(&edit.apply(&source.text, span)));
        switches.entry((span.start, Reverse(span.end), name)).or_default().push(copy);
    }
    switches.first_key_value()?;

    let (mut openings, mut closings) = (Vec::new(), Vec::new());
    for ((start, Reverse(end), name), copies) in switches {
        openings.push((start, format!("(:mutare_switch.{name}((")));
        closings.push((end, format!("), {}, [{}]))", source.line(start), copies.join(", "))));
    }
    let mut insertions = vec![(source.lines.start(), "require :mutare_switch; ".to_owned())];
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
    format!(
        "\"{}\"",
        escapes.iter().fold(code.to_owned(), |code, (from, to)| code.replace(*from, to))
    )
}
