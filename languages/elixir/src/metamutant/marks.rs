//! The text of marks, and where a build records each cell.

use std::collections::HashMap;

use mutare_language::points::{CellSource, PointReader};
use mutare_language::span::Span;
use mutare_schema::Layout;

use super::compiler::CompileResult;
use crate::survey::{Catalog, Key, Mark, Shape, SwitchPlacement, Width};

/// A span, a rank (around one span, the lowest is outermost), and the text before and after.
pub(super) type Wrapping = (Span, u8, String, String);

/// The marks of a file that the layout holds, each with the key of any switch that records it.
fn present<'a>(
    catalog: &'a Catalog,
    layout: &'a Layout,
    file: usize,
) -> impl Iterator<Item = (&'a Mark, Option<Key>)> {
    let switches = catalog.edits_of(file).filter_map(|(mutant, edit)| {
        match catalog.placements(layout, mutant)[..] {
            // A copy that a macro refuses counts as reached while compiling.
            _ if edit.may_be_refused(Width::of(layout, mutant)) => None,
            [SwitchPlacement::Expression(span) | SwitchPlacement::Tail(span)] => {
                Some((span.start, catalog.keys[mutant.index()]))
            }
            _ => None,
        }
    });
    let by_start: HashMap<_, _> = switches.collect();
    let points = &catalog.files[file].points;
    let present =
        points.marks.iter().filter(|mark| !layout.unprobed.contains(&points.number(mark)));
    present.map(move |mark| match &mark.shape {
        Shape::Statement { starts } => {
            (mark, starts.iter().find_map(|it| by_start.get(it)).copied())
        }
        _ => (mark, None),
    })
}

pub(super) fn wrappings(catalog: &Catalog, layout: &Layout, file: usize) -> Vec<Wrapping> {
    let points = &catalog.files[file].points;
    let mut wrappings = Vec::new();
    for (mark, _) in present(catalog, layout, file).filter(|(_, shared)| shared.is_none()) {
        let key = points.key(mark.cell);
        let mut precede = |call| wrappings.push((mark.span, 0, format!("({call}; "), ")".into()));
        match &mark.shape {
            Shape::Statement { .. } => precede(format!(":mutare_runtime.at([{key}])")),
            Shape::Clause { function } => {
                precede(format!(":mutare_points.enter([{key}, {}])", points.key(*function)));
            }
            Shape::After => {
                wrappings.push((
                    mark.span,
                    3,
                    format!(" :mutare_points.past({key}, ("),
                    "))".into(),
                ));
            }
            Shape::Before => wrappings.push((
                mark.span,
                4,
                format!("(:mutare_runtime.at([{key}]); "),
                ")".into(),
            )),
            Shape::Conditions { leaves, has_ways } => {
                let mut call = |span, rank, start| {
                    let opening = format!(" :mutare_points.{start}, (");
                    wrappings.push((span, rank, opening, "))".into()));
                };
                let ways = key + 2 * leaves.len() as Key;
                for (key, &(span, weight)) in (key..).step_by(2).zip(leaves) {
                    match has_ways {
                        true => call(span, 2, format!("trace({ways}, {weight}, {key}")),
                        false => call(span, 2, format!("test({key}")),
                    }
                }
                if *has_ways {
                    call(mark.span, 1, format!("decide({ways}"));
                }
            }
        }
    }
    wrappings
}

pub(super) fn point_reader(
    catalog: &Catalog,
    layout: &Layout,
    build: &CompileResult,
) -> PointReader {
    let CompileResult { compiled, ran, .. } = build;
    let mut point_reader = PointReader::default();
    for (index, file) in catalog.files.iter().enumerate() {
        let (points, present) = (&file.points, Vec::from_iter(present(catalog, layout, index)));
        let entries = present.iter().filter(|(mark, _)| matches!(mark.shape, Shape::Clause { .. }));
        let is_compiled: HashMap<_, _> =
            entries.map(|(it, _)| (it.clause, compiled.contains(&points.key(it.cell)))).collect();
        let recorded = |key| match ran.contains(&key) {
            true => CellSource::Partly(key),
            false => CellSource::Recorded(key),
        };
        let mut wires = vec![CellSource::NotInstrumented; points.cells as usize];
        for (mark, shared) in present {
            // Without the mark at its clause's start, nothing tells whether it was compiled.
            let Some(&is_compiled) = is_compiled.get(&mark.clause) else { continue };
            let wire = |key| if is_compiled { recorded(key) } else { CellSource::NotCompiled };
            for cell in (0..mark.cells).map(|later| mark.cell.plus(later)) {
                wires[cell.0 as usize] = wire(shared.unwrap_or(points.key(cell)));
            }
            if let Shape::Clause { function } = mark.shape {
                let whole = &mut wires[function.0 as usize];
                if is_compiled || *whole == CellSource::NotInstrumented {
                    *whole = wire(points.key(function));
                }
            }
        }
        for &(function, clause) in &points.clauses {
            // A function with an unmarked clause may be entered unseen.
            let is_unmarked = wires[clause.0 as usize] == CellSource::NotInstrumented;
            if is_unmarked && let CellSource::Recorded(key) = wires[function.0 as usize] {
                wires[function.0 as usize] = CellSource::Partly(key);
            }
        }
        point_reader.add_file(&points.found, wires);
    }
    point_reader
}
