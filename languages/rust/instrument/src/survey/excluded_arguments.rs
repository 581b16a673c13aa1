//! The arguments of macros that log, check in debug builds or panic.

use mutare_schema::Reason;
use proc_macro2::{Punct, TokenTree};
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Expr, Ident, Lit, Macro, Token};

use super::macro_arguments::list;
use crate::operators::DefaultExclusions;

/// An argument whose mutants are left out unless the policy asks for them.
pub(super) struct ExcludedArgument {
    pub(super) expr: Expr,
    pub(super) reason: Reason,
    /// Whether the macro reads its text, so that nothing can be put around it or into it.
    pub(super) is_quoted: bool,
}

pub(super) fn of(call: &Macro, exclusions: &DefaultExclusions) -> Option<Vec<ExcludedArgument>> {
    let name = call.path.segments.last()?.ident.to_string();
    let (reason, leading) = match name.as_str() {
        _ if let Some(reason) = exclusions.of_macro(call) => (reason, 0),
        "panic" | "todo" | "unimplemented" | "unreachable" => (Reason::PanicText, 0),
        "assert" => (Reason::PanicText, 1),
        "assert_eq" | "assert_ne" => (Reason::PanicText, 2),
        _ => return None,
    };
    let is_logged = matches!(reason, Reason::Logging | Reason::Tracing);
    let arguments = call.parse_body_with(if is_logged { logged } else { list }).ok()?;
    let count = arguments.len();
    let excluded_arguments = (1..).zip(arguments).skip(leading).filter_map(|(position, expr)| {
        let is_text = matches!(&expr, Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_)));
        let is_quoted = is_text || name == "debug_assert" && position == 1;
        // An empty format string would leave the arguments after it unused.
        (!is_text || position == count).then_some(ExcludedArgument { expr, reason, is_quoted })
    });
    Some(excluded_arguments.collect())
}

/// The values in `target: "a", name = %b, other:? = c; "{}", d`.
fn logged(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut values = Vec::new();
    while !input.is_empty() {
        let ahead = input.fork();
        if is_past_a_field_name(&ahead)? {
            input.advance_to(&ahead);
        } else if input.peek(Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]) {
            input.parse::<Ident>()?;
            input.parse::<Token![:]>()?;
        }
        input.parse::<Option<Token![%]>>()?;
        input.parse::<Option<Token![?]>>()?;
        values.push(input.parse()?);
        if !input.is_empty() {
            input.parse::<Punct>()?;
        }
    }
    Ok(values)
}

fn is_past_a_field_name(input: ParseStream) -> syn::Result<bool> {
    while !input.is_empty() && !input.peek(Token![==]) {
        match input.parse()? {
            TokenTree::Punct(mark) if mark.as_char() == '=' => return Ok(true),
            TokenTree::Punct(mark) if !".:?%".contains(mark.as_char()) => break,
            TokenTree::Group(_) => break,
            _ => {}
        }
    }
    Ok(false)
}
