//! Learning from a build which of the items in macros were compiled. A macro may put a `cfg` on
//! what it is given, and a rule may never be used.

use std::collections::BTreeSet;

use crate::survey::{File, MacroId};
use crate::syntax::{InsertionPoint, Span};

/// The items in macros that hold a marker.
#[derive(Clone, Default)]
pub(super) enum ItemMarkers {
    /// A macro that takes a switch takes a marker too.
    #[default]
    BesideSwitches,
    Except(BTreeSet<MacroId>),
}

impl ItemMarkers {
    /// Those of the file at `index`, each with its number. These follow the file's conditions.
    pub(super) fn of(
        &self,
        index: usize,
        file: &File,
        switches: impl Iterator<Item = Span>,
    ) -> Vec<Marker> {
        let switched: BTreeSet<_> = switches.map(|switch| switch.start).collect();
        let numbered = (file.conditions.len()..).zip(&file.macro_items);
        let marked = numbered.filter(|(_, item)| match (self, item.code.span()) {
            (Self::BesideSwitches, code) => switched.range(code.start..code.end).next().is_some(),
            (Self::Except(refusing), _) => !refusing.contains(&(index, item.tokens)),
        });
        marked.map(|(number, item)| Marker { number, code: item.code }).collect()
    }
}

pub(super) struct Marker {
    pub(super) number: usize,
    pub(super) code: InsertionPoint,
}

/// The code whose marker a build did not compile, in order.
pub(super) struct DroppedCode(Vec<Span>);

impl DroppedCode {
    pub(super) fn among(markers: &[Marker], is_compiled: impl Fn(usize) -> bool) -> Self {
        let dropped = markers.iter().filter(|marker| !is_compiled(marker.number));
        Self(dropped.map(|marker| marker.code.span()).collect())
    }

    pub(super) fn holds(&self, span: Span) -> bool {
        let next = self.0.partition_point(|code| code.end < span.end);
        self.0.get(next).is_some_and(|code| code.contains(span))
    }
}
