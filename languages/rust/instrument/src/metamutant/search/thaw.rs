//! Moving constants and `const fn` to run time, where a switch can change them.
//!
//! A thawed `const fn` loses its keyword, and a thawed constant becomes a variable, which may be
//! computed when the program starts. If the compiler needs either after all it says so, and the item
//! is frozen again: its mutants are plain edits.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_schema::Ordinal;

use crate::metamutant::blueprint::{Blueprint, MAX_COPIED_BYTES, SwitchKind, Trial};
use crate::metamutant::constant_graph::ConstantGraph;
use crate::metamutant::diagnose::{Findings, marked_text};
use crate::metamutant::render::GETTER;
use crate::metamutant::thawed::Thawed;
use crate::survey::{Catalog, Constant, ConstantId, Form, Users};
use crate::syntax::words;

/// A call that is not allowed in constant code.
const NOT_CONST: &str = "E0015";
/// A variable where only a constant will do: in constant code, a pattern, a generic argument, a
/// move, or a temporary that must be promoted or changed.
const NOT_A_CONSTANT: &[&str] = &[
    "E0080", "E0158", "E0507", "E0508", "E0515", "E0530", "E0532", "E0573", "E0596", "E0716",
    "E0747",
];

/// A value that is written out takes far longer to compile as code than as data.
const MAX_BYTES_RUN_AT_START: usize = 64 << 10;

/// What doctests, which are compiled after the search, are known to need as constant code.
pub enum DoctestConstants {
    /// The items that this code or error names.
    NamedIn(String),
    Everything,
}

/// What must stay constant code, whatever the compiler says.
pub struct KeptConstant {
    pub doctests: DoctestConstants,
    /// Set where computing a value at run time may differ from the compiler's doing so.
    pub computed_values: bool,
}

impl KeptConstant {
    pub fn named_in(doctests: String) -> Self {
        Self { doctests: DoctestConstants::NamedIn(doctests), computed_values: false }
    }
}

pub(super) struct Thaw<'a> {
    catalog: &'a Catalog,
    graph: ConstantGraph<'a>,
    /// The mutants that may be measured, for each item that can thaw.
    members: BTreeMap<ConstantId, Vec<Ordinal>>,
    frozen: BTreeSet<ConstantId>,
    /// Edits of a value that do not compile beside it, or that are known to change it.
    refused: BTreeSet<Ordinal>,
    /// Whether a build has succeeded, so that any trials still waiting are in uncompiled code.
    has_built: bool,
}

impl<'a> Thaw<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        kept: &KeptConstant,
        is_wanted: impl Fn(Ordinal) -> bool,
    ) -> Self {
        let (graph, mut members) = (ConstantGraph::of(catalog), BTreeMap::new());
        for (id, constant) in catalog.constants().filter(|(_, it)| !matches!(it.form, Form::Fixed))
        {
            let mut copied = 0;
            let fits = |&mutant: &Ordinal| {
                !constant.is_a_value()
                    || constant.copied_for(catalog.edit(mutant).span).is_some_and(|code| {
                        copied += code.len();
                        copied <= MAX_COPIED_BYTES
                    })
            };
            let wanted = catalog.mutants_in(id.0, constant).filter(|&it| is_wanted(it));
            members.insert(id, wanted.filter(fits).collect());
        }
        let (frozen, refused) = (BTreeSet::new(), BTreeSet::new());
        let mut thaw = Self { catalog, graph, members, frozen, refused, has_built: false };
        // Freeze at once the items that constants or doctests need, which saves a failed build.
        let values = catalog.constants().filter(|(_, it)| !it.is_a_function());
        let mut needed: Vec<_> = values.flat_map(|(id, _)| thaw.needed_for(id, kept)).collect();
        match &kept.doctests {
            DoctestConstants::NamedIn(code) if code.is_empty() => {}
            DoctestConstants::NamedIn(code) => {
                needed.extend(thaw.graph.named_in(code));
                // A test that expects an error would take that of a missed use for its own.
                let may_be_missed = |it: &Constant| matches!(it.form, Form::Associated(value) if value.users == Users::Anywhere);
                needed.extend(catalog.constants().filter(|it| may_be_missed(it.1)).map(|it| it.0));
            }
            DoctestConstants::Everything => needed.extend(thaw.members.keys()),
        }
        thaw.freeze(needed);
        thaw
    }

    /// What must stay constant code for the sake of one value.
    fn needed_for(&self, id: ConstantId, kept: &KeptConstant) -> Vec<ConstantId> {
        let (value, graph) = (self.catalog.constant(id), &self.graph);
        let is_unsure = kept.computed_values && value.may_fail();
        let used = |is_needed: fn(Form) -> bool| {
            let used = graph.reached_from(graph.used_by(id).collect()).into_iter();
            used.filter(|&it| it != id && is_needed(self.catalog.constant(it).form)).collect()
        };
        match value.form {
            Form::Computed(_) if is_unsure || graph.needs_the_compiler(id) => vec![id],
            Form::Value(_) | Form::Computed(_) if !is_unsure && self.can_follow_others(id) => {
                used(|form| matches!(form, Form::Associated(_)))
            }
            Form::Computed(_) => used(|form| !matches!(form, Form::Function { .. })),
            _ => graph.evidently_used_by(id),
        }
    }

    /// Whether a value can be computed from thawed ones. A copy of a function would still hold its
    /// local constants as they are.
    fn can_follow_others(&self, id: ConstantId) -> bool {
        let (code, bodies) = (self.catalog.constant(id).code, &self.catalog.files[id.0].bodies);
        let item = self.catalog.constant(id).value().map_or(code, |it| it.item);
        code.len() <= MAX_BYTES_RUN_AT_START
            && self.graph.used_by(id).next().is_some()
            && !bodies.iter().any(|body| body.item != item && body.item.contains(item))
            && self.graph.has_a_turn_of_its_own(id)
    }

    /// Gives the mutants of thawed items a switch, and takes out those of frozen items.
    pub(super) fn apply(&self, blueprint: &mut Blueprint) {
        // An edit must be seen to compile as constant code, so what it uses cannot thaw yet.
        let mut on_trial = self.on_trial(blueprint);
        let waiting = self.graph.reached_from(on_trial.clone());
        // A `const fn` that reads a thawed value still compiles.
        on_trial.retain(|&id| self.catalog.constant(id).is_computed());
        let waiting_values = self.graph.reached_from(on_trial);
        for (id, mutants) in &self.members {
            let is_frozen = self.frozen.contains(id);
            for &mutant in mutants {
                let kind = &mut blueprint.kinds[mutant.index()];
                match self.catalog.constant(*id).form {
                    Form::Function { .. } | Form::Computed(_)
                        if is_frozen || waiting.contains(id) =>
                    {
                        *kind = SwitchKind::Absent
                    }
                    Form::Value(_) | Form::Associated(_) if self.refused.contains(&mutant) => {}
                    Form::Value(_) if !is_frozen && waiting_values.contains(id) => {}
                    Form::Value(_) | Form::Associated(_) if !is_frozen => {
                        *kind = SwitchKind::Narrow
                    }
                    Form::Value(value) if value.is_scalar => {
                        blueprint.compared.insert(mutant);
                    }
                    _ => {}
                }
            }
        }
    }

    /// The items with an edit on trial, unless that is known to be in uncompiled code.
    fn on_trial(&self, blueprint: &Blueprint) -> Vec<ConstantId> {
        let tried =
            blueprint.trials.values().filter(|_| !self.has_built).map(|trial| match trial {
                Trial::Beside(mutants) => mutants[0],
                Trial::InPlace(mutant) => *mutant,
            });
        let tried: BTreeSet<_> = tried.collect();
        let members = self.members.iter().filter(|(_, it)| it.iter().any(|it| tried.contains(it)));
        members.map(|(id, _)| *id).collect()
    }

    /// Notes a build that succeeded, and says whether it held back items that can thaw now.
    pub(super) fn was_waiting(&mut self, built: &Blueprint) -> bool {
        let was_waiting = !self.on_trial(built).is_empty();
        self.has_built = true;
        was_waiting
    }

    /// Freezes the items that a failed build needed as constants, and returns whether there were
    /// any. The build's other errors may then follow from that.
    pub(super) fn learn_needs(
        &mut self,
        tried: &Blueprint,
        findings: &Findings,
        diagnostics: &[Diagnostic],
    ) -> bool {
        let Thawed { items: thawed, at_start } = Thawed::of(self.catalog, tried);
        let errors = diagnostics.iter().filter(|it| it.level == DiagnosticLevel::Error);
        let mut needed: Vec<_> = errors.flat_map(|error| self.needed_by(error, &thawed)).collect();
        // A value whose code does not compile in a function can still be switched as a constant.
        for &id in &at_start {
            if let Form::Value(value) = self.catalog.constant(id).form
                && findings.has_failed_in(id.0, value.item)
            {
                needed.extend(self.graph.evidently_used_by(id));
            }
        }
        needed.extend(thawed.iter().filter(|&&id| match self.catalog.constant(id).form {
            Form::Value(_) if at_start.contains(&id) => false,
            Form::Value(value) | Form::Associated(value) => {
                findings.failed_scaffolds.contains(&(id.0, value.item.start))
            }
            Form::Computed(value) => {
                let mut faults = findings.faults.iter().filter(|(body, _)| body.file == id.0);
                findings.failed_scaffolds.contains(&(id.0, value.item.start))
                    || faults.any(|(_, it)| it.elsewhere.iter().any(|&it| value.item.contains(it)))
            }
            Form::Function { .. } | Form::Fixed => false,
        }));
        // Where no unedited copy compiles beside a failed trial, the fault may be a thawed value's.
        for id in findings.doubted_trials(tried) {
            let named =
                self.graph.named_in(self.catalog.files[id.file].text(self.catalog.body(id).item));
            needed.extend(
                named.filter(|it| {
                    thawed.contains(it) && !self.catalog.constant(*it).is_a_function()
                }),
            );
        }
        self.freeze(needed)
    }

    pub(super) fn has_refused(&self, mutant: Ordinal) -> bool {
        self.refused.contains(&mutant)
    }

    /// Whether all constants of this name are sure to stay constants.
    pub(super) fn leaves_alone(&self, name: &str) -> bool {
        let mut used = self.graph.reached_from(self.graph.named_in(name).collect()).into_iter();
        used.all(|id| self.frozen.contains(&id) || self.members[&id].is_empty())
    }

    /// Gives up on these edits of values. Returns whether any of them was still in use.
    pub(super) fn refuse(&mut self, mutants: &BTreeSet<Ordinal>) -> bool {
        let before = self.refused.len();
        self.refused.extend(mutants);
        self.refused.len() > before
    }

    fn needed_by(&self, error: &Diagnostic, thawed: &BTreeSet<ConstantId>) -> Vec<ConstantId> {
        let code = error.code.as_ref().map_or("", |code| code.code.as_str());
        let quoted = error.message.split('`').nth(1).unwrap_or_default();
        if let Some(name) = words(&error.message).find_map(|word| word.strip_prefix(GETTER)) {
            return self.graph.named_in(name).collect();
        }
        if code == NOT_CONST {
            let named = self.graph.named_in(words(quoted).last().unwrap_or_default());
            let named: Vec<_> = named.filter(|id| thawed.contains(id)).collect();
            let is_its_owner = |id: &ConstantId| {
                words(quoted).any(|word| self.catalog.constant(*id).owner.as_deref() == Some(word))
            };
            let owned: Vec<_> = named.iter().copied().filter(is_its_owner).collect();
            return if owned.is_empty() { named } else { owned };
        }
        let marked = error.spans.iter().filter(|it| it.is_primary).flat_map(marked_text);
        let said =
            marked.fold(quoted.to_owned(), |said, line| said + " " + &line).replace(GETTER, "");
        let named = self.graph.named_in(&said).filter(|_| NOT_A_CONSTANT.contains(&code));
        named
            .filter(|id| thawed.contains(id) && !self.catalog.constant(*id).is_a_function())
            .collect()
    }

    /// Freezes the item around a mutant that breaks the build in a way no diagnostic explains.
    pub(super) fn freeze_around(&mut self, mutant: Ordinal) -> bool {
        let around = self.members.iter().filter(|(_, mutants)| mutants.contains(&mutant));
        self.freeze(around.map(|(id, _)| *id).collect())
    }

    /// Returns whether any item was not frozen yet. What frozen code names is frozen with it.
    fn freeze(&mut self, mut waiting: Vec<ConstantId>) -> bool {
        let before = self.frozen.len();
        while let Some(id) = waiting.pop() {
            match self.catalog.constant(id).form {
                _ if !self.frozen.insert(id) => {}
                Form::Function { .. } => waiting.extend(self.graph.used_by(id)),
                _ => waiting.extend(self.graph.evidently_used_by(id)),
            }
        }
        self.frozen.len() > before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unswitched(written_type: &str, [open, close]: [&str; 2]) -> usize {
        let (padding, flags) = (" ".repeat(MAX_COPIED_BYTES / 64), "true,".repeat(100));
        let source = format!("const VALUE: {written_type} = {open}{padding}{flags}{close};");
        let catalog = crate::tests::survey(&[("lib.rs", &source)]);
        let mut blueprint = Blueprint::of_kinds(vec![SwitchKind::Absent; 100]);
        Thaw::new(&catalog, &KeptConstant::named_in(String::new()), |_| true).apply(&mut blueprint);
        blueprint.layout().absent.len()
    }

    #[test]
    fn a_value_has_only_as_many_switches_as_it_may_have_copies_and_a_table_copies_a_row() {
        assert_eq!(unswitched("&Flags", ["&Flags(", ")"]), 100 - 63);
        assert_eq!(unswitched("&[bool]", ["&[", "]"]), 0);
        assert_eq!(unswitched("[[bool; 100]; 1]", ["[[", "]]"]), 0);
    }
}
