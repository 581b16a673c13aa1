//! The edits of a file whose language has a grammar.

mod deletion;
mod grammar;
mod kinds;
mod swaps;

use std::ops::ControlFlow;

use mutare_language::span::Span;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

pub(super) use self::grammar::Grammar;
use super::found::{Edit, Found};
use super::items::{DEEPEST, item_of};

/// The parser reports once in a hundred of its steps. This limits the steps, since a
/// limit on time would make the mutants depend on the machine.
const BYTES_FOR_A_REPORT: usize = 5;
const LEAST_REPORTS: usize = 1000;

/// A node, where it stands.
struct Place<'a> {
    text: &'a str,
    grammar: Grammar,
    node: Node<'a>,
    /// Its role in its parent.
    field: Option<&'a str>,
    parent: Option<Node<'a>>,
    ancestors: &'a [Node<'a>],
}

impl<'a> Place<'a> {
    fn span(&self) -> Span {
        Span::new(self.node.start_byte(), self.node.end_byte())
    }

    fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn parent_kind(&self) -> &'a str {
        self.parent.map_or("", |it| it.kind())
    }
}

pub(super) fn survey(text: &str, grammar: Grammar) -> Found {
    let mut found = Found::default();
    let Some(tree) = parse(text, grammar) else {
        return Found { abandoned: Some(0), ..found };
    };
    // The definitions around the node, each with its depth. No recursion, as any depth can come.
    let (mut cursor, mut ancestors, mut open) =
        (tree.walk(), Vec::new(), Vec::<(usize, String)>::new());
    loop {
        let (node, field, parent) = (cursor.node(), cursor.field_name(), ancestors.last().copied());
        let place = Place { text, grammar, node, field, parent, ancestors: &ancestors };
        open.retain(|(depth, _)| *depth < ancestors.len());
        match node.kind() {
            kind if kind.ends_with("comment") => found.comments.push(place.span()),
            "preproc_arg" if place.parent_kind() != "preproc_call" => {
                found.unparsed.push(place.span())
            }
            _ if node.is_error() || node.is_missing() => found.faults.push(node.start_byte()),
            _ => {}
        }
        let is_code = !place.is_no_code();
        if is_code && !node.is_missing() {
            let name = place.defined().filter(|_| open.len() < DEEPEST);
            open.extend(name.map(|name| (ancestors.len(), name.to_owned())));
            let deletion = deletion::propose(&place).map(|it| ("delete_line", it));
            found.edits.extend(swaps::propose(&place).into_iter().chain(deletion).map(
                |(operator, proposal)| {
                    Edit::new(operator, item_of(open.iter().map(|(_, name)| &**name)), proposal)
                },
            ));
        }
        if is_code && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if ancestors.pop().is_none() {
                return found;
            }
            cursor.goto_parent();
        }
    }
}

/// `None` for text that is so far from the language that the parser's recovery takes too long.
fn parse(text: &str, grammar: Grammar) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.language()).expect("the versions match");
    let mut reports = 0..LEAST_REPORTS + text.len() / BYTES_FOR_A_REPORT;
    let mut progress = |_: &ParseState| {
        reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}
