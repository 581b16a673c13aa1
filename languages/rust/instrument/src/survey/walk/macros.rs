//! The walk through the code that macros are given.

use syn::visit::Visit;
use syn::{Attribute, Macro, Stmt};

use super::Walk;
use crate::survey::placing::Surroundings;

impl<'a> Walk<'a> {
    pub(super) fn macro_in_code(&mut self, call: &'a Macro) {
        let Some(arguments) = self.macros.get(call) else { return };
        arguments.plain.iter().for_each(|argument| self.visit_expr(argument));
        for excluded in &arguments.excluded {
            let is_quoted = self.around.is_quoted || excluded.is_quoted;
            self.within(Surroundings { is_quoted, ..self.around.clone() }, |walk| {
                walk.left_out(Some(excluded.reason), |walk| walk.visit_expr(&excluded.expr));
            });
        }
        // `cfg_select!` may stand for one expression, and no statement can go in front of that.
        if call.path.segments.last().is_some_and(|name| name.ident == "cfg_if") {
            for branch in &arguments.branches {
                self.attributed(|walk| {
                    walk.visit_attribute(&branch.condition);
                    // The branch's statements join the block around it, which is not in view.
                    let around = Surroundings { open_variables: None, ..walk.around.clone() };
                    walk.within(around, |walk| walk.statements(&branch.block.stmts, true));
                });
            }
        }
    }

    pub(super) fn macro_among_items(&mut self, attributes: &[Attribute], call: &'a Macro) {
        for branch in self.macros.get(call).iter().flat_map(|it| &it.branches) {
            self.attributed(|walk| {
                walk.attributes(attributes);
                walk.visit_attribute(&branch.condition);
                for statement in &branch.block.stmts {
                    match statement {
                        Stmt::Item(item) => walk.item(item),
                        Stmt::Macro(inner) => walk.macro_among_items(&inner.attrs, &inner.mac),
                        _ => {}
                    }
                }
            });
        }
    }
}
