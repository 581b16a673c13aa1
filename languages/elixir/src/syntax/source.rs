//! One parsed file.

use std::ops::RangeInclusive;

use mutare_language::span::{Lines, Span};
use mutare_language::{LanguageError, SkipRequest, skips};
use mutare_schema::RelPath;
use tree_sitter::{Parser, Tree};

use super::Node;

/// A file of this size cannot hold more mutants than it has keys for.
const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: u32 = 600;

pub(crate) struct Source {
    pub(crate) path: RelPath,
    pub(crate) text: String,
    pub(crate) lines: Lines,
    pub(crate) skips: Vec<SkipRequest>,
}

impl Source {
    pub(crate) fn parse(path: RelPath, bytes: Vec<u8>) -> Result<(Self, Tree), LanguageError> {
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
        let tree = parser.parse(&text, None).expect("nothing cancels the parser");
        let lines = Lines::of(&text);
        if let Some((offset, cause)) = first_fault(&tree) {
            return Err(refuse(lines.position(&text, offset), &cause));
        }
        let skips = skips::in_comments(&text, |offset| {
            let node = tree.root_node().descendant_for_byte_range(offset, offset + 1);
            node.is_some_and(|node| node.kind() == "comment")
        });
        Ok((Self { path, text, lines, skips }, tree))
    }

    pub(crate) fn root<'a>(&'a self, tree: &'a Tree) -> Node<'a> {
        Node { node: tree.root_node(), file: &self.text }
    }

    pub(crate) fn lines_of(&self, span: Span) -> RangeInclusive<u32> {
        self.lines.number(span.start)..=self.lines.number(span.end)
    }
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
