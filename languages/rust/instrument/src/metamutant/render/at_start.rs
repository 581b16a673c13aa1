//! The text that runs before `main`, and the values that are computed there.

use mutare_rust_harness::computed_mark;
use mutare_schema::Ordinal;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::compiler::AT_START;
use crate::metamutant::constant_graph::{MAX_TURN, Turn};
use crate::survey::{Constant, Table, Value};
use crate::syntax::{Change, Span};

const KEEP: &str = " __mutare::keep(";
/// A static's value is never dropped, so the original that an edit replaces must not be either.
const SET_ASIDE: &str = " let __mutare_original = __mutare::MaybeUninit::new(__mutare_value);";
const TAKE_BACK: &str = "unsafe { __mutare_original.assume_init() }";

/// What happens before `main`, in this order.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Setting,
    Computing(Turn),
    /// A value may use another in a way that no name shows, and so come too early at first.
    ComputingAgain(Turn),
    Computed,
}

/// A static that has `function` called before `main`.
pub(super) fn call_at(stage: Stage, function: &str) -> String {
    // The C library keeps the numbers up to 100.
    let priority = 101
        + match stage {
            Stage::Setting => 0,
            Stage::Computing(Turn(turn)) => turn,
            Stage::ComputingAgain(Turn(turn)) => MAX_TURN.0 + turn,
            Stage::Computed => 2 * MAX_TURN.0 + 1,
        };
    format!(
        " const _: () = {{ #[used] \
         #[cfg_attr(target_vendor = \"apple\", unsafe(link_section = \"__DATA,__mod_init_func\"))] \
         #[cfg_attr(not(target_vendor = \"apple\"), unsafe(link_section = \".init_array.{priority:05}\"))] \
         static {AT_START}: extern \"C\" fn() = {function}; }};",
    )
}

impl Renderer<'_> {
    /// The value's own code becomes that of a function, which sets the variable.
    pub(super) fn compute_at_start(&mut self, constant: &Constant, value: Value, position: usize) {
        let (scaffold, written) =
            (Origin::Scaffold(value.item.start), self.static_type(value.written_type));
        let variable = format!(
            "__mutare::MaybeUninit<{written}> = __mutare::MaybeUninit::uninit(); \
             extern \"C\" fn __mutare_start() {{ let __mutare_value: {written}"
        );
        for &borrow in &constant.borrows {
            self.splices.replace(ampersand(borrow), Text::of(scaffold, " "));
            self.splices.scaffold(borrow, Layer::Kept, KEEP, ")");
        }
        let mutants = self.blueprint.branches(self.catalog, self.index, constant);
        let mut after = match &constant.table {
            _ if mutants.is_empty() => Text::default(),
            Some(table) => self.replace_a_row(constant, table, value, &mutants),
            None => self.replace_the_value(constant, value, &mutants),
        };
        let turn = self.graph.turn((self.index, position));
        let end = format!(
            " unsafe {{ __MUTARE = __mutare::MaybeUninit::new(__mutare_value) }} }} \
             extern \"C\" fn __mutare_stop() {{ __mutare::exit_if_set(b\"{}\") }}{}{}{}",
            computed_mark((self.index, position)).as_bytes().escape_ascii(),
            call_at(Stage::Computing(turn), "__mutare_start"),
            call_at(Stage::ComputingAgain(turn), "__mutare_start"),
            call_at(Stage::Computed, "__mutare_stop"),
        );
        after.push(scaffold, &end);
        let id = format!("{}_{position}", self.index);
        self.make_foreign(value, position, &id, &variable, after);
    }

    fn replace_the_value(&self, constant: &Constant, value: Value, mutants: &[Ordinal]) -> Text {
        let (scaffold, written) =
            (Origin::Scaffold(value.item.start), self.static_type(value.written_type));
        let start = format!(
            "{SET_ASIDE} let __mutare_value: {written} = match __mutare::at({}) {{",
            mutants[0].0
        );
        let mut text = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(mutants) {
            let edited = self.edited_to_run(constant, constant.code, mutant);
            text.push(Origin::Branch(mutant), &format!(" {branch} => ({edited}),"));
        }
        text.and(scaffold, &format!(" _ => {TAKE_BACK} }};"))
    }

    fn replace_a_row(
        &self,
        constant: &Constant,
        table: &Table,
        value: Value,
        mutants: &[Ordinal],
    ) -> Text {
        let (scaffold, row_type) =
            (Origin::Scaffold(value.item.start), self.static_type(table.row_type));
        let (written, array_type) =
            (self.static_type(value.written_type), self.array_type(table, value));
        let start = format!(
            "{SET_ASIDE} let __mutare_value: {written} = '__mutare: {{ \
             let __mutare_row: (usize, {row_type}) = match __mutare::at({}) {{",
            mutants[0].0
        );
        let mut text = Text::of(scaffold, &start);
        for (branch, &mutant) in (1..).zip(mutants) {
            let position = self.row_of(table, mutant);
            let edited = self.edited_to_run(constant, table.rows[position].code, mutant);
            text.push(Origin::Branch(mutant), &format!(" {branch} => ({position}, {edited}),"));
        }
        let (place, keep) = if table.borrowed.is_some() { ("*", KEEP) } else { ("", "(") };
        let end = format!(
            " _ => break '__mutare ({TAKE_BACK}) }}; unsafe {{ \
             let mut __mutare_array = (&raw const {place}*__mutare_original.as_ptr() as *const {array_type}).read(); \
             (&raw mut __mutare_array as *mut {row_type}).add(__mutare_row.0).write(__mutare_row.1); \
             {keep}__mutare_array) }} }};"
        );
        text.and(scaffold, &end)
    }

    fn edited_to_run(&self, constant: &Constant, code: Span, mutant: Ordinal) -> String {
        let mut changes = self.catalog.edit(mutant).changes.clone();
        let from = constant.borrows.partition_point(|borrow| borrow.start < code.start);
        for &borrow in constant.borrows[from..].iter().take_while(|it| it.start < code.end) {
            changes.push(Change::new(ampersand(borrow), KEEP));
            changes.push(Change::new(Span::at(borrow.end), ")"));
        }
        self.copy(code, &changes, &[])
    }
}

fn ampersand(borrow: Span) -> Span {
    Span::new(borrow.start, borrow.start + 1)
}
