//! The text that takes the place of a thawed constant, and that compares a frozen one's edits.

use mutare_schema::Ordinal;

use super::splice::{Layer, Origin, Splices, Text};
use crate::metamutant::blueprint::{Blueprint, SwitchKind};
use crate::survey::{Catalog, Constant, File, Form, Value};
use crate::syntax::Span;

/// Has the function in the static that follows called before `main`.
const AT_START: &str = "#[used] \
    #[cfg_attr(target_vendor = \"apple\", unsafe(link_section = \"__DATA,__mod_init_func\"))] \
    #[cfg_attr(not(target_vendor = \"apple\"), unsafe(link_section = \".init_array\"))]";

/// The mutants behind the switch of a thawed value. The first gives it its number.
pub(crate) fn branches(
    catalog: &Catalog,
    blueprint: &Blueprint,
    file: usize,
    constant: &Constant,
) -> Vec<Ordinal> {
    let is_a_value = matches!(constant.form, Form::Value(_));
    let mutants = catalog.mutants_in(file, constant).filter(|_| is_a_value);
    mutants.filter(|mutant| blueprint.kinds[mutant.index()] != SwitchKind::Absent).collect()
}

pub(crate) struct StandIn<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) file: &'a File,
    pub(crate) constant: &'a Constant,
    pub(crate) value: Value,
}

impl StandIn<'_> {
    /// The name becomes that of a foreign static, which any code may read and the compiler cannot.
    /// The variable behind it is given the edited value when the program starts.
    pub(crate) fn switch(&self, splices: &mut Splices, mutants: &[Ordinal]) {
        let Some(&first) = mutants.first() else { return };
        let Value { item, keyword, written_type, .. } = self.value;
        let (scaffold, written) = (Origin::Scaffold(item.start), self.written_type());
        // One program can hold a crate twice, as its unit tests and as a dependency.
        let symbol = format!(
            "concat!(\"__mutare_{}_\", module_path!(), cfg!(test))",
            self.catalog.map[first].id.short()
        );
        let declaration = format!("unsafe extern \"C\" {{ #[link_name = {symbol}] ");
        splices.replace(keyword, Text::of(scaffold, "safe static"));
        let definition = format!(
            "{written}; }} {}const _: () = {{ #[unsafe(export_name = {symbol})] \
             static mut __MUTARE: {written}{}",
            self.condition(first),
            "\n".repeat(written_type.text(&self.file.source.text).matches('\n').count()),
        );
        splices.replace(written_type, Text::of(scaffold, &definition));

        // If the control compiles, an arm that does not has only its edit to blame.
        let start = format!(
            " const __MUTARE_CONTROL: {written} = {}; \
             extern \"C\" fn __mutare_start() {{ let __mutare_value = match __mutare::at({}) {{",
            self.folded(Splices::default(), self.constant.code),
            first.0
        );
        let mut after = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(mutants) {
            let arm = format!(" {branch} => {{ {} __MUTARE_EDITED }}", self.edited(mutant));
            after.push(Origin::Branch(mutant), &arm);
        }
        // Only a `Copy` value can be taken from behind a reference.
        let end = format!(
            " _ => return }}; unsafe {{ __MUTARE = *&__mutare_value }} }} \
             {AT_START} static __MUTARE_START: extern \"C\" fn() = __mutare_start; }};"
        );
        splices.wrap(
            item,
            Layer::Copies,
            Text::of(scaffold, &declaration),
            after.and(scaffold, &end),
        );
    }

    /// Each compiles only if its edit leaves the value as it is.
    pub(crate) fn compare(&self, splices: &mut Splices, mutants: impl Iterator<Item = Ordinal>) {
        let mut after = Text::default();
        for mutant in mutants {
            let comparison = format!(
                " {}const _: [(); 1] = [(); {{ {} __MUTARE_EDITED == {} }} as usize];",
                self.condition(mutant),
                self.edited(mutant),
                self.constant.name
            );
            after.push(Origin::Branch(mutant), &comparison);
        }
        splices.wrap(self.value.item, Layer::Copies, Text::default(), after);
    }

    fn edited(&self, mutant: Ordinal) -> String {
        let mut splices = Splices::default();
        self.catalog.edit(mutant).changes.iter().for_each(|change| splices.change(change));
        let value = self.folded(splices, self.constant.code);
        format!("const __MUTARE_EDITED: {} = {value};", self.written_type())
    }

    /// A foreign static has no lifetime elision.
    fn written_type(&self) -> String {
        let written = self.folded(Splices::default(), self.value.written_type);
        let named = written.replace("'_", "'static");
        let mut spelled = String::new();
        for piece in named.split_inclusive('&') {
            if spelled.ends_with('&') && !piece.trim_start().starts_with('\'') {
                spelled.push_str("'static ");
            }
            spelled.push_str(piece);
        }
        spelled
    }

    fn folded(&self, mut splices: Splices, span: Span) -> String {
        splices.fold(&self.file.source.folds, span);
        splices.apply(&self.file.source.text, span).string
    }

    fn condition(&self, mutant: Ordinal) -> &str {
        &self.file.conditions[self.catalog.edit(mutant).condition]
    }
}
