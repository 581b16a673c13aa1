//! Putting code on one line, so that a copy of it moves no line of the file.

use proc_macro2::{Literal, TokenStream, TokenTree};
use syn::Lit;

use super::span::bytes_of;
use super::{Change, Span};

/// Comments and line breaks become spaces, strings that span lines are escaped, and `line!()`
/// becomes the number that it was.
pub(super) fn find(text: &str, tokens: TokenStream) -> Vec<Change> {
    let mut folder = LineJoiner { text, end_of_last: 0, folds: Vec::new() };
    folder.stream(tokens);
    folder.folds
}

struct LineJoiner<'a> {
    text: &'a str,
    end_of_last: usize,
    folds: Vec<Change>,
}

impl LineJoiner<'_> {
    fn stream(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            let span = bytes_of(token.span());
            let written = span.text(self.text);
            // A doc comment is lexed into tokens that all have the comment's span.
            if written.starts_with("//") || written.starts_with("/*") {
                if span.end > self.end_of_last {
                    self.replace(span, " ".to_owned());
                }
                continue;
            }
            match token {
                TokenTree::Ident(name) if self.calls_line(span) => {
                    let call = tokens.nth(1).map_or(span, |end| span.join(bytes_of(end.span())));
                    self.replace(call, format!("{}u32", name.span().start().line));
                }
                TokenTree::Group(group) => {
                    self.token(bytes_of(group.span_open()));
                    self.stream(group.stream());
                    self.token(bytes_of(group.span_close()));
                }
                TokenTree::Literal(literal) if written.contains('\n') => {
                    self.replace(span, escaped(literal).unwrap_or_else(|| written.to_owned()));
                }
                _ => self.token(span),
            }
        }
    }

    fn calls_line(&self, name: Span) -> bool {
        self.text[name.start..].starts_with("line!()") && !self.text[..name.start].ends_with("::")
    }

    fn replace(&mut self, span: Span, text: String) {
        self.token(span);
        self.folds.push(Change::new(span, text));
    }

    fn token(&mut self, span: Span) {
        let gap = Span::new(self.end_of_last.min(span.start), span.start);
        if gap.text(self.text).contains(['\n', '/']) {
            self.folds.push(Change::new(gap, " "));
        }
        self.end_of_last = span.end;
    }
}

fn escaped(literal: Literal) -> Option<String> {
    // The compiler reads a CRLF in the file as LF, in raw strings too.
    let literal = match syn::parse_str(&literal.to_string().replace("\r\n", "\n")).ok()? {
        Lit::Str(text) => Literal::string(&text.value()),
        Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()),
        Lit::CStr(text) => Literal::c_string(&text.value()),
        _ => return None,
    };
    Some(literal.to_string())
}
