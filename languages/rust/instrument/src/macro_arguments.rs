//! The code among the arguments of macros.
//!
//! What an assertion checks is left alone, because it is a test in itself.

use std::collections::HashMap;

use mutare_schema::Reason;
use proc_macro2::{Punct, TokenTree};
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Ident, Lit, Macro, Pat, Token};

use crate::operators::DefaultExclusions;
use crate::syntax::branches::{self, Branch};
use crate::syntax::fragments::{self, Fragment};
use crate::syntax::{Span, last_name, token_span};

/// A file's macro arguments, parsed ahead of the walk so that they live as long as its tree.
pub(crate) struct MacroArguments<'a> {
    exclusions: &'a DefaultExclusions<'a>,
    by_call: HashMap<Span, Arguments>,
}

pub(crate) struct Arguments {
    /// The values that a well-known macro only evaluates.
    pub(crate) plain: Vec<Expr>,
    pub(crate) excluded: Vec<ExcludedArgument>,
    pub(crate) branches: Vec<Branch>,
    /// The code that any other macro is given.
    pub(crate) fragments: Vec<Fragment>,
}

/// An argument whose mutants are left out unless the policy asks for them.
pub(crate) struct ExcludedArgument {
    pub(crate) expr: Expr,
    pub(crate) reason: Reason,
    /// Whether the macro reads the argument's text, so that nothing can be put around or into it.
    pub(crate) is_quoted: bool,
}

impl<'a> MacroArguments<'a> {
    pub(crate) fn of(file: &syn::File, exclusions: &'a DefaultExclusions) -> Self {
        let mut found = Self { exclusions, by_call: HashMap::new() };
        found.visit_file(file);
        found
    }

    pub(crate) fn get(&self, call: &Macro) -> Option<&Arguments> {
        self.by_call.get(&token_span(&call.bang_token))
    }
}

impl Visit<'_> for MacroArguments<'_> {
    fn visit_macro(&mut self, call: &Macro) {
        let Some(name) = last_name(&call.path).map(Ident::to_string) else { return };
        let (plain, excluded) = (plain(call, &name), excluded(call, &name, self.exclusions));
        let branches = branches::of(call);
        let is_known = plain.is_some() || excluded.is_some() || !branches.is_empty();
        let fragments = if is_known { Vec::new() } else { fragments::of(call) };
        let (plain, excluded) = (plain.unwrap_or_default(), excluded.unwrap_or_default());
        plain.iter().for_each(|argument| self.visit_expr(argument));
        excluded.iter().for_each(|argument| self.visit_expr(&argument.expr));
        branches.iter().for_each(|branch| self.visit_block(&branch.block));
        fragments.iter().for_each(|fragment| fragment.show_to(self));
        let arguments = Arguments { plain, excluded, branches, fragments };
        self.by_call.insert(token_span(&call.bang_token), arguments);
    }
}

fn plain(call: &Macro, name: &str) -> Option<Vec<Expr>> {
    let after = |leading| Ok(call.parse_body_with(list)?.into_iter().skip(leading).collect());
    let arguments = match name {
        "vec" => call.parse_body_with(list).or_else(|_| call.parse_body_with(repetition)),
        "format" | "print" | "println" | "eprint" | "eprintln" => after(1),
        "write" | "writeln" => after(2),
        "matches" => call.parse_body_with(scrutinee_and_guard),
        _ => return None,
    };
    arguments.ok()
}

/// The arguments of a macro that logs, checks in debug builds or panics.
fn excluded(call: &Macro, name: &str, rules: &DefaultExclusions) -> Option<Vec<ExcludedArgument>> {
    let (reason, leading) = match name {
        _ if let Some(reason) = rules.of_macro(call) => (reason, 0),
        "panic" | "todo" | "unimplemented" | "unreachable" => (Reason::PanicText, 0),
        "assert" => (Reason::PanicText, 1),
        "assert_eq" | "assert_ne" => (Reason::PanicText, 2),
        _ => return None,
    };
    let is_logged = matches!(reason, Reason::Logging | Reason::Tracing);
    let arguments = call.parse_body_with(if is_logged { logged } else { list }).unwrap_or_default();
    let count = arguments.len();
    let excluded = (1..).zip(arguments).skip(leading).filter_map(|(position, expr)| {
        let is_text = matches!(&expr, Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_)));
        let is_quoted = is_text || name == "debug_assert" && position == 1;
        // An empty format string would leave the arguments after it unused.
        (!is_text || position == count).then_some(ExcludedArgument { expr, reason, is_quoted })
    });
    Some(excluded.collect())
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

fn list(input: ParseStream) -> syn::Result<Vec<Expr>> {
    Ok(Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter().collect())
}

fn repetition(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let element = input.parse()?;
    input.parse::<Token![;]>()?;
    Ok(vec![element, input.parse()?])
}

fn scrutinee_and_guard(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut expressions = vec![input.parse()?];
    input.parse::<Token![,]>()?;
    Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        expressions.push(input.parse()?);
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(expressions)
}
