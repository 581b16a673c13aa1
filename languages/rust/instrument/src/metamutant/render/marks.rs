//! The calls that record coverage points, and which of them a metamutant holds.

use std::collections::{BTreeSet, HashMap};

use mutare_language::points::{CellSource, PointReader};

use super::splice::{Layer, Splices};
use crate::compiler::MARK_IN_A_MACRO;
use crate::metamutant::blueprint::{Blueprint, Site};
use crate::metamutant::item_markers::{DroppedCode, ItemMarkers};
use crate::points::{Leaf, Mark, Shape, WayRecord};
use crate::survey::{Catalog, File, Narrow};
use crate::syntax::{InsertionPoint, Span};

const VALUE: &str = "__mutare_value";

/// How a metamutant records the cells of a mark.
enum Presence {
    Absent,
    /// The switch with this number records the same code already.
    Shared(u32),
    Own,
}

fn presences<'a>(
    file: &'a File,
    blueprint: &Blueprint,
    sites: &[Site],
) -> impl Iterator<Item = (&'a Mark, Presence)> {
    let switched: BTreeSet<usize> = sites.iter().map(|site| site.body).collect();
    let by_span = sites.iter().filter_map(|site| match site.narrow? {
        Narrow::Guard(_) => None,
        narrow => Some((narrow.span(), site.number())),
    });
    let by_span: HashMap<_, _> = by_span.collect();
    file.points.marks.iter().map(move |mark| {
        let is_open = |body| !mark.needs_a_switch || switched.contains(&body);
        let number = file.points.number(mark);
        let is_wanted = blueprint.unprobed.as_ref().is_some_and(|it| !it.contains(&number));
        let presence = match &mark.shape {
            _ if !is_wanted || !mark.body.is_some_and(is_open) => Presence::Absent,
            Shape::Impossible => Presence::Absent,
            Shape::Entry { leads, .. } => {
                let shared = leads.iter().find_map(|lead| by_span.get(lead));
                shared.map_or(Presence::Own, |&site| Presence::Shared(site))
            }
            _ => Presence::Own,
        };
        (mark, presence)
    })
}

/// The marks that add text to the file.
pub(crate) fn spliced_marks<'a>(
    file: &'a File,
    blueprint: &Blueprint,
    sites: &[Site],
) -> impl Iterator<Item = &'a Mark> {
    let own = presences(file, blueprint, sites).filter(|(_, it)| matches!(it, Presence::Own));
    own.map(|(mark, _)| mark)
}

/// `compiled` holds files, each with a condition that holds.
pub(crate) fn point_reader(
    catalog: &Catalog,
    blueprint: &Blueprint,
    compiled: &BTreeSet<(usize, usize)>,
) -> PointReader {
    let mut point_reader = PointReader::default();
    for (index, file) in catalog.files.iter().enumerate() {
        let mut wires = vec![CellSource::NotInstrumented; file.points.cells as usize];
        let sites = blueprint.sites(catalog, index);
        // A worker's build has no other markers, and must see the same points.
        let markers = ItemMarkers::BesideSwitches.of(index, file, sites.iter().map(|it| it.span));
        let dropped = DroppedCode::among(&markers, |number| compiled.contains(&(index, number)));
        for (mark, presence) in presences(file, blueprint, &sites) {
            let is_compiled =
                compiled.contains(&(index, mark.condition)) && !dropped.holds(mark.span);
            for later in 0..mark.cells {
                wires[mark.cell.plus(later).0 as usize] = match presence {
                    _ if !is_compiled => CellSource::NotCompiled,
                    Presence::Absent => CellSource::NotInstrumented,
                    Presence::Shared(site) => CellSource::Recorded(site.into()),
                    Presence::Own => {
                        CellSource::Recorded((file.points.number(mark) + later).into())
                    }
                };
            }
        }
        point_reader.add_file(&file.points.found, wires);
    }
    point_reader
}

/// Adds the calls of a mark whose first cell has this number.
pub(super) fn splice(splices: &mut Splices, mark: &Mark, number: u32, file: &str) {
    let cell = written(mark, number);
    let reach = format!("__mutare::reach({cell});");
    let look = |value: &str| format!("__mutare::Seen(&{value}).look({cell})");
    match &mark.shape {
        Shape::Entry { spot, attributes, .. } => {
            splices.precede(*spot, Layer::Mark, &format!("{attributes}{reach}"));
        }
        Shape::Else => add_else(splices, mark.span, &reach),
        Shape::LoopExit => unroll(splices, mark.span, "", &reach),
        Shape::Conditions(leaves, record) => decision(splices, mark, leaves, *record, number),
        Shape::Before { looked_at, is_coerced } => {
            let first = looked_at
                .map_or_else(|| format!("__mutare::reach({cell})"), |it| look(it.text(file)));
            let (open, close) = if *is_coerced { (" __mutare::then(", ")") } else { ("(", ").1") };
            splices.scaffold(mark.span, Layer::Before, &format!("{open}{first}, "), close);
        }
        Shape::After => {
            splices.scaffold(mark.span, Layer::After, &format!(" __mutare::past({cell}, "), ")")
        }
        Shape::Look => {
            let after = format!(") {{ {VALUE} => {{ {}; {VALUE} }} }})", look(VALUE));
            splices.scaffold(mark.span, Layer::Look, "(match (", &after);
        }
        Shape::Assertion => {
            let before = format!("{{ let {VALUE} = __mutare::Guard({cell}); ");
            splices.scaffold(mark.span, Layer::Before, &before, &format!("; {VALUE}.pass() }}"));
        }
        Shape::Guarded => {
            let before = format!(" __mutare::Guard({cell}).pass_with(");
            splices.scaffold(mark.span, Layer::Before, &before, ")");
        }
        Shape::Impossible => {}
    }
}

fn decision(splices: &mut Splices, mark: &Mark, leaves: &[Leaf], record: WayRecord, number: u32) {
    let span = mark.span;
    let (way, ways) = (format!("__mutare_way_{number}"), number + 2 * leaves.len() as u32);
    let declare = format!("let mut {way} = 0;");
    let reach = format!("__mutare::reach({ways} + {way});");
    match record {
        WayRecord::Nowhere => {}
        WayRecord::InTheDecision => {
            let before = format!(" ({{ {declare} __mutare::finish({ways}, ");
            splices.scaffold(span, Layer::Decision, &before, &format!(", {way}) }})"));
        }
        WayRecord::AroundIf { whole, then, block, otherwise } => {
            splices.scaffold(whole, Layer::Decision, &format!("{{ {declare} "), " }");
            splices.precede(then, Layer::Mark, &reach);
            match otherwise {
                Some(code) => {
                    splices.precede(InsertionPoint::Expression(code), Layer::Mark, &reach)
                }
                None => add_else(splices, block, &reach),
            }
        }
        WayRecord::AroundWhile { then, block } => {
            unroll(splices, span.join(block), &declare, &reach);
            splices.precede(then, Layer::Mark, &reach);
        }
    }
    for (cell, Leaf { span, is_let, weight }) in (number..).step_by(2).zip(leaves) {
        let cell = written(mark, cell);
        let (call, rest) = match record {
            WayRecord::Nowhere => (format!(" __mutare::test({cell}, "), ")".to_owned()),
            _ => (format!(" __mutare::trace({cell}, "), format!(", &mut {way}, {weight})")),
        };
        match is_let {
            true => splices.scaffold(*span, Layer::Condition, "", &format!(" &&{call}true{rest}")),
            false => splices.scaffold(*span, Layer::Condition, &call, &rest),
        }
    }
}

/// The last `_` parts the digits from those of the next string in a compiled program.
fn written(mark: &Mark, cell: u32) -> String {
    mark.call.map_or_else(|| cell.to_string(), |_| format!("{MARK_IN_A_MACRO}{cell}_"))
}

fn add_else(splices: &mut Splices, block: Span, statement: &str) {
    splices.scaffold(block, Layer::Mark, "", &format!(" else {{ {statement} }}"));
}

/// Gives a loop's exit a place: `while a { b }` becomes `while true { if a { b } else { break } }`.
fn unroll(splices: &mut Splices, condition_and_body: Span, first: &str, on_exit: &str) {
    let before = format!(" true {{ {first} if ");
    let after = format!(" else {{ {on_exit} break; }} }}");
    splices.scaffold(condition_and_body, Layer::Decision, &before, &after);
}
