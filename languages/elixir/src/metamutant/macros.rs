//! Keeping switches and marks away from the macros that would read them.

use std::collections::{BTreeSet, HashSet};

use mutare_language::span::Span;
use mutare_schema::{Layout, Ordinal};

use super::compiler::CompileResult;
use crate::survey::{Catalog, Definition, Edit, SwitchPlacement, Width};

/// What one build showed of the macros of one file.
pub(super) struct FileMacros<'a> {
    catalog: &'a Catalog,
    file: usize,
    calls: &'a [(String, u32)],
    names: HashSet<&'a str>,
    inspected: &'a [String],
}

impl<'a> FileMacros<'a> {
    pub(super) fn of(catalog: &'a Catalog, file: usize, build: &'a CompileResult) -> Self {
        let path = catalog.files[file].source.path.as_str();
        let calls = build.macros.get(path).map_or(&[][..], Vec::as_slice);
        let inspected = build.inspected.get(path).map_or(&[][..], Vec::as_slice);
        let names = calls.iter().map(|(name, _)| name.as_str()).collect();
        Self { catalog, file, calls, names, inspected }
    }

    fn is_a_macro(&self, name: &str, call: Span) -> bool {
        let lines = || self.catalog.files[self.file].source.lines_of(call);
        self.names.contains(name)
            && self.calls.iter().any(|it| it.0 == name && lines().contains(&it.1))
    }

    /// The definitions that a macro or a hook is given. A foreign `@` may stand for a hook.
    pub(super) fn given_definitions(&self) -> Vec<&'a Definition> {
        let has_a_hook = self.names.iter().any(|name| name.starts_with('@'));
        let is_given = |it: &&Definition| {
            has_a_hook || it.is_in_a_macro || self.is_a_macro(&it.definer, it.span)
        };
        self.catalog.files[self.file].definitions.iter().filter(is_given).collect()
    }

    /// Widens each switch that is inside a macro's arguments, or that may trap a variable which a
    /// macro binds, and drops the marks that a macro would see. Gives the mutants that are left
    /// with no place.
    pub(super) fn make_way(&self, layout: &mut Layout) -> BTreeSet<Ordinal> {
        let file = &self.catalog.files[self.file];
        let foreign = file.trusted.iter().filter(|(name, call)| self.is_a_macro(name, *call));
        let foreign = Vec::from_iter(foreign.map(|(_, call)| *call));
        let inspected = file.definitions.iter().filter(|it| self.inspected.contains(&it.name));
        let mut declined = clear(self.catalog, self.file, &Vec::from_iter(inspected), layout);
        if foreign.is_empty() {
            return declined;
        }
        let read =
            file.points.marks.iter().filter(|it| foreign.iter().any(|&call| it.is_read_by(call)));
        layout.unprobed.extend(read.map(|mark| file.points.number(mark)));
        for (mutant, edit) in self.catalog.edits_of(self.file) {
            let fits = |width| {
                let placements = edit.placements(width);
                let is_free = |&it: &_| !foreign.iter().any(|&call| clashes(it, call));
                !placements.is_empty() && placements.iter().all(is_free)
            };
            if !edit.placements(Width::Narrow).is_empty() && !fits(Width::of(layout, mutant)) {
                if fits(Width::Wide) { &mut layout.wide } else { &mut declined }.insert(mutant);
            }
        }
        declined
    }
}

/// Drops the marks in these definitions, and gives the mutants that have a switch there.
pub(super) fn clear(
    catalog: &Catalog,
    file: usize,
    definitions: &[&Definition],
    layout: &mut Layout,
) -> BTreeSet<Ordinal> {
    let points = &catalog.files[file].points;
    let is_inside = |span| definitions.iter().any(|it| it.span.contains(span));
    let marks = points.marks.iter().filter(|mark| is_inside(mark.span));
    layout.unprobed.extend(marks.map(|mark| points.number(mark)));
    let is_switched_there =
        |edit: &Edit| edit.placements(Width::Narrow).iter().any(|it| is_inside(it.span()));
    catalog.edits_of(file).filter(|(_, it)| is_switched_there(it)).map(|(it, _)| it).collect()
}

/// The mutants whose switch in a template was not expanded by a build that succeeded. The
/// template's engine has taken it for text.
pub(super) fn left_as_text(
    catalog: &Catalog,
    layout: &Layout,
    build: &CompileResult,
) -> Vec<Ordinal> {
    let is_text = |mutant: &Ordinal| {
        let templates = &catalog.locate(*mutant).0.templates;
        let is_in_one = |it: &SwitchPlacement| templates.iter().any(|all| all.contains(it.span()));
        !build.compiled.contains(&catalog.keys[mutant.index()])
            && catalog.placements(layout, *mutant).iter().any(is_in_one)
    };
    catalog.map.ordinals().filter(is_text).collect()
}

/// Whether a macro that is called here would see the switch, or have its variables trapped in it.
fn clashes(placement: SwitchPlacement, call: Span) -> bool {
    match placement {
        SwitchPlacement::Expression(span) => call.contains(span) || span.contains(call),
        SwitchPlacement::Tail(span) => call.contains(span) && call != span,
        SwitchPlacement::Clause(_) => false,
    }
}
