//! The walk through the expressions of HEEx templates.

use mutare_language::span::Span;
use mutare_schema::Reason;

use super::walk::{Walk, WalkPosition};
use crate::operators::{Context, OperatorInput};
use crate::syntax::{Node, Role};

impl<'a> Walk<'a> {
    pub(super) fn inline_template(&mut self, sigil: Node<'a>, text: Span, outer: WalkPosition) {
        // A switch holds quotes, which would end a sigil of any other kind.
        let spot = if sigil.text().ends_with("\"\"\"") { outer } else { outer.read() };
        self.templates.push(text);
        let clause = self.points.pause();
        self.template(text, spot);
        self.points.resume(clause);
    }

    /// Nothing shows which module such a file is compiled into, so its mutants have no switch.
    pub(super) fn template_file(&mut self) {
        self.function.item = "template".to_owned();
        let spot = WalkPosition { left_out: Some(Reason::MacroInput), ..WalkPosition::OPEN };
        self.template(Span::new(0, self.text.len()), spot.sealed());
    }

    fn template(&mut self, text: Span, outer: WalkPosition) {
        let spot = WalkPosition { context: Context::Template, is_in_a_template: true, ..outer };
        let (fragments, file) = (self.fragments, self.text);
        let later = &fragments[fragments.partition_point(|it| it.span.start < text.start)..];
        for fragment in later.iter().take_while(|it| text.contains(it.span)) {
            let Some(node) = fragment.expression(file) else { continue };
            if fragment.role == Role::Condition {
                self.offer(OperatorInput::Condition(node), self.at(node, spot));
            }
            self.code(node, spot);
        }
    }
}
