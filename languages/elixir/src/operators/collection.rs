//! List and map literals emptied or filled, and a word of `~w` or a map update left out.

use mutare_language::span::Span;

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::Node;

/// A longer list of words is data, and is only emptied.
const MOST_WORDS: usize = 16;

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    if let Some(("w" | "W", content)) = node.sigil() {
        return without_words(content);
    }
    let is_collection = matches!(node.kind(), "list" | "map");
    if !is_collection || scope.context == Context::Pattern || node.binds() {
        return Vec::new();
    }
    let first = node.child("map_content").and_then(|content| content.children().into_iter().next());
    let (family, other) = match (node.kind(), first.and_then(|first| first.binary())) {
        ("list", _) if node.children().is_empty() => ("list", "[:mutare]".to_owned()),
        ("list", _) => ("list", "[]".to_owned()),
        (_, Some((updated, "|", _))) => ("map", updated.grouped()),
        _ if node.child("struct").is_some() => return Vec::new(),
        _ if first.is_none() => ("map", "%{mutare: nil}".to_owned()),
        _ => ("map", "%{}".to_owned()),
    };
    vec![Proposal::instead_of(family, node, &other)]
}

fn without_words(content: Node) -> Vec<Proposal> {
    let (start, text) = (content.span().start, content.text());
    let place = |word: &str| {
        let offset = start + (word.as_ptr().addr() - text.as_ptr().addr());
        Span::new(offset, offset + word.len())
    };
    let mut spans = Vec::from_iter(text.split_ascii_whitespace().map(place));
    spans.truncate(if spans.len() <= MOST_WORDS { MOST_WORDS } else { 0 });
    spans.into_iter().chain([content.span()]).map(|it| Proposal::new("list", it, "")).collect()
}
