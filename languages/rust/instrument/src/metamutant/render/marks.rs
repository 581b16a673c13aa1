//! The calls that record coverage points, and which of them a metamutant holds.

use std::collections::{BTreeSet, HashMap};

use mutare_language::points::{PointReader, Wire};

use super::splice::{Layer, Origin, Text, preceding};
use crate::metamutant::blueprint::{Blueprint, Site};
use crate::points::{Leaf, Mark, Shape, WayRecord};
use crate::survey::{Catalog, File, Narrow, Spot};
use crate::syntax::Span;

pub(crate) type Wrapping = (Span, Layer, Text, Text);

enum Presence {
    Absent,
    /// The switch with this number records it already.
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
        let is_held =
            blueprint.marks.hold(file.points.number(mark)) && mark.body.is_some_and(is_open);
        let presence = match &mark.shape {
            _ if !is_held => Presence::Absent,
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
pub(crate) fn spliced<'a>(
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
        let mut wires = vec![Wire::NotInstrumented; file.points.cells as usize];
        for (mark, presence) in presences(file, blueprint, &blueprint.sites(catalog, index)) {
            for later in 0..mark.cells {
                wires[mark.cell.plus(later).0 as usize] = match presence {
                    _ if !compiled.contains(&(index, mark.condition)) => Wire::NotCompiled,
                    Presence::Absent => Wire::NotInstrumented,
                    Presence::Shared(site) => Wire::Recorded(site.into()),
                    Presence::Own => Wire::Recorded((file.points.number(mark) + later).into()),
                };
            }
        }
        point_reader.add_file(&file.points.found, wires);
    }
    point_reader
}

/// `number` is that of the mark's first cell.
pub(crate) fn wrappings(mark: &Mark, number: u32) -> Vec<Wrapping> {
    let reach = format!("__mutare::reach({number});");
    match &mark.shape {
        Shape::Entry { spot, attributes, .. } => {
            vec![entry(*spot, &format!("{attributes}{reach}"))]
        }
        Shape::Else => vec![added_else(mark.span, &reach)],
        Shape::LoopExit => vec![unrolled(mark.span, "", &reach)],
        Shape::Conditions(leaves, trace) => decision(mark.span, leaves, *trace, number),
        Shape::Impossible => Vec::new(),
    }
}

fn decision(span: Span, leaves: &[Leaf], trace: WayRecord, number: u32) -> Vec<Wrapping> {
    let (way, ways) = (format!("__mutare_way_{number}"), number + 2 * leaves.len() as u32);
    let (declare, record) =
        (format!("let mut {way} = 0;"), format!("__mutare::reach({ways} + {way});"));
    let mut wrappings = match trace {
        WayRecord::Nowhere => Vec::new(),
        WayRecord::InTheDecision => {
            let before = format!(" ({{ {declare} __mutare::finish({ways}, ");
            vec![wrap(span, Layer::Decision, &before, &format!(", {way}) }})"))]
        }
        WayRecord::AroundIf { whole, then, block, otherwise } => vec![
            wrap(whole, Layer::Decision, &format!("{{ {declare} "), " }"),
            entry(then, &record),
            otherwise.map_or(added_else(block, &record), |it| entry(Spot::Expression(it), &record)),
        ],
        WayRecord::AroundWhile { then, block } => {
            vec![unrolled(span.join(block), &declare, &record), entry(then, &record)]
        }
    };
    for (cell, Leaf { span, is_let, weight }) in (number..).step_by(2).zip(leaves) {
        let (call, rest) = match trace {
            WayRecord::Nowhere => (format!(" __mutare::test({cell}, "), ")".to_owned()),
            _ => (format!(" __mutare::trace({cell}, "), format!(", &mut {way}, {weight})")),
        };
        wrappings.push(match is_let {
            true => wrap(*span, Layer::Condition, "", &format!(" &&{call}true{rest}")),
            false => wrap(*span, Layer::Condition, &call, &rest),
        });
    }
    wrappings
}

fn entry(spot: Spot, statement: &str) -> Wrapping {
    let (before, after) = preceding(spot, statement);
    (spot.span(), Layer::Mark, before, after)
}

fn added_else(block: Span, statement: &str) -> Wrapping {
    wrap(block, Layer::Mark, "", &format!(" else {{ {statement} }}"))
}

/// A `while` written out as the compiler reads it, so that leaving it by its condition has a place.
fn unrolled(condition_and_body: Span, first: &str, on_exit: &str) -> Wrapping {
    let (before, after) =
        (format!(" true {{ {first} if "), format!(" else {{ {on_exit} break; }} }}"));
    wrap(condition_and_body, Layer::Decision, &before, &after)
}

fn wrap(span: Span, layer: Layer, before: &str, after: &str) -> Wrapping {
    let text = |offset, piece| Text::of(Origin::Scaffold(offset), piece);
    (span, layer, text(span.start, before), text(span.end, after))
}
