//! The walk through modules, to their functions and constants.

use std::mem;

use super::code::NOT_CODE;
use super::walk::{Function, Walk, WalkPosition};
use super::{DEFINERS, Definition, SwitchPlacement};
use crate::operators::{OTHER_ATOM, OperatorInput};
use crate::syntax::{Call, Macros, Node, Section, Source, Trees, signature};

/// What stands between an item and its file. A later kind takes the place of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Enclosure {
    Module,
    /// Compiling the file may never come to the item, as inside an `if`.
    Condition,
    /// A macro's block, with which the macro may do anything.
    Macro,
}

impl<'a> Walk<'a> {
    pub(super) fn file(source: &'a Source, trees: &'a Trees, macros: &'a Macros) -> Self {
        let mut walk = Self::new(source.root(trees), &trees.fragments, macros);
        match source.is_a_template() {
            true => walk.template_file(),
            false => walk.items(source.root(trees), Enclosure::Module),
        }
        // Without its only clause, a function is gone rather than changed.
        walk.edits.retain(|edit| {
            let narrow = edit.sites.first().map(|site| site.narrow);
            narrow != Some(SwitchPlacement::Clause(edit.span))
                || walk.clause_counts.get(&edit.item).is_some_and(|&count| count > 1)
        });
        walk
    }

    pub(super) fn items(&mut self, node: Node<'a>, mut enclosure: Enclosure) {
        let known = self.edits.len();
        if self.definition(node, enclosure) {
            return self.note_condition(node, known, enclosure);
        }
        let conditional = enclosure.max(Enclosure::Condition);
        match Call::of(node) {
            Some(call) if call.is_local(&["defmodule", "defimpl"]) => {
                return self.module(&call, enclosure);
            }
            Some(call) if call.is_local(&["if", "unless", "case", "cond", "for", "with"]) => {
                enclosure = conditional;
            }
            Some(call) if call.receiver.is_some_and(|it| it.text() == "Enum") => {
                enclosure = conditional;
            }
            Some(call) if call.is_local(NOT_CODE) || self.modules.is_empty() => return,
            Some(call) if call.receiver.is_some_and(|it| it.text() == "Module") => return,
            Some(call) if call.is_local(&["defdelegate", "defoverridable"]) => return,
            Some(call) => return self.declaration(&call, enclosure),
            None if node.binary().is_some() => enclosure = conditional,
            None => {}
        }
        node.children().into_iter().for_each(|child| self.items(child, enclosure));
    }

    /// For the edits from `first` on, which are all in `item`.
    pub(super) fn note_condition(&mut self, item: Node, first: usize, enclosure: Enclosure) {
        let conditional = (enclosure == Enclosure::Condition).then(|| item.span());
        self.edits[first..].iter_mut().for_each(|edit| edit.conditional = conditional);
    }

    fn module(&mut self, call: &Call<'a>, enclosure: Enclosure) {
        let (depth, outer) = (self.modules.len(), mem::take(&mut self.module_attributes));
        let named = |it: Node<'a>| it.pair().map_or(it, |(_, value)| value).text();
        self.modules.extend(call.operands().into_iter().map(named));
        let parts = call.sections().into_iter().flat_map(|section| section.parts);
        parts.for_each(|part| self.items(part, enclosure));
        let own = mem::replace(&mut self.module_attributes, outer);
        self.switch_attributes(call.whole, own);
        self.modules.truncate(depth);
    }

    /// Walks an attribute, a function, a guard or a struct. Returns whether the node is one.
    fn definition(&mut self, node: Node<'a>, enclosure: Enclosure) -> bool {
        match (node.unary(), Call::of(node)) {
            (Some(("@", attribute)), _) => {
                let is_certain = enclosure == Enclosure::Module;
                Call::of(attribute).iter().for_each(|it| self.attribute(node, it, is_certain));
            }
            (_, Some(call)) if call.is_local(&DEFINERS) => self.function(&call, enclosure),
            (_, Some(call)) if call.is_local(&["defguard", "defguardp"]) => self.defguard(&call),
            (_, Some(call)) if call.is_local(&["defstruct", "defexception"]) => self.fields(&call),
            _ => return false,
        }
        true
    }

    pub(super) fn enter(&mut self, name: &'a str, label: &str) {
        let item = format!("{}.{label}", self.modules.join("."));
        self.function = Function { name, item, templated: None };
    }

    fn defguard(&mut self, call: &Call<'a>) {
        if let Some((head, "when", guard)) = call.written.first().and_then(|head| head.binary()) {
            let (name, parameters) = signature(head);
            self.enter(name, &format!("{name}/{}", parameters.len()));
            self.guard(guard, WalkPosition::OPEN);
        }
    }

    fn function(&mut self, call: &Call<'a>, enclosure: Enclosure) {
        let Some(&head) = call.written.first() else { return };
        let (name, parameters) = signature(head);
        let (clause, sections) = (call.whole, call.sections());
        self.enter(name, &format!("{name}/{}", parameters.len()));
        self.function.templated = has_fragment(clause).then(|| clause.span());

        let is_default = |it: &Node<'a>| it.binary().filter(|it| it.1 == "\\\\").map(|it| it.2);
        let defaults: Vec<_> = parameters.iter().filter_map(is_default).collect();
        self.define(call, &defaults, enclosure);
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
        self.patterns(&parameters, spot);
        if let Some((_, "when", guard)) = head.binary() {
            self.guard(guard, spot);
        }
        self.sections(clause, &sections, spot);
    }

    pub(super) fn define(&mut self, call: &Call<'a>, defaults: &[Node], enclosure: Enclosure) {
        let whole = |parts: &[Node]| Some(parts.first()?.span().join(parts.last()?.span()));
        let bodies = |section: &Section| match section.parts.first().map(|first| first.kind()) {
            Some("stab_clause") => section
                .parts
                .iter()
                .filter_map(|it| whole(&it.field("right")?.children()))
                .collect(),
            _ => Vec::from_iter(whole(&section.parts)),
        };
        let mut bodies = Vec::from_iter(call.sections().iter().flat_map(bodies));
        bodies.extend(defaults.iter().map(|default| default.span()));
        bodies.retain(|_| self.function.templated.is_none());
        self.definitions.push(Definition {
            definer: call.name.text().to_owned(),
            name: self.function.name.to_owned(),
            span: call.whole.span(),
            bodies,
            is_in_a_macro: enclosure == Enclosure::Macro,
        });
    }

    /// Walks the body of a function's clause, and what follows its `rescue` and the like.
    pub(super) fn sections(&mut self, clause: Node, sections: &[Section<'a>], spot: WalkPosition) {
        self.points.enter(&self.function.item, clause);
        for section in sections {
            self.section(section, spot);
            let last = section.parts.last().filter(|it| it.kind() != "stab_clause");
            if let ("do", Some(&last)) = (section.label, last) {
                // For a result that is an atom, `nil` says as much as another atom.
                self.edits.pop_if(|it| it.span == last.span() && it.replacement == OTHER_ATOM);
                self.offer(
                    OperatorInput::Result(last),
                    spot.placed(SwitchPlacement::Tail(last.span())),
                );
            }
        }
        self.points.leave(sections);
    }
}

/// Whether the node has an `unquote` outside any `quote`.
pub(super) fn has_fragment(node: Node) -> bool {
    match Call::of(node) {
        Some(call) if call.is_local(&["quote"]) => false,
        Some(call) if call.name.text().starts_with("unquote") => true,
        _ => node.children().into_iter().any(has_fragment),
    }
}
