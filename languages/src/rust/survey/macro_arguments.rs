//! The expressions among the arguments of standard macros.
//!
//! Assertions are left alone, because they print their argument's text.

use std::collections::HashMap;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Macro, Pat, Token};

use crate::rust::syntax::Span;

/// Parsed ahead of the walk, so that they live as long as the file's own tree.
#[derive(Default)]
pub(super) struct MacroArguments(HashMap<Span, Vec<Expr>>);

impl MacroArguments {
    pub(super) fn of(file: &syn::File) -> Self {
        let mut found = Self::default();
        found.visit_file(file);
        found
    }

    pub(super) fn get(&self, call: &Macro) -> &[Expr] {
        self.0.get(&Span::of(&call.bang_token)).map_or(&[], Vec::as_slice)
    }
}

impl Visit<'_> for MacroArguments {
    fn visit_macro(&mut self, call: &Macro) {
        let Some(name) = call.path.segments.last() else { return };
        let arguments = match name.ident.to_string().as_str() {
            "vec" => call.parse_body_with(list).or_else(|_| call.parse_body_with(repetition)),
            "format" | "print" | "println" | "eprint" | "eprintln" => formatted(call, 1),
            "write" | "writeln" => formatted(call, 2),
            "matches" => call.parse_body_with(scrutinee_and_guard),
            _ => return,
        };
        let Ok(arguments) = arguments else { return };
        arguments.iter().for_each(|argument| self.visit_expr(argument));
        self.0.insert(Span::of(&call.bang_token), arguments);
    }
}

fn list(input: ParseStream) -> syn::Result<Vec<Expr>> {
    Ok(Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter().collect())
}

fn repetition(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let element = input.parse()?;
    input.parse::<Token![;]>()?;
    Ok(vec![element, input.parse()?])
}

fn formatted(call: &Macro, leading: usize) -> syn::Result<Vec<Expr>> {
    Ok(call.parse_body_with(list)?.into_iter().skip(leading).collect())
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
