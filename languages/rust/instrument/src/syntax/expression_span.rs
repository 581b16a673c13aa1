//! Where an expression stands, from its ends alone. Printing each link of a long chain, to learn
//! that from its tokens, would take quadratic time.

use syn::{Attribute, Expr};

use super::span::{Span, braces, bytes_of, span_with_attributes, token_span};

/// Without the attributes in front of it.
pub(crate) fn span_of(expr: &Expr) -> Span {
    let start = match leftwards(expr).last().unwrap_or(expr) {
        Expr::If(choice) => bytes_of(choice.if_token.span).start,
        first => token_span(first).start,
    };
    Span::new(start, end(expr))
}

/// Whether attributes stand in front of it, be they its own or its first operand's.
pub(crate) fn starts_with_an_attribute(expr: &Expr) -> bool {
    leftwards(expr).any(|expr| match (expr, first_operand(expr)) {
        (_, Some((attributes, _))) => !attributes.is_empty(),
        (Expr::If(choice), _) => !choice.attrs.is_empty(),
        _ => span_with_attributes(expr) != token_span(expr),
    })
}

fn leftwards(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| Some(first_operand(expr)?.1))
}

/// With the attributes of `expr` itself.
fn first_operand(expr: &Expr) -> Option<(&[Attribute], &Expr)> {
    Some(match expr {
        Expr::Await(it) => (&it.attrs, &it.base),
        Expr::Binary(it) => (&it.attrs, &it.left),
        Expr::Call(it) => (&it.attrs, &it.func),
        Expr::Cast(it) => (&it.attrs, &it.expr),
        Expr::Field(it) => (&it.attrs, &it.base),
        Expr::Index(it) => (&it.attrs, &it.expr),
        Expr::MethodCall(it) => (&it.attrs, &it.receiver),
        Expr::Try(it) => (&it.attrs, &it.expr),
        _ => return None,
    })
}

fn end(expr: &Expr) -> usize {
    let last = match expr {
        Expr::Binary(it) => return end(&it.right),
        Expr::If(it) if let Some((_, otherwise)) = &it.else_branch => return end(otherwise),
        Expr::If(it) => braces(&it.then_branch),
        Expr::Await(it) => bytes_of(it.await_token.span),
        Expr::Call(it) => bytes_of(it.paren_token.span.close()),
        Expr::Cast(it) => token_span(&it.ty),
        Expr::Field(it) => token_span(&it.member),
        Expr::Index(it) => bytes_of(it.bracket_token.span.close()),
        Expr::MethodCall(it) => bytes_of(it.paren_token.span.close()),
        Expr::Try(it) => token_span(&it.question_token),
        _ => token_span(expr),
    };
    last.end
}

#[cfg(test)]
mod tests {
    use syn::visit::{self, Visit};

    use super::*;

    struct Compared(usize);

    impl Visit<'_> for Compared {
        fn visit_expr(&mut self, expr: &Expr) {
            assert_eq!(span_of(expr), token_span(expr), "{}", quote::quote!(#expr));
            assert_eq!(starts_with_an_attribute(expr), span_with_attributes(expr) != span_of(expr));
            self.0 += 1;
            visit::visit_expr(self, expr);
        }
    }

    #[test]
    fn the_ends_are_those_of_the_tokens() {
        let awkward = "async fn f() { #[a] x.0.1.y()?[2] = é as u8 + -(3); #[a] x.await; \
            g(#[a] if a {} else if b {}, #[a] b + c, { a }.b); if a { b } else { c }.d(); x.0. 1; }";
        for source in [awkward, include_str!("modules.rs")] {
            let mut compared = Compared(0);
            compared.visit_file(&syn::parse_file(source).unwrap());
            assert!(compared.0 > 30);
        }
    }
}
