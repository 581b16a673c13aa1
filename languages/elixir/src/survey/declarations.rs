//! The walk through the calls that stand in a module's body, such as a route or a schema.

use mutare_schema::Reason;

use super::DEFINERS;
use super::definitions::{Enclosure, has_fragment};
use super::walk::{Walk, WalkPosition};
use crate::operators::OperatorInput;
use crate::syntax::{Call, Node, Section};

/// A longer first argument is no part of a declaration's name.
const LABEL_BYTES: usize = 60;

impl<'a> Walk<'a> {
    /// `defstruct` or `defexception`. Only the defaults have mutants.
    pub(super) fn fields(&mut self, call: &Call<'a>) {
        self.enter("", call.name.text());
        let lists = call.written.iter().flat_map(|it| match it.kind() {
            "list" => it.children(),
            _ => vec![*it],
        });
        for defaults in lists.filter(|it| it.kind() == "keywords") {
            self.code(defaults, WalkPosition::OPEN.sealed());
        }
    }

    pub(super) fn declaration(&mut self, call: &Call<'a>, enclosure: Enclosure) {
        let (operands, sections) = (call.operands(), call.sections());
        let is_short = |text: &&str| text.len() <= LABEL_BYTES && !text.contains('\n');
        let subject = operands.first().map(|first| first.text()).filter(is_short);
        let label = Vec::from_iter([call.name.text()].into_iter().chain(subject)).join(" ");
        self.enter("", &label);

        let compiled = WalkPosition::OPEN.sealed();
        let input = WalkPosition { left_out: Some(Reason::MacroInput), ..compiled };
        if sections.is_empty() && call.whole.parent().is_some_and(|it| it.kind() == "do_block") {
            self.offer(OperatorInput::Statement(call.whole), input);
        }
        for operand in operands {
            let is_a_default = matches!(operand.pair(), Some(("default", _)));
            self.code(operand, if is_a_default { compiled } else { input });
        }
        let parts = || sections.iter().flat_map(|section| &section.parts).copied();
        let defines = |part| Call::of(part).is_some_and(|it| it.is_local(&DEFINERS));
        if parts().any(defines) || !parts().any(uses_a_variable) {
            return parts().for_each(|part| self.items(part, Enclosure::Macro));
        }
        let known = self.edits.len();
        self.block(call, &sections);
        self.note_condition(call.whole, known, enclosure);
    }

    /// Code that the macro is likely to make a function of.
    fn block(&mut self, call: &Call<'a>, sections: &[Section<'a>]) {
        if has_fragment(call.whole) {
            return sections.iter().for_each(|it| self.section(it, WalkPosition::OPEN.sealed()));
        }
        self.define(call, &[], Enclosure::Macro);
        self.sections(call.whole, sections, WalkPosition::OPEN);
    }
}

/// Declarations have none, unless in a function or in the block of another declaration.
fn uses_a_variable(statement: Node) -> bool {
    fn mentions(node: Node) -> bool {
        match (node.kind(), Call::of(node)) {
            ("identifier", _) => !node.text().starts_with('_'),
            ("anonymous_function", _) => false,
            (_, Some(call)) => {
                let is_a_form = call.is_local(&["if", "unless", "case", "cond", "with", "try"]);
                let parts = call.sections().into_iter().flat_map(|it| it.parts);
                let parts = parts.filter(|_| is_a_form);
                call.receiver.into_iter().chain(call.operands()).chain(parts).any(mentions)
            }
            _ if matches!(node.unary(), Some(("@" | "&", _))) => false,
            _ => node.children().into_iter().any(mentions),
        }
    }
    statement.kind() != "identifier" && mentions(statement)
}
