//! Moving constants and `const fn` to run time, where a switch can change them.
//!
//! A thawed `const fn` loses its keyword, and a thawed constant becomes a variable. If the compiler
//! needs either after all it says so, and the item is frozen again: its mutants are plain edits.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_schema::Ordinal;

use crate::metamutant::blueprint::{Blueprint, MAX_COPIED_BYTES, SwitchKind, Trial};
use crate::metamutant::diagnose::Findings;
use crate::survey::{Catalog, Constant, Form};
use crate::syntax::words;

/// A call that is not allowed in constant code.
const NOT_CONST: &str = "E0015";
/// A variable where only a constant will do: in constant code, a pattern, a generic argument, or
/// a temporary that must be promoted or changed.
const NOT_A_CONSTANT: &[&str] =
    &["E0080", "E0158", "E0515", "E0530", "E0532", "E0573", "E0596", "E0716", "E0747"];

/// A file, and a position in its constants.
pub(in crate::metamutant) type ConstantId = (usize, usize);

/// What doctests, which are compiled after the search, are known to need as constant code.
pub enum Needs {
    /// The items that this code or error names.
    NamedIn(String),
    Everything,
}

pub(super) struct Thaw<'a> {
    catalog: &'a Catalog,
    by_name: BTreeMap<&'a str, Vec<ConstantId>>,
    /// The mutants that may be measured, in each constant that has some.
    members: BTreeMap<ConstantId, Vec<Ordinal>>,
    frozen: BTreeSet<ConstantId>,
    /// Edits of a value that do not compile beside it, or that are known to change it.
    refused: BTreeSet<Ordinal>,
    /// Whether a build has succeeded, so that the trials still waiting are in code that is left out.
    has_built: bool,
}

impl<'a> Thaw<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        doctests: &Needs,
        is_wanted: impl Fn(Ordinal) -> bool,
    ) -> Self {
        let (mut by_name, mut members) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (id, constant) in all(catalog) {
            if matches!(constant.form, Form::Fixed) {
                continue;
            }
            by_name.entry(constant.name.as_str()).or_default().push(id);
            let room = match constant.form {
                Form::Value(_) => MAX_COPIED_BYTES / constant.code.len(),
                Form::Function { .. } | Form::Fixed => usize::MAX,
            };
            let wanted = catalog.mutants_in(id.0, constant).filter(|&it| is_wanted(it));
            members.insert(id, wanted.take(room).collect());
        }
        let (frozen, refused) = (BTreeSet::new(), BTreeSet::new());
        let mut thaw = Self { catalog, by_name, members, frozen, refused, has_built: false };
        // What is evidently needed would only cost a build to find out.
        let values = all(catalog).filter(|(_, it)| !matches!(it.form, Form::Function { .. }));
        let mut needed: Vec<_> = values.flat_map(|(id, _)| thaw.evidently_used_by(id)).collect();
        match doctests {
            Needs::NamedIn(error) => needed.extend(thaw.named_in(error)),
            Needs::Everything => needed.extend(thaw.members.keys()),
        }
        thaw.freeze(needed);
        thaw
    }

    /// Seats the mutants of thawed items, and takes out those of frozen ones.
    pub(super) fn apply(&self, blueprint: &mut Blueprint) {
        // An edit must be seen to compile as constant code, so no function thaws before that.
        let is_too_early = !self.has_built && self.is_trying_a_function(blueprint);
        for (id, mutants) in &self.members {
            let is_frozen = self.frozen.contains(id);
            for &mutant in mutants {
                let kind = &mut blueprint.kinds[mutant.index()];
                match self.constant(*id).form {
                    Form::Function { .. } if is_frozen || is_too_early => {
                        *kind = SwitchKind::Absent
                    }
                    Form::Value(_) if self.refused.contains(&mutant) => {}
                    Form::Value(_) if !is_frozen => *kind = SwitchKind::Narrow,
                    Form::Value(value) if value.is_scalar => {
                        blueprint.compared.insert(mutant);
                    }
                    Form::Function { .. } | Form::Value(_) | Form::Fixed => {}
                }
            }
        }
    }

    fn is_trying_a_function(&self, blueprint: &Blueprint) -> bool {
        blueprint.trials.keys().any(|id| self.catalog.files[id.file].bodies[id.body].is_const)
    }

    /// Notes a build that succeeded, and says whether it held back functions that can thaw now.
    pub(super) fn was_waiting(&mut self, built: &Blueprint) -> bool {
        !std::mem::replace(&mut self.has_built, true) && self.is_trying_a_function(built)
    }

    /// Whether an item had to be frozen. The build's other errors may then follow from that.
    pub(super) fn learn_needs(
        &mut self,
        tried: &Blueprint,
        findings: &Findings,
        diagnostics: &[Diagnostic],
    ) -> bool {
        let thawed = thawed(self.catalog, tried);
        let errors = diagnostics.iter().filter(|it| it.level == DiagnosticLevel::Error);
        let mut needed: Vec<_> = errors.flat_map(|error| self.needed_by(error, &thawed)).collect();
        needed.extend(thawed.iter().filter(|&&id| match self.constant(id).form {
            Form::Value(value) => findings.failed_scaffolds.contains(&(id.0, value.item.start)),
            Form::Function { .. } | Form::Fixed => false,
        }));
        // Where no unedited copy compiles beside a failed trial, the fault may be a thawed value's.
        let doubted = tried.trials.iter().filter(|(id, trial)| match trial {
            Trial::Beside(_) => findings.failed_controls.contains(id),
            Trial::InPlace(mutant) => findings.failed_trials.contains(mutant),
        });
        for (id, _) in doubted {
            let file = &self.catalog.files[id.file];
            let named = self.named_in(file.bodies[id.body].item.text(&file.source.text));
            needed.extend(named.filter(|it| thawed.contains(it) && self.is_a_value(*it)));
        }
        self.freeze(needed)
    }

    /// Whether any of these edits of values was not refused yet.
    pub(super) fn refuse(&mut self, mutants: &BTreeSet<Ordinal>) -> bool {
        let before = self.refused.len();
        self.refused.extend(mutants);
        self.refused.len() > before
    }

    fn needed_by(&self, error: &Diagnostic, thawed: &BTreeSet<ConstantId>) -> Vec<ConstantId> {
        let code = error.code.as_ref().map_or("", |code| code.code.as_str());
        let quoted = error.message.split('`').nth(1).unwrap_or_default();
        if code == NOT_CONST {
            let named = self.named_in(words(quoted).last().unwrap_or_default());
            let named: Vec<_> = named.filter(|id| thawed.contains(id)).collect();
            let is_its_owner = |id: &ConstantId| {
                words(quoted).any(|word| self.constant(*id).owner.as_deref() == Some(word))
            };
            let owned: Vec<_> = named.iter().copied().filter(is_its_owner).collect();
            return if owned.is_empty() { named } else { owned };
        }
        let lines = error.spans.iter().filter(|it| it.is_primary).flat_map(|it| &it.text);
        let marked = lines.map(|line| {
            let letters = line.text.chars().take(line.highlight_end.saturating_sub(1));
            letters.skip(line.highlight_start.saturating_sub(1)).collect::<String>()
        });
        let said = marked.fold(quoted.to_owned(), |said, line| said + " " + &line);
        let named = self.named_in(&said).filter(|_| NOT_A_CONSTANT.contains(&code));
        named.filter(|id| thawed.contains(id) && self.is_a_value(*id)).collect()
    }

    /// For a mutant that breaks the build in a way that no diagnostic explains.
    pub(super) fn freeze_around(&mut self, mutant: Ordinal) -> bool {
        let around = self.members.iter().filter(|(_, mutants)| mutants.contains(&mutant));
        self.freeze(around.map(|(id, _)| *id).collect())
    }

    /// Whether any was not frozen yet. What a frozen function names must be frozen with it.
    fn freeze(&mut self, mut waiting: Vec<ConstantId>) -> bool {
        let before = self.frozen.len();
        while let Some(id) = waiting.pop() {
            if self.frozen.insert(id) && matches!(self.constant(id).form, Form::Function { .. }) {
                waiting.extend(self.named_by(id));
            }
        }
        self.frozen.len() > before
    }

    fn constant(&self, (file, position): ConstantId) -> &'a Constant {
        &self.catalog.files[file].constants[position]
    }

    fn is_a_value(&self, id: ConstantId) -> bool {
        matches!(self.constant(id).form, Form::Value(_))
    }

    /// A method counts only beside its type's name, since too many are called `new`.
    fn evidently_used_by(&self, user: ConstantId) -> Vec<ConstantId> {
        let mut named = self.named_by(user);
        named.retain(|&id| match &self.constant(id).owner {
            Some(owner) if owner.starts_with(char::is_uppercase) => {
                let is_its_own = self.constant(user).owner.as_ref() == Some(owner);
                words(self.code(user)).any(|word| word == owner || is_its_own && word == "Self")
            }
            _ => true,
        });
        named
    }

    fn code(&self, id: ConstantId) -> &'a str {
        self.constant(id).code.text(&self.catalog.files[id.0].source.text)
    }

    fn named_by(&self, id: ConstantId) -> Vec<ConstantId> {
        self.named_in(self.code(id)).collect()
    }

    fn named_in(&self, code: &str) -> impl Iterator<Item = ConstantId> {
        words(code).filter_map(|word| self.by_name.get(word)).flatten().copied()
    }
}

/// The items that hold a switch, and each `const fn` that may call one of those. It follows from
/// the seats alone, so a worker that has the layout thaws the same ones.
pub(in crate::metamutant) fn thawed(
    catalog: &Catalog,
    blueprint: &Blueprint,
) -> BTreeSet<ConstantId> {
    let is_a_function = |constant: &Constant| matches!(constant.form, Form::Function { .. });
    let mut callers = BTreeMap::<_, Vec<_>>::new();
    for (id, function) in all(catalog).filter(|(_, constant)| is_a_function(constant)) {
        for word in words(function.code.text(&catalog.files[id.0].source.text)) {
            callers.entry(word).or_default().push((id, function));
        }
    }
    let is_switched = |mutant: Ordinal| blueprint.kinds[mutant.index()] != SwitchKind::Absent;
    let mut waiting: Vec<_> =
        all(catalog).filter(|(id, it)| catalog.mutants_in(id.0, it).any(is_switched)).collect();
    let mut thawed = BTreeSet::new();
    while let Some((id, constant)) = waiting.pop() {
        if thawed.insert(id) && is_a_function(constant) {
            waiting.extend(callers.get(constant.name.as_str()).into_iter().flatten());
        }
    }
    thawed
}

fn all(catalog: &Catalog) -> impl Iterator<Item = (ConstantId, &Constant)> {
    catalog.files.iter().enumerate().flat_map(|(index, file)| {
        file.constants.iter().enumerate().map(move |(position, it)| ((index, position), it))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_has_only_as_many_switches_as_it_may_have_copies() {
        let (padding, flags) = (" ".repeat(MAX_COPIED_BYTES / 64), "true,".repeat(100));
        let source = format!("const TABLE: &[bool] = &[{padding}{flags}];");
        let catalog = crate::tests::survey(&[("lib.rs", &source)]);
        let mut blueprint = Blueprint::of_kinds(vec![SwitchKind::Absent; 100]);
        Thaw::new(&catalog, &Needs::NamedIn(String::new()), |_| true).apply(&mut blueprint);
        assert_eq!(blueprint.layout().absent.len(), 100 - 63);
    }
}
