//! A statement, or a list's line, is removed. What is left still parses.

use mutare_language::span::Span;

use super::{Grammar, Place};
use crate::operators::Proposal;

/// Declarations stay, since only their uses would fail.
const STATEMENTS: &[&str] = &[
    "assert_statement",
    "assignment_statement",
    "break_statement",
    "continue_statement",
    "dec_statement",
    "defer_statement",
    "delete_statement",
    "expression_statement",
    "go_statement",
    "inc_statement",
    "raise_statement",
    "return_statement",
    "send_statement",
    "throw_statement",
];
const BLOCKS: &[&str] = &[
    "block",
    "case_statement",
    "compound_statement",
    "constructor_body",
    "module",
    "program",
    "statement_block",
    "statement_list",
    "switch_block_statement_group",
    "switch_case",
    "switch_default",
    "translation_unit",
];
const LISTS: &[&str] = &[
    "array",
    "array_initializer",
    "dictionary",
    "initializer_list",
    "list",
    "literal_value",
    "object",
    "set",
    "tuple",
];
/// A longer statement mostly holds a function, whose own statements are removed.
const MOST_LINES: usize = 20;

pub(super) fn propose(place: &Place) -> Option<Proposal> {
    let (node, parent) = (place.node, place.parent_kind());
    if !node.is_named()
        || node.is_extra()
        || node.end_position().row - node.start_position().row >= MOST_LINES
    {
        return None;
    }
    if LISTS.contains(&parent) || node.kind() == "keyword_argument" {
        return entry(place);
    }
    let is_a_statement = STATEMENTS.contains(&node.kind()) || place.assigns_through_type(node);
    let replacement = match place.grammar {
        _ if !is_a_statement || !does_something(place) || is_needed(place) => {
            return None;
        }
        Grammar::Python if is_alone(place) => "pass",
        _ if BLOCKS.contains(&parent) || parent.starts_with("preproc_") => "",
        // A part of the head of `if` or `for`.
        Grammar::Go | Grammar::Python => return None,
        // The `switch` may need a value.
        Grammar::Java if parent == "switch_rule" => return None,
        _ => "{}",
    };
    Some(Proposal { span: place.span(), replacement: replacement.to_owned() })
}

/// With its comma, if nothing else but a comment is on its line.
fn entry(place: &Place) -> Option<Proposal> {
    let Span { start, end } = place.span();
    let is_first = place.text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
    let rest = place.text[end..].strip_prefix(',')?.trim_start_matches([' ', '\t']);
    let is_one_line = place.node.start_position().row == place.node.end_position().row;
    (is_first && is_one_line && ["\r", "\n", "#", "//"].iter().any(|it| rest.starts_with(it)))
        .then(|| Proposal { span: Span::new(start, end + 1), replacement: String::new() })
}

/// False for a docstring, a directive, a lone `;` and a name with only a type.
fn does_something(place: &Place) -> bool {
    match place.node.named_child(0) {
        _ if place.node.kind() != "expression_statement" => true,
        None => false,
        Some(inner) if inner.kind() == "assignment" => inner.child_by_field_name("right").is_some(),
        Some(inner) => !["concatenated_string", "ellipsis", "internal_module", "string"]
            .contains(&inner.kind()),
    }
}

/// A compiler demands the `return` at a function's end.
fn is_needed(place: &Place) -> bool {
    let is_a_body =
        |it: &tree_sitter::Node| it.kind().starts_with("func") || it.kind() == "method_declaration";
    place.grammar.checks_types()
        && place.node.kind() == "return_statement"
        && place.ancestors.iter().rfind(|it| !BLOCKS.contains(&it.kind())).is_some_and(is_a_body)
}

/// Whether Python would be left with an empty block, or with a stray `;`.
fn is_alone(place: &Place) -> bool {
    let Span { start, end } = place.span();
    let has_a_semicolon = place.text[end..].trim_start_matches([' ', '\t']).starts_with(';')
        || place.text[..start].trim_end_matches([' ', '\t']).ends_with(';');
    let is_the_only_one = |block: tree_sitter::Node| {
        block.named_children(&mut block.walk()).filter(|it| !it.is_extra()).nth(1).is_none()
    };
    has_a_semicolon || place.parent.is_some_and(|it| it.kind() == "block" && is_the_only_one(it))
}
