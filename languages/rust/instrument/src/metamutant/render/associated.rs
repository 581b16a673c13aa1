//! The function that holds the switch of an associated constant, and the calls that replace its uses.

use std::collections::BTreeSet;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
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
    /// The constant stays, but fails wherever it is evaluated. So no use that is left compiles, even one
    /// that a derive has made up.
    pub(super) fn getter(&mut self, constant: &Constant, value: Value) {
        let mutants = self.blueprint.branches(self.catalog, self.index, constant);
        let Some(first) = mutants.first() else { return };
        let (scaffold, name) = (Origin::Scaffold(value.item.start), &constant.name);
        let (condition, written) =
            (&self.file.conditions[value.condition], self.static_type(value.written_type));
        // Only a `Copy` value can be taken from behind a reference.
        let start = format!(
            " {condition}pub fn {GETTER}{name}() -> &'static {written} {{ \
             let _ = |it: &{written}| -> {written} {{ *it }}; match __mutare::at({}) {{",
            first.0
        );
        let arm = |label: &str, changes: &[Change]| {
            let code = self.copy(constant.code, changes, &[]);
            format!(
                " {label} => &const {{ let __mutare_value: {written} = {code}; __mutare_value }},"
            )
        };
        let mut after = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(&mutants) {
            let edited = arm(&format!("{branch}"), &self.catalog.edit(mutant).changes);
            after.push(Origin::Branch(mutant), &edited);
        }
        after.push(scaffold, &(arm("_", &[]) + " } }"));
        let [open, close] = ["{ let _ = [(); 0][0]; ", " }"].map(|it| Text::of(scaffold, it));
        self.splices.wrap(constant.code, Layer::Kept, open, close);
        self.splices.wrap(value.item, Layer::Copies, Text::default(), after);
    }
}
