//! The function that holds the switch of an associated constant, and the calls that replace its uses.

use std::collections::BTreeSet;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::metamutant::readers;
use crate::survey::{Catalog, Constant, ConstantId, File, Form, PathUse, Value};
use crate::syntax::Change;

/// In front of the constant's name, it gives the function's.
pub const GETTER: &str = "__mutare_get_";

/// What becomes of the file's uses of thawed associated constants, in order.
pub(super) fn calls(catalog: &Catalog, thawed: &BTreeSet<ConstantId>, file: &File) -> Vec<Change> {
    let thawed = thawed.iter().map(|&id| catalog.constant(id));
    let associated = thawed.filter(|it| matches!(it.form, Form::Associated(_)));
    let names: BTreeSet<_> = associated.map(|it| (it.owner.as_ref(), &it.name)).collect();
    let uses = file.path_uses.iter().filter(|it| names.contains(&(Some(&it.owner), &it.name)));
    let call = |PathUse { span, name, .. }: &PathUse| {
        let path = file.text(*span).trim_end_matches(name.as_str());
        // A place, so that a borrow of it lasts as long as one of the constant.
        Change::new(*span, format!("(*{path}{GETTER}{name}())"))
    };
    uses.map(call).collect()
}

impl Renderer<'_> {
    /// The constant stays, as deprecated, so that the compiler tells of any use that is left.
    pub(super) fn getter(&mut self, constant: &Constant, value: Value, position: usize) {
        let mutants = self.blueprint.branches(self.catalog, self.index, constant);
        let Some(first) = mutants.first() else { return };
        let (scaffold, name) = (Origin::Scaffold(value.item.start), &constant.name);
        let (condition, written) =
            (&self.file.conditions[value.condition], self.static_type(value.written_type));
        // Only a `Copy` value can be taken from behind a reference.
        let start = format!(
            " {condition}pub fn {GETTER}{name}() -> &'static {written} {{ \
             let _: {written} = *&Self::{name}; match __mutare::at({}) {{",
            first.0
        );
        let mut after = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(&mutants) {
            let edited = self.copy(constant.code, &self.catalog.edit(mutant).changes, &[]);
            let arm = format!(
                " {branch} => &const {{ let __mutare_value: {written} = {edited}; __mutare_value }},"
            );
            after.push(Origin::Branch(mutant), &arm);
        }
        after.push(scaffold, &format!(" _ => &Self::{name} }} }}"));
        let before = Text::of(scaffold, &readers::attribute((self.index, position)));
        self.splices.wrap(value.item, Layer::Copies, before, after);
    }
}
