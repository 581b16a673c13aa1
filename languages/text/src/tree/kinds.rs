//! What a node is, across the grammars, which mostly agree in their names.

use tree_sitter::Node;

use super::{Grammar, Place};

/// Imports, types and the like.
const NO_CODE: &[&str] = &[
    "abstract_method_signature",
    "ambient_declaration",
    "annotation",
    "annotation_type_declaration",
    "array_type",
    "attribute_specifier",
    "bitfield_clause",
    "function_signature",
    "function_type",
    "future_import_statement",
    "import_declaration",
    "import_from_statement",
    "import_statement",
    "index_signature",
    "literal_type",
    "method_signature",
    "object_type",
    "type",
    "type_alias_declaration",
    "type_alias_statement",
    "type_annotation",
    "type_arguments",
    "type_declaration",
    "type_definition",
    "type_parameters",
];
const DEFINITIONS: &[&str] = &[
    "abstract_class_declaration",
    "class_declaration",
    "class_definition",
    "constructor_declaration",
    "enum_declaration",
    "function_declaration",
    "function_definition",
    "generator_function_declaration",
    "interface_declaration",
    "internal_module",
    "method_declaration",
    "method_definition",
    "record_declaration",
];
/// These are named by what they are assigned to.
const VALUES: &[&str] = &["arrow_function", "class", "function_expression", "generator_function"];
const LONGEST_NAME: usize = 100;

impl<'a> Place<'a> {
    /// Whether nothing in the node does anything when the program runs.
    pub(super) fn is_no_code(&self) -> bool {
        let field = |name| self.node.child_by_field_name(name).map_or("", |it| self.text_of(it));
        match (self.node.kind(), self.grammar) {
            ("interface_declaration", grammar) => grammar != Grammar::Java,
            ("if_statement", Grammar::Python) => {
                is_named(field("condition"), "TYPE_CHECKING") && field("alternative").is_empty()
            }
            ("decorated_definition", _) => self
                .node
                .child(0)
                .is_some_and(|it| is_named(self.text_of(it).trim_start_matches('@'), "overload")),
            ("expression_statement", Grammar::Python) => {
                self.text_of(self.node).starts_with("__all__")
            }
            ("type_alias_statement", _) if self.assigns_through_type(self.node) => false,
            ("type", _) if self.parent.is_some_and(|it| self.assigns_through_type(it)) => false,
            (kind, _) => NO_CODE.contains(&kind) || self.is_the_condition_of_a_directive(),
        }
    }

    /// Python's grammar takes `type(self).count = 1` for an alias.
    pub(super) fn assigns_through_type(&self, node: Node) -> bool {
        node.kind() == "type_alias_statement" && self.text_of(node).starts_with("type(")
    }

    fn is_the_condition_of_a_directive(&self) -> bool {
        self.field == Some("condition") && self.parent_kind().starts_with("preproc_")
    }

    /// The name of the function or the class that the node defines.
    pub(super) fn defined(&self) -> Option<&'a str> {
        let name = match self.node.kind() {
            _ if !self.node.is_named() => return None,
            kind if DEFINITIONS.contains(&kind) => {
                self.node.child_by_field_name("name").or_else(|| declared(self.node))
            }
            kind if VALUES.contains(&kind) => self.node.child_by_field_name("name").or_else(|| {
                let parent =
                    self.parent.filter(|_| matches!(self.field, Some("value" | "right")))?;
                ["name", "key", "property", "left"]
                    .iter()
                    .find_map(|it| parent.child_by_field_name(it))
            }),
            _ => None,
        };
        name.map(|it| self.text_of(it)).filter(|it| it.len() <= LONGEST_NAME && !it.contains('\n'))
    }
}

/// In C, the name lies inside the pointers and the parameters.
fn declared(definition: Node) -> Option<Node> {
    std::iter::successors(definition.child_by_field_name("declarator"), |it| {
        it.child_by_field_name("declarator")
    })
    .last()
}

/// With or without its module.
fn is_named(code: &str, name: &str) -> bool {
    !code.trim_end().contains(' ') && code.trim_end().rsplit('.').next() == Some(name)
}
