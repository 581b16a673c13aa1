//! Byte ranges of a file, and changes to them.

pub(crate) use mutare_language::span::Span;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, Macro};

use super::span_of;

/// Where `node` stands, without the attributes in front of it.
pub(crate) fn token_span(node: &impl ToTokens) -> Span {
    let mut tokens = node.to_token_stream().into_iter().peekable();
    while tokens.next_if(|token| is_punct(token, '#')).is_some() {
        tokens.next();
    }
    of_tokens(tokens.collect()).unwrap_or_default()
}

pub(crate) fn span_with_attributes(node: &impl ToTokens) -> Span {
    of_tokens(node.to_token_stream()).unwrap_or_default()
}

/// Printing a tree may add parentheses, which stand nowhere in the file.
fn of_tokens(tokens: TokenStream) -> Option<Span> {
    let spans = tokens.into_iter().filter_map(|token| match (bytes_of(token.span()), token) {
        (span, _) if !span.is_empty() => Some(span),
        (_, TokenTree::Group(group)) => of_tokens(group.stream()),
        _ => None,
    });
    spans.reduce(Span::join)
}

pub(crate) fn bytes_of(span: proc_macro2::Span) -> Span {
    let range = span.byte_range();
    Span::new(range.start, range.end)
}

/// Where a block stands, with its braces. This is quicker than printing the block.
pub(crate) fn braces(block: &Block) -> Span {
    bytes_of(block.brace_token.span.join())
}

/// This is quicker than printing the call.
pub(crate) fn span_of_call(call: &Macro) -> Span {
    token_span(&call.path).join(bytes_of(call.delimiter.span().close()))
}

pub(crate) fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// The position of the one that holds `span`, among some that are in order and apart.
pub(crate) fn around<T>(sorted: &[T], span_of: fn(&T) -> Span, span: Span) -> Option<usize> {
    let position = sorted.partition_point(|it| span_of(it).end < span.end);
    span_of(sorted.get(position)?).contains(span).then_some(position)
}

/// Code that a statement can be put in front of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InsertionPoint {
    Statements(Span),
    /// An expression, which needs braces around it first.
    Expression(Span),
}

impl InsertionPoint {
    /// From the statement at `position`, which is after any inner attribute, to the closing brace.
    pub(crate) fn in_block(block: &Block, position: usize) -> Self {
        let end = bytes_of(block.brace_token.span.close()).start;
        let start = block.stmts.get(position).map_or(end, |it| span_with_attributes(it).start);
        Self::Statements(Span::new(start, end))
    }

    /// All of a closure's body or an item's value.
    pub(crate) fn in_value(value: &Expr) -> Self {
        match value {
            Expr::Block(inner) if inner.label.is_none() => Self::in_block(&inner.block, 0),
            _ => Self::Expression(span_of(value)),
        }
    }

    pub(crate) fn span(self) -> Span {
        let (Self::Statements(span) | Self::Expression(span)) = self;
        span
    }
}

/// Text that takes the place of a span. Any line breaks are at the end of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Change {
    pub(crate) fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// The same change, with as many line breaks as it replaces.
    pub(crate) fn keeping_lines(self, file: &str) -> Self {
        let breaks = "\n".repeat(self.span.text(file).matches('\n').count());
        Self { text: self.text + &breaks, ..self }
    }
}
