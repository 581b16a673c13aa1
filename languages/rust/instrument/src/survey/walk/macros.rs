//! The walk through the code that macros are given, and that they expand to.
//!
//! A macro may read its arguments as text, so a switch goes around the function that calls it.
//! Only the functions and lazy statics that a macro declares hold switches of their own.

use mutare_schema::Reason;
use syn::visit::Visit;
use syn::{Attribute, Expr, Item, ItemMacro, Macro, Stmt};

use super::items::Declared;
use super::{Attr, Walk};
use crate::points::Code;
use crate::survey::placing::{Surroundings, Switches};
use crate::survey::{MacroItem, Returns};
use crate::syntax::fragments::{Fragment, Static};
use crate::syntax::templates;
use crate::syntax::{InsertionPoint, identifiers, is_among, last_name, span_of, span_of_call};

/// The macros whose statics get their value at run time.
const LAZY: &[&str] = &["lazy_static", "thread_local"];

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
        if last_name(&call.path).is_some_and(|name| name == "cfg_if") {
            for branch in &arguments.branches {
                self.attributed(|walk| {
                    walk.visit_attribute(&branch.condition);
                    // The branch's statements join the block around it, which is not in view.
                    let around = Surroundings { open_variables: None, ..walk.around.clone() };
                    walk.within(around, |walk| walk.statements(&branch.block.stmts, true));
                });
            }
        }
        arguments.fragments.iter().for_each(|fragment| self.quoted(fragment, call));
    }

    pub(super) fn may_declare(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Macro(it) => self.macros.get(&it.mac).is_some_and(|it| !it.fragments.is_empty()),
            other => matches!(other, Stmt::Item(Item::Macro(_))),
        }
    }

    pub(super) fn macro_item(&mut self, item: &'a ItemMacro) {
        let Some(name) = &item.ident else { return self.macro_among_items(&item.attrs, &item.mac) };
        let Some(rules) = self.macros.get(&item.mac) else { return };
        // Other crates and doctests expand it, and their builds are not the search's to mend.
        let is_exported = item.attrs.iter().any(|it| identifiers(it).contains("macro_export"));
        // A copy of the function that defines a macro holds all its uses too.
        let is_local = !is_exported && self.around.body.is_some() || self.around.is_quoted;
        let around = if is_local { self.around.clone() } else { Surroundings::default() };
        self.macro_names.push((name.to_string(), identifiers(&item.mac.tokens)));
        let outer = self.repetitions.len();
        self.repetitions.extend(templates::repetitions(&item.mac));
        self.named_within(&item.attrs, format!("{name}!"), around, |walk| {
            walk.attrs.push(Attr::Template);
            for fragment in &rules.fragments {
                match fragment {
                    _ if is_exported || is_local => walk.quoted(fragment, &item.mac),
                    Fragment::Statement(Stmt::Item(_)) | Fragment::Static(_) => {
                        walk.declared(fragment, &item.mac);
                    }
                    _ => walk.quoted(fragment, &item.mac),
                }
            }
        });
        self.repetitions.truncate(outer);
    }

    pub(super) fn macro_among_items(&mut self, attributes: &[Attribute], call: &'a Macro) {
        let Some(arguments) = self.macros.get(call) else { return };
        self.attributed(|walk| {
            walk.attributes(attributes);
            if walk.around.is_quoted {
                return walk.macro_in_code(call);
            }
            for branch in &arguments.branches {
                walk.attributed(|walk| {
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
            if !declares_tests(call) {
                arguments.fragments.iter().for_each(|fragment| walk.declared(fragment, call));
            }
        });
    }

    /// Code that takes no switch, mark or counter. Outside a function, its mutants are plain edits.
    fn quoted(&mut self, fragment: &'a Fragment, call: &Macro) {
        let around = Surroundings { is_quoted: true, parent: None, ..self.around.clone() };
        self.attributed(|walk| {
            walk.attrs.push(Attr::InMacro(span_of_call(call)));
            walk.within(around, |walk| match fragment {
                Fragment::Statement(one) => walk.statements(std::slice::from_ref(one), false),
                Fragment::Static(item) => walk.named(&item.attributes, &item.name, |walk| {
                    walk.visit_expr(&item.value);
                }),
                Fragment::Expression(expr) => walk.visit_expr(expr),
            });
        });
    }

    /// What a macro among items is given or expands to.
    fn declared(&mut self, fragment: &'a Fragment, call: &Macro) {
        let Some(name) = last_name(&call.path) else { return };
        let is_lazy = is_among(name, LAZY);
        self.attributed(|walk| {
            walk.attrs.extend([Attr::InMacro(span_of_call(call)), Attr::MayRewrite]);
            match fragment {
                Fragment::Static(item) if is_lazy && !matches!(item.value, Expr::Const(_)) => {
                    walk.lazy_static(item);
                }
                Fragment::Static(it) => {
                    walk.constant(&it.attributes, &it.name, &it.value, Declared::Otherwise)
                }
                Fragment::Statement(Stmt::Item(item)) => walk.item(item),
                Fragment::Statement(Stmt::Macro(it)) => walk.macro_among_items(&it.attrs, &it.mac),
                _ => {
                    let left_out = Some(Reason::MacroInput);
                    let around = Surroundings { left_out, ..Surroundings::default() };
                    let name = format!("{name}!");
                    walk.named_within(&[], name, around, |walk| walk.quoted(fragment, call));
                }
            }
        });
    }

    pub(super) fn note_if_in_a_macro(&mut self, code: InsertionPoint) {
        let last = self.macro_items.last();
        let is_nested = last.is_some_and(|item| item.code.span().contains(code.span()));
        let tokens = self.outermost_macro().filter(|_| !is_nested);
        self.macro_items.extend(tokens.map(|tokens| MacroItem { code, tokens }));
    }

    fn lazy_static(&mut self, item: &'a Static) {
        self.named(&item.attributes, &item.name, |walk| {
            let (span, entry) = (span_of(&item.value), InsertionPoint::in_value(&item.value));
            if walk.has_a_repetition(span) {
                walk.around.is_quoted = true;
            } else {
                walk.open_body(span, None, entry, Returns::Named);
                walk.around.switches = Switches::WideForATrial;
                walk.note_if_in_a_macro(entry);
                walk.find_points(Code::ClosureBody(&item.value));
            }
            walk.visit_expr(&item.value);
        });
    }
}

/// Such as `proptest!`, `quickcheck!` or `test_cases!`.
fn declares_tests(call: &Macro) -> bool {
    let name = last_name(&call.path).map(ToString::to_string).unwrap_or_default();
    name.split('_').any(|part| ["test", "tests", "proptest", "quickcheck", "bench"].contains(&part))
}
