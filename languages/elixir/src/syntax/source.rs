//! One parsed file.

use std::ops::RangeInclusive;

use mutare_language::span::{Lines, Span};
use mutare_language::{LanguageError, SkipRequest, skips};
use mutare_schema::RelPath;
use tree_sitter::{Parser, Point, Range, Tree};

use super::Node;
use super::template::{self, Role};

/// A file of this size cannot hold more mutants than it has keys for.
const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: u32 = 600;

pub(crate) struct Source {
    pub(crate) path: RelPath,
    pub(crate) text: String,
    pub(crate) lines: Lines,
    pub(crate) skips: Vec<SkipRequest>,
}

/// The trees of one file.
pub(crate) struct Trees {
    /// Empty for a template.
    whole: Tree,
    /// The expressions of its templates, in the order of the file.
    pub(crate) fragments: Vec<Fragment>,
}

pub(crate) struct Fragment {
    pub(crate) span: Span,
    pub(crate) role: Role,
    tree: Tree,
}

impl Fragment {
    /// `None` unless it is one expression.
    pub(crate) fn expression<'a>(&'a self, file: &'a str) -> Option<Node<'a>> {
        let [only] = Node { node: self.tree.root_node(), file }.children().try_into().ok()?;
        Some(only)
    }
}

impl Source {
    pub(crate) fn is_a_template(&self) -> bool {
        self.path.as_str().ends_with(".heex")
    }

    pub(crate) fn parse(path: RelPath, bytes: Vec<u8>) -> Result<(Self, Trees), LanguageError> {
        let refuse = |(line, column), cause: &str| LanguageError::Syntax {
            file: path.clone(),
            line,
            column,
            cause: format!("{cause}; mend it, or leave the file out with `--exclude`"),
        };
        if bytes.len() > MAX_BYTES {
            return Err(refuse((1, 1), &format!("it is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let text = String::from_utf8(bytes).map_err(|error| refuse((1, 1), &error.to_string()))?;
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_elixir::LANGUAGE.into()).expect("the versions match");
        let is_a_template = path.as_str().ends_with(".heex");
        let code = if is_a_template { "" } else { &text };
        let tree = parser.parse(code, None).expect("nothing cancels the parser");
        let lines = Lines::of(&text);
        if let Some((offset, cause)) = first_fault(&tree) {
            return Err(refuse(lines.position(&text, offset), &cause));
        }
        let skips = skips::in_comments(&text, |offset| {
            let node = tree.root_node().descendant_for_byte_range(offset, offset + 1);
            node.is_some_and(|node| node.kind() == "comment")
        });
        let templates = match is_a_template {
            true => vec![Span::new(0, text.len())],
            false => inline_templates(Node { node: tree.root_node(), file: &text }),
        };
        let expressions = templates.into_iter().flat_map(|it| template::expressions(&text, it));
        let fragments = expressions.filter_map(|it| fragment(&mut parser, &text, it)).collect();
        Ok((Self { path, text, lines, skips }, Trees { whole: tree, fragments }))
    }

    pub(crate) fn root<'a>(&'a self, trees: &'a Trees) -> Node<'a> {
        Node { node: trees.whole.root_node(), file: &self.text }
    }

    pub(crate) fn lines_of(&self, span: Span) -> RangeInclusive<u32> {
        self.lines.number(span.start)..=self.lines.number(span.end)
    }
}

fn inline_templates(node: Node) -> Vec<Span> {
    match node.template() {
        Some(content) => vec![content],
        None => node.children().into_iter().flat_map(inline_templates).collect(),
    }
}

fn fragment(parser: &mut Parser, text: &str, (span, role): (Span, Role)) -> Option<Fragment> {
    let (start_point, end_point) = (Point::default(), Point::new(usize::MAX >> 33, 0));
    let range = Range { start_byte: span.start, end_byte: span.end, start_point, end_point };
    parser.set_included_ranges(&[range]).ok()?;
    let tree = parser.parse(text, None).filter(|it| first_fault(it).is_none())?;
    Some(Fragment { span, role, tree })
}

fn first_fault(tree: &Tree) -> Option<(usize, String)> {
    let mut unseen = vec![(tree.root_node(), 0)];
    while let Some((node, depth)) = unseen.pop() {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let cause = if node.is_missing() {
            format!("`{}` is missing", node.kind())
        } else if node.has_error() && !children.iter().any(|child| child.has_error()) {
            "this is not valid Elixir".to_owned()
        } else if depth > MAX_NESTING {
            format!("expressions nest deeper than {MAX_NESTING}")
        } else {
            unseen.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            continue;
        };
        return Some((node.start_byte(), cause));
    }
    None
}
