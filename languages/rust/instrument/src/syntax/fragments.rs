//! The pieces of a macro's tokens that read as Rust.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::Visit;
use syn::{Attribute, Expr, Ident, Item, Lit, Macro, Pat, Stmt, Token, Type, Visibility, token};

use super::{is_among, last_name, templates};

/// The compiler's macros whose arguments name a file, a variable, a setting or a register.
const WITHOUT_CODE: &[&str] = &[
    "asm",
    "cfg",
    "compile_error",
    "env",
    "global_asm",
    "include",
    "include_bytes",
    "include_str",
    "naked_asm",
    "option_env",
];

pub(crate) enum Fragment {
    Static(Static),
    Statement(Stmt),
    Expression(Expr),
}

/// A static as macros take it, perhaps with a `ref` or without its `;`.
pub(crate) struct Static {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) name: Ident,
    pub(crate) value: Expr,
}

/// The code in a call's arguments, or in the rules of a `macro_rules!`.
pub(crate) fn of(call: &Macro) -> Vec<Fragment> {
    let mut found = Vec::new();
    match last_name(&call.path) {
        Some(name) if is_among(name, WITHOUT_CODE) => {}
        Some(name) if name == "macro_rules" => {
            templates::of(call).into_iter().for_each(|tokens| search(tokens, &mut found));
        }
        _ => search(call.tokens.clone(), &mut found),
    }
    found
}

impl Fragment {
    pub(crate) fn show_to<'a>(&'a self, visitor: &mut impl Visit<'a>) {
        match self {
            Self::Static(item) => visitor.visit_expr(&item.value),
            Self::Statement(statement) => visitor.visit_stmt(statement),
            Self::Expression(expr) => visitor.visit_expr(expr),
        }
    }

    /// Emptying a format string would only leave its arguments unused.
    fn is_a_format_string(&self) -> bool {
        matches!(self, Self::Expression(Expr::Lit(it))
            if matches!(&it.lit, Lit::Str(text) if text.value().contains('{')))
    }
}

type Reader = fn(ParseStream) -> syn::Result<Option<Fragment>>;

/// The reader that takes the most tokens wins, and of equals the last.
const READERS: &[Reader] = &[
    // `Map<K, V>` would otherwise begin a comparison.
    |input| input.parse::<Type>().map(|_| None),
    |input| input.call(Attribute::parse_outer).map(|_| None),
    |input| input.call(Expr::parse_without_eager_brace).map(|it| Some(Fragment::Expression(it))),
    |input| input.parse().map(|it| Some(Fragment::Expression(it))),
    |input| match input.parse()? {
        Stmt::Item(Item::Verbatim(_)) => Err(input.error("not Rust")),
        statement => Ok(Some(Fragment::Statement(statement))),
    },
    |input| input.parse().map(|it| Some(Fragment::Static(it))),
    // `A(_) | B(_)` parses as an expression, which no compiler would take.
    |input| match input
        .call(Attribute::parse_outer)
        .and_then(|_| Pat::parse_multi_with_leading_vert(input))?
    {
        pattern @ Pat::Or(_) if has_a_wildcard(&pattern) => Ok(None),
        _ => Err(input.error("may be an expression")),
    },
];

fn has_a_wildcard(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat_wild(&mut self, _: &syn::PatWild) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

fn search(tokens: TokenStream, found: &mut Vec<Fragment>) {
    let search = |input: ParseStream| {
        while !input.is_empty() {
            let mut longest = (input.fork(), None);
            for read in READERS {
                let ahead = input.fork();
                if let Ok(fragment) = read(&ahead)
                    && ahead.cursor() >= longest.0.cursor()
                {
                    longest = (ahead, fragment);
                }
            }
            if longest.0.cursor() > input.cursor() {
                input.advance_to(&longest.0);
                found.extend(longest.1.filter(|it| !it.is_a_format_string()));
            } else if input.peek(Token![#]) && input.peek2(Token![!]) && input.peek3(token::Bracket)
            {
                (0..3).try_for_each(|_| input.parse::<TokenTree>().map(drop))?;
            } else if let TokenTree::Group(group) = input.parse()? {
                search(group.stream(), found);
            }
        }
        Ok(())
    };
    // Any token is accepted above, so an error only says that a nested parse left some over.
    let _ = search.parse2(tokens);
}

impl Parse for Static {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        input.parse::<Token![static]>()?;
        input.parse::<Option<Token![ref]>>()?;
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        input.parse::<Type>()?;
        input.parse::<Token![=]>()?;
        let value = input.parse()?;
        input.parse::<Option<Token![;]>>()?;
        Ok(Self { attributes, name, value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_with_a_wildcard_are_no_code() {
        let operators = |call: &str| {
            let fragments = of(&syn::parse_str(call).unwrap());
            fragments
                .iter()
                .filter(|it| matches!(it, Fragment::Expression(Expr::Binary(_))))
                .count()
        };
        assert_eq!(operators("m!(#[allow(unused)] A(_) | B | C(1, _) => a | b)"), 1);
        assert_eq!(operators("m!(A(x) | B => a | b)"), 2);
    }
}
