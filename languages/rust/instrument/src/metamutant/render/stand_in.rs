//! The text that takes the place of a thawed constant, and that compares a frozen one's edits.

use mutare_schema::Ordinal;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::survey::{Constant, Value};

/// Attributes for a static that holds a function, to have that function called before `main`.
const AT_START: &str = "#[used] \
    #[cfg_attr(target_vendor = \"apple\", unsafe(link_section = \"__DATA,__mod_init_func\"))] \
    #[cfg_attr(not(target_vendor = \"apple\"), unsafe(link_section = \".init_array\"))]";

impl Renderer<'_> {
    /// Turns a thawed constant into a foreign static, which any code may read and the compiler
    /// cannot. The variable behind it is given the edited value when the program starts.
    pub(super) fn stand_in(&mut self, constant: &Constant, value: Value) {
        let mutants = self.blueprint.branches(self.catalog, self.index, constant);
        let Some(&first) = mutants.first() else { return };
        let Value { item, keyword, written_type, .. } = value;
        let (scaffold, written) = (Origin::Scaffold(item.start), self.static_type(value));
        // One program can hold a crate twice, as its unit tests and as a dependency.
        let id = self.catalog.map[first].id.short();
        let symbol = format!("concat!(\"__mutare_{id}_\", module_path!(), cfg!(test))");
        let declaration = format!("unsafe extern \"C\" {{ #[link_name = {symbol}] ");
        self.splices.replace(keyword, Text::of(scaffold, "safe static"));
        let definition = format!(
            "{written}; }} {}const _: () = {{ #[unsafe(export_name = {symbol})] \
             static mut __MUTARE: {written}{}",
            self.condition(first),
            "\n".repeat(self.file.text(written_type).matches('\n').count()),
        );
        self.splices.replace(written_type, Text::of(scaffold, &definition));

        // If the control compiles, an arm that does not has only its edit to blame.
        let start = format!(
            " const __MUTARE_CONTROL: {written} = {}; \
             extern \"C\" fn __mutare_start() {{ let __mutare_value = match __mutare::at({}) {{",
            self.copy(constant.code, &[], &[]),
            first.0
        );
        let mut after = Text::of(scaffold, &start);
        for (branch, mutant) in (1..).zip(mutants) {
            let edited = self.edited(constant, value, mutant);
            let arm = format!(" {branch} => {{ {edited} __MUTARE_EDITED }}");
            after.push(Origin::Branch(mutant), &arm);
        }
        // Only a `Copy` value can be taken from behind a reference.
        let end = format!(
            " _ => return }}; unsafe {{ __MUTARE = *&__mutare_value }} }} \
             {AT_START} static __MUTARE_START: extern \"C\" fn() = __mutare_start; }};"
        );
        after.push(scaffold, &end);
        self.splices.wrap(item, Layer::Copies, Text::of(scaffold, &declaration), after);
    }

    /// Adds an item for each compared edit, which compiles only if the edit keeps the value.
    pub(super) fn compare_edits(&mut self, constant: &Constant, value: Value) {
        let mut after = Text::default();
        let mutants = self.catalog.mutants_in(self.index, constant);
        for mutant in mutants.filter(|it| self.blueprint.compared.contains(it)) {
            let (condition, edited) =
                (self.condition(mutant), self.edited(constant, value, mutant));
            let is_equal = format!("{{ {edited} __MUTARE_EDITED == {} }}", constant.name);
            let item = format!(" {condition}const _: [(); 1] = [(); {is_equal} as usize];");
            after.push(Origin::Branch(mutant), &item);
        }
        self.splices.wrap(value.item, Layer::Copies, Text::default(), after);
    }

    fn edited(&self, constant: &Constant, value: Value, mutant: Ordinal) -> String {
        let code = self.copy(constant.code, &self.catalog.edit(mutant).changes, &[]);
        format!("const __MUTARE_EDITED: {} = {code};", self.static_type(value))
    }

    /// The value's type with each lifetime spelled out, since a foreign static has no elision.
    fn static_type(&self, value: Value) -> String {
        let named = self.copy(value.written_type, &[], &[]).replace("'_", "'static");
        let mut spelled = String::new();
        for piece in named.split_inclusive('&') {
            if spelled.ends_with('&') && !piece.trim_start().starts_with('\'') {
                spelled.push_str("'static ");
            }
            spelled.push_str(piece);
        }
        spelled
    }
}
