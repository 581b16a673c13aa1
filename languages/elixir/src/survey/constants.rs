//! The walk through module attributes, whose mutants are switched wherever a function reads them.

use std::collections::HashMap;

use super::attribute::{Attribute, ModuleAttributes};
use super::edit::Site;
use super::walk::{Walk, WalkPosition};
use crate::syntax::{Call, Node};

/// Attributes that describe code, and are no part of it.
const DESCRIPTIONS: &str = "after_compile after_verify before_compile behaviour callback compile \
    deprecated derive dialyzer doc enforce_keys external_resource file impl macrocallback \
    moduledoc nifs on_definition on_load opaque optional_callbacks recursive requirements \
    shortdoc since spec type typedoc typep vsn";

impl<'a> Walk<'a> {
    /// `is_certain` if compiling the module comes to the definition, once.
    pub(super) fn attribute(&mut self, node: Node<'a>, call: &Call<'a>, is_certain: bool) {
        let (name, first) = (call.name.text(), self.edits.len());
        if DESCRIPTIONS.split(' ').any(|description| description == name) {
            return;
        }
        self.enter("", &format!("@{name}"));
        call.written.iter().for_each(|&value| self.code(value, WalkPosition::OPEN.sealed()));
        if let [value] = call.written[..]
            && is_certain
            && is_written_out(value)
        {
            let found = Attribute { definition: node.span(), value: value.span(), reads: vec![] };
            self.module_attributes.constants.insert(name, (found, first..self.edits.len()));
        }
    }

    pub(super) fn read_attribute(&mut self, node: Node<'a>, name: Node<'a>, spot: WalkPosition) {
        let site = self.site(node.span(), spot).filter(|_| name.kind() == "identifier");
        self.module_attributes.reads.entry(name.text()).or_default().extend(site);
    }

    /// Gives switches to the edits of each attribute whose every use in `module` can have one.
    pub(super) fn switch_attributes(&mut self, module: Node<'a>, seen: ModuleAttributes<'a>) {
        let mut mentions = HashMap::new();
        count_mentions(module, &mut mentions);
        for (name, (mut attribute, edits)) in seen.constants {
            let Some(sites) = seen.reads.get(name).filter(|it| !it.is_empty()) else { continue };
            let is_after = |site: &Site| site.span.start > attribute.definition.end;
            if mentions.get(name) != Some(&(sites.len() + 1)) || !sites.iter().all(is_after) {
                continue;
            }
            for edit in &mut self.edits[edits] {
                edit.edited_value =
                    Some(Attribute::read_as(&edit.apply(self.text, attribute.value)));
                edit.sites.clone_from(sites);
            }
            attribute.reads = sites.iter().map(|site| site.span).collect();
            self.attributes.push(attribute);
        }
        self.attributes.sort_by_key(|it| it.definition);
    }
}

fn count_mentions<'a>(node: Node<'a>, counts: &mut HashMap<&'a str, usize>) {
    if let Some(("@", operand)) = node.unary() {
        *counts.entry(operand.field("target").unwrap_or(operand).text()).or_default() += 1;
    }
    node.children().into_iter().for_each(|child| count_mentions(child, counts));
}

/// Whether the value is the same wherever and whenever it is evaluated.
fn is_written_out(value: Node) -> bool {
    !value.holds(&|it| {
        matches!(it.kind(), "call" | "identifier" | "alias" | "anonymous_function")
            || matches!(it.unary(), Some(("&", _)))
    })
}
