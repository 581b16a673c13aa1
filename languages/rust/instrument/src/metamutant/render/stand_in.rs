//! The text that takes the place of a thawed constant, and that compares a frozen one's edits.

use mutare_schema::Ordinal;

use super::Renderer;
use super::at_start::{Stage, call_at};
use super::splice::{Layer, Origin, Text};
use crate::compiler::IN_A_BINARY;
use crate::metamutant::readers;
use crate::survey::{BorrowedArray, Constant, Table, Value};
use crate::syntax::Span;

impl Renderer<'_> {
    /// Turns a thawed constant into a foreign static, which any code may read and the compiler
    /// cannot. `variable` follows the name of what stands behind it, and `after` follows the item.
    pub(super) fn make_foreign(
        &mut self,
        value: Value,
        position: usize,
        id: &str,
        variable: &str,
        mut after: Text,
    ) {
        let Value { item, keyword, written_type, .. } = value;
        let (scaffold, written) = (Origin::Scaffold(item.start), self.static_type(written_type));
        if !value.is_static {
            // Each use of a constant is a new value, so a variable can stand in only for one that has
            // no cell and no destructor. Only such a value lasts when it is borrowed.
            let check = format!(
                " fn __mutare_lasts() -> &'static __mutare::Option<{written}> {{ \
                 const __MUTARE_ANY: __mutare::Option<{written}> = __mutare::any(); &__MUTARE_ANY }}"
            );
            after.push(scaffold, &check);
        }
        let mut attribute = String::new();
        if self.readers.0.contains_key(&(self.index, position)) {
            attribute = readers::attribute((self.index, position));
            let name = &self.file.constants[position].name;
            after.push(scaffold, &format!(" fn __mutare_read() {{ let _ = &{name}; }}"));
        }
        // One program can hold a module twice: as its own, and in a library of the same name.
        let symbol =
            format!("concat!(\"__mutare_{id}_\", module_path!(), cfg!(any(test, {IN_A_BINARY})))");
        let declaration = format!("unsafe extern \"C\" {{ #[link_name = {symbol}] {attribute}");
        self.splices.replace(keyword, Text::of(scaffold, "safe static"));
        let definition = format!(
            "{written}; }} {}const _: () = {{ #[unsafe(export_name = {symbol})] \
             static mut __MUTARE: {variable}{}",
            self.file.conditions[value.condition],
            "\n".repeat(self.file.text(written_type).matches('\n').count()),
        );
        self.splices.replace(written_type, Text::of(scaffold, &definition));
        let (before, after) = (Text::of(scaffold, &declaration), after.and(scaffold, " };"));
        self.splices.wrap(item, Layer::Copies, before, after);
    }

    /// The variable is given the edited value when the program starts.
    pub(super) fn stand_in(&mut self, constant: &Constant, value: Value, position: usize) {
        let mutants = self.blueprint.branches(self.catalog, self.index, constant);
        let Some(&first) = mutants.first() else { return };
        let (variable, mut after) = match &constant.table {
            Some(table) => {
                let cell = self.tables.get(&(self.index, position)).copied();
                self.set_a_row(table, value, constant.code, &mutants, cell)
            }
            None => (
                self.static_type(value.written_type),
                self.set_the_value(constant, value, &mutants),
            ),
        };
        after.push(Origin::Scaffold(value.item.start), &call_at(Stage::Setting, "__mutare_start"));
        self.make_foreign(value, position, &self.catalog.map[first].id.short(), &variable, after);
    }

    /// The function `__mutare_start`, with a copy of the whole value for each edit.
    fn set_the_value(&self, constant: &Constant, value: Value, mutants: &[Ordinal]) -> Text {
        let scaffold = Origin::Scaffold(value.item.start);
        // If the control compiles, an arm that does not has only its edit to blame.
        let start = format!(
            " const __MUTARE_CONTROL: {} = {}; \
             extern \"C\" fn __mutare_start() {{ let __mutare_value = match __mutare::at({}) {{",
            self.static_type(value.written_type),
            self.copy(constant.code, &[], &[]),
            mutants[0].0
        );
        let mut text = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(mutants) {
            let edited = self.edited(constant, value, mutant);
            let arm = format!(" {branch} => {{ {edited} __MUTARE_EDITED }}");
            text.push(Origin::Branch(mutant), &arm);
        }
        // An assignment would drop the original, which a static never is.
        text.and(scaffold, " _ => return }; unsafe { (&raw mut __MUTARE).write(__mutare_value) } }")
    }

    /// The variable's type and value, and the function `__mutare_start`. That has the edited rows as
    /// data, so that its size is linear.
    fn set_a_row(
        &self,
        table: &Table,
        value: Value,
        code: Span,
        mutants: &[Ordinal],
        watching_cell: Option<u32>,
    ) -> (String, Text) {
        let (scaffold, row_type) =
            (Origin::Scaffold(value.item.start), self.static_type(table.row_type));
        let (array_type, array) =
            (self.array_type(table, value), table.borrowed.map_or(code, |it| it.code));
        let start = format!(
            " const __MUTARE_CONTROL: {array_type} = {}; const __MUTARE_ROWS: &[{row_type}] = &[",
            self.copy(array, &[], &[])
        );
        let (mut text, mut positions) = (Text::of(scaffold, &start), String::new());
        for &mutant in mutants {
            let (edit, position) = (self.catalog.edit(mutant), self.row_of(table, mutant));
            let mut edited = self.copy(table.rows[position].code, &edit.changes, &[]);
            if table.rows[position].may_fail {
                // The compiler reports only the first failure in each constant.
                edited = format!("{{ const __MUTARE_ROW: {row_type} = {edited}; __MUTARE_ROW }}");
            }
            text.push(Origin::Branch(mutant), &(edited + ","));
            positions += &format!("{position},");
        }
        let (written, rows) = (
            self.static_type(value.written_type),
            match watching_cell {
                Some(_) => {
                    format!("__mutare::Pages<{array_type}> = __mutare::Pages(__MUTARE_CONTROL);")
                }
                None => format!("{array_type} = __MUTARE_CONTROL;"),
            },
        );
        let (variable, place) = match table.borrowed {
            Some(_) => {
                let borrow = format!("&*(&raw const __MUTARE_ARRAY as *const {array_type})");
                let array = format!("static mut __MUTARE_ARRAY: {rows}");
                (format!("{written} = unsafe {{ {borrow} }}; {array}"), "&raw mut __MUTARE_ARRAY")
            }
            None => (rows, "&raw mut __MUTARE"),
        };
        let watch = watching_cell.map(|cell| format!("__mutare::watch({cell}, {place})"));
        let end = format!(
            "]; const __MUTARE_POSITIONS: &[usize] = &[{positions}]; \
             extern \"C\" fn __mutare_start() {{ unsafe {{ match __mutare::at({}) as usize {{ 0 => {{ {} }} \
             __mutare_branch => ({place} as *mut {row_type}).add(__MUTARE_POSITIONS[__mutare_branch - 1])\
             .copy_from(&__MUTARE_ROWS[__mutare_branch - 1], 1) }} }} }}",
            mutants[0].0,
            watch.unwrap_or_default(),
        );
        // The item's own value follows the variable.
        (format!("{variable} const _: {written}"), text.and(scaffold, &end))
    }

    pub(super) fn array_type(&self, table: &Table, value: Value) -> String {
        match table.borrowed {
            Some(BorrowedArray { element_type, length, .. }) => {
                format!("[{}; {length}]", self.static_type(element_type))
            }
            None => self.static_type(value.written_type),
        }
    }

    pub(super) fn row_of(&self, table: &Table, mutant: Ordinal) -> usize {
        table.position(self.catalog.edit(mutant).span).expect("only an edit of a row has a switch")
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
        format!("const __MUTARE_EDITED: {} = {code};", self.static_type(value.written_type))
    }

    /// A type with each lifetime spelled out, since a foreign static has no elision.
    pub(super) fn static_type(&self, written: Span) -> String {
        let named = self.copy(written, &[], &[]).replace("'_", "'static");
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
