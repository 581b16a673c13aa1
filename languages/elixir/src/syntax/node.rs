//! A node of the tree, with its text at hand.

use mutare_language::span::Span;

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) node: tree_sitter::Node<'a>,
    pub(crate) file: &'a str,
}

impl<'a> Node<'a> {
    pub(crate) fn kind(self) -> &'a str {
        self.node.kind()
    }

    /// From the first token to the last. Tree-sitter's range of a clause also holds its separator.
    pub(crate) fn span(self) -> Span {
        let last = match self.kind() {
            "stab_clause" => self.field("right").and_then(|body| body.children().pop()),
            _ => None,
        };
        let end = last.map_or(self.node.end_byte(), |last| last.span().end);
        let text = &self.file[self.node.start_byte()..end];
        let start = end - text.trim_ascii_start().len();
        // In `?\s` written with a real space, the space is the token.
        let is_exact = text.trim_ascii_end().ends_with('?') && self.kind() != "identifier";
        Span::new(start, if is_exact { end } else { start + text.trim_ascii().len() })
    }

    pub(crate) fn text(self) -> &'a str {
        self.span().text(self.file)
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        Some(Self { node: self.node.child_by_field_name(name)?, ..self })
    }

    pub(crate) fn parent(self) -> Option<Self> {
        Some(Self { node: self.node.parent()?, ..self })
    }

    /// The children other than punctuation and comments.
    pub(crate) fn children(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let named = self.node.named_children(&mut cursor).filter(|it| it.kind() != "comment");
        named.map(|node| Self { node, ..self }).collect()
    }

    pub(crate) fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|child| child.kind() == kind)
    }

    pub(crate) fn binary(self) -> Option<(Self, &'a str, Self)> {
        (self.kind() == "binary_operator").then_some(())?;
        Some((self.field("left")?, self.field("operator")?.kind(), self.field("right")?))
    }

    pub(crate) fn unary(self) -> Option<(&'a str, Self)> {
        (self.kind() == "unary_operator").then_some(())?;
        Some((self.field("operator")?.kind(), self.children().pop()?))
    }

    /// The key without its colon, and the value.
    pub(crate) fn pair(self) -> Option<(&'a str, Self)> {
        (self.kind() == "pair").then_some(())?;
        Some((self.field("key")?.text().trim_end_matches(':'), self.field("value")?))
    }

    /// The name and the text of a sigil that has text, and no interpolation.
    pub(crate) fn sigil(self) -> Option<(&'a str, Self)> {
        (self.kind() == "sigil").then_some(())?;
        match self.children()[..] {
            [name, content] | [name, content, _] if content.kind() == "quoted_content" => self
                .child("interpolation")
                .or(self.child("escape_sequence"))
                .is_none()
                .then(|| (name.text(), content)),
            _ => None,
        }
    }

    /// The text of a `~H`.
    pub(crate) fn template(self) -> Option<Span> {
        (self.kind() == "sigil" && self.child("sigil_name")?.text() == "H").then_some(())?;
        Some(Span::new(
            self.field("quoted_start")?.span().end,
            self.field("quoted_end")?.span().start,
        ))
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self.kind(), "integer" | "float" | "boolean" | "string")
    }

    /// Whether this node or one inside it passes the test.
    pub(crate) fn holds(self, test: &impl Fn(Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.holds(test))
    }

    /// Visits this node and all inside it.
    pub(crate) fn each(self, visit: &mut impl FnMut(Self)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.each(visit));
    }

    /// Visits all text but comments, spacing and the skipped nodes. Each token comes with the node
    /// that holds it, and with that node's depth.
    pub(crate) fn each_token(
        self,
        skips: &impl Fn(Self) -> bool,
        depth: u32,
        visit: &mut impl FnMut(Span, Self, u32),
    ) {
        let (mut start, end) = (self.node.start_byte(), self.node.end_byte());
        if self.kind() == "comment" || depth > 0 && self.node.is_named() && skips(self) {
            return;
        }
        if self.node.child_count() == 0 {
            let is_spacing = !self.node.is_named() && self.file[start..end].trim().is_empty();
            if !is_spacing {
                visit(Span::new(start, end), self, depth);
            }
            return;
        }
        // The grammar hides some tokens, which then stand between the children.
        let between = |from: usize, to: usize| {
            let text = self.file.get(from..to)?;
            let first = to - text.trim_start().len();
            Some(Span::new(first, first + text.trim().len())).filter(|it| !it.is_empty())
        };
        for node in self.node.children(&mut self.node.walk()) {
            between(start, node.start_byte()).into_iter().for_each(|it| visit(it, self, depth));
            Self { node, ..self }.each_token(skips, depth + 1, visit);
            start = node.end_byte();
        }
        between(start, end).into_iter().for_each(|it| visit(it, self, depth));
    }

    /// The text, with brackets if it needs them to be the operand of any operator.
    pub(crate) fn grouped(self) -> String {
        let has_bare_arguments =
            self.child("arguments").is_some_and(|it| !it.text().starts_with('('));
        let is_attribute = matches!(self.unary(), Some(("@", _)));
        if has_bare_arguments || (self.kind().ends_with("_operator") && !is_attribute) {
            format!("({})", self.text())
        } else {
            self.text().to_owned()
        }
    }
}

/// Higher binds tighter. 0 for the operators that are looser than any that is mutated.
pub(crate) fn precedence(operator: &str) -> u8 {
    match operator {
        "||" | "|||" | "or" => 1,
        "&&" | "&&&" | "and" => 2,
        "==" | "!=" | "=~" | "===" | "!==" => 3,
        "<" | ">" | "<=" | ">=" => 4,
        "|>" | "<<<" | ">>>" | "<<~" | "~>>" | "<~" | "~>" | "<~>" | "<|>" => 5,
        "in" | "not in" => 6,
        "^^^" => 7,
        "//" => 8,
        "++" | "--" | ".." | "<>" | "+++" | "---" => 9,
        "+" | "-" => 10,
        "*" | "/" => 11,
        "**" => 12,
        _ => 0,
    }
}
