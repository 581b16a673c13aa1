//! The walk through modules, to their functions and constants.

use super::walk::{Function, Walk, WalkPosition};
use super::{DEFINERS, SwitchPlacement};
use crate::operators::{Context, OperatorInput};
use crate::syntax::{Call, Macros, Node, signature};

/// Attributes that describe code, and are no part of it.
const DESCRIPTIONS: &str = "after_compile after_verify before_compile behaviour callback compile \
    deprecated derive dialyzer doc enforce_keys external_resource file impl macrocallback \
    moduledoc nifs on_definition on_load opaque optional_callbacks recursive requirements \
    shortdoc since spec type typedoc typep vsn";

impl<'a> Walk<'a> {
    pub(super) fn file(root: Node<'a>, macros: &'a Macros) -> Self {
        let mut walk = Self::new(root, macros);
        walk.items(root, false);
        // Without its only clause, a function is gone rather than changed.
        walk.edits.retain(|edit| {
            let is_definition = edit.narrow == Some(SwitchPlacement::Clause(edit.span));
            !is_definition || walk.clause_counts.get(&edit.item).is_some_and(|&count| count > 1)
        });
        walk
    }

    /// `is_conditional` if compiling the file may never come to `node`, as inside an `if`.
    fn items(&mut self, node: Node<'a>, mut is_conditional: bool) {
        let (depth, known) = (self.modules.len(), self.edits.len());
        if self.definition(node) {
            let conditional = is_conditional.then(|| node.span());
            return self.edits[known..].iter_mut().for_each(|edit| edit.conditional = conditional);
        }
        match Call::of(node) {
            Some(call) if call.is_local(&["defmodule", "defimpl"]) => {
                let named = |it: Node<'a>| it.pair().map_or(it, |(_, value)| value).text();
                self.modules.extend(call.operands().into_iter().map(named));
            }
            Some(call) if call.is_local(&["if", "unless", "case", "cond", "for", "with"]) => {
                is_conditional = true
            }
            // Any other macro may do anything with the definitions inside it.
            Some(call) if call.receiver.is_none_or(|it| it.text() != "Enum") => return,
            Some(_) => is_conditional = true,
            None => is_conditional |= node.binary().is_some(),
        }
        node.children().into_iter().for_each(|child| self.items(child, is_conditional));
        self.modules.truncate(depth);
    }

    /// Walks an attribute, a function or a guard. Returns whether the node is one.
    fn definition(&mut self, node: Node<'a>) -> bool {
        match (node.unary(), Call::of(node)) {
            (Some(("@", attribute)), _) => {
                Call::of(attribute).iter().for_each(|it| self.attribute(it))
            }
            (_, Some(call)) if call.is_local(&DEFINERS) => self.function(&call),
            (_, Some(call)) if call.is_local(&["defguard", "defguardp"]) => self.defguard(&call),
            _ => return false,
        }
        true
    }

    fn enter(&mut self, name: &'a str, label: &str) {
        let item = format!("{}.{label}", self.modules.join("."));
        self.function = Function { name, item, templated: None };
    }

    fn attribute(&mut self, attribute: &Call<'a>) {
        let name = attribute.name.text();
        if !DESCRIPTIONS.split(' ').any(|description| description == name) {
            self.enter("", &format!("@{name}"));
            attribute
                .written
                .iter()
                .for_each(|&value| self.code(value, WalkPosition::OPEN.sealed()));
        }
    }

    fn defguard(&mut self, call: &Call<'a>) {
        if let Some((head, "when", guard)) = call.written.first().and_then(|head| head.binary()) {
            let (name, parameters) = signature(head);
            self.enter(name, &format!("{name}/{}", parameters.len()));
            self.guard(guard, WalkPosition::OPEN);
        }
    }

    fn function(&mut self, call: &Call<'a>) {
        let Some(&head) = call.written.first() else { return };
        let (name, parameters) = signature(head);
        let (clause, sections) = (call.whole, call.sections());
        self.enter(name, &format!("{name}/{}", parameters.len()));
        self.function.templated = has_fragment(clause).then(|| clause.span());
        self.trust(call.name.text(), clause);

        let is_default = |it: &Node<'a>| it.binary().filter(|it| it.1 == "\\\\").map(|it| it.2);
        let defaults: Vec<_> = parameters.iter().filter_map(is_default).collect();
        for &default in &defaults {
            // The copies of a clause have no defaults, so a default cannot use a clause's switch.
            let spot = WalkPosition { is_sealed: has_fragment(default), ..WalkPosition::OPEN };
            self.code(default, spot);
        }
        if sections.is_empty() {
            return;
        }
        *self.clause_counts.entry(self.function.item.clone()).or_default() += 1;
        let spot = WalkPosition::OPEN.placed(SwitchPlacement::Clause(clause.span()));
        // In `if a, do: def(...)`, removing the clause would leave `do:` with no value.
        if defaults.is_empty() && clause.parent().is_none_or(|it| it.kind() != "pair") {
            self.offer(OperatorInput::Clause(clause), spot);
        }
        parameters.iter().for_each(|&it| self.code(it, spot.within(Context::Pattern)));
        if let Some((_, "when", guard)) = head.binary() {
            self.guard(guard, spot);
        }
        self.points.enter(&self.function.item, clause);
        for section in &sections {
            self.section(section, spot);
            if let ("do", Some(&last)) = (section.label, section.parts.last()) {
                self.offer(
                    OperatorInput::Result(last),
                    spot.placed(SwitchPlacement::Tail(last.span())),
                );
            }
        }
        self.points.leave(&sections);
    }
}

/// Whether the node has an `unquote` outside any `quote`.
fn has_fragment(node: Node) -> bool {
    match Call::of(node) {
        Some(call) if call.is_local(&["quote"]) => false,
        Some(call) if call.name.text().starts_with("unquote") => true,
        _ => node.children().into_iter().any(has_fragment),
    }
}
