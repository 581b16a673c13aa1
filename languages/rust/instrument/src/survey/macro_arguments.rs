//! The code among the arguments of well-known macros.
//!
//! What an assertion checks is left alone, because it is a test in itself.

use std::collections::HashMap;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Macro, Pat, Token};

use super::excluded_arguments::{self, ExcludedArgument};
use crate::operators::DefaultExclusions;
use crate::syntax::branches::{self, Branch};
use crate::syntax::{Span, span_of};

/// Parsed ahead of the walk, so that they live as long as the file's own tree.
#[derive(Default)]
pub(super) struct MacroArguments {
    plain: ByCall<Expr>,
    excluded_arguments: ByCall<ExcludedArgument>,
    branches: ByCall<Branch>,
}

type ByCall<T> = HashMap<Span, Vec<T>>;

impl MacroArguments {
    pub(super) fn of(file: &syn::File, exclusions: &DefaultExclusions) -> Self {
        let mut reader = Reader { found: Self::default(), exclusions };
        reader.visit_file(file);
        reader.found
    }

    pub(super) fn get(&self, call: &Macro) -> &[Expr] {
        of_call(&self.plain, call)
    }

    pub(super) fn excluded_arguments(&self, call: &Macro) -> &[ExcludedArgument] {
        of_call(&self.excluded_arguments, call)
    }

    pub(super) fn branches(&self, call: &Macro) -> &[Branch] {
        of_call(&self.branches, call)
    }
}

fn of_call<'a, T>(found: &'a ByCall<T>, call: &Macro) -> &'a [T] {
    found.get(&span_of(&call.bang_token)).map_or(&[], Vec::as_slice)
}

struct Reader<'a> {
    found: MacroArguments,
    exclusions: &'a DefaultExclusions<'a>,
}

impl Visit<'_> for Reader<'_> {
    fn visit_macro(&mut self, call: &Macro) {
        let key = span_of(&call.bang_token);
        if let Some(excluded_arguments) = excluded_arguments::of(call, self.exclusions) {
            excluded_arguments.iter().for_each(|excluded| self.visit_expr(&excluded.expr));
            self.found.excluded_arguments.insert(key, excluded_arguments);
        }
        let branches = branches::of(call);
        if !branches.is_empty() {
            branches.iter().for_each(|branch| self.visit_block(&branch.block));
            self.found.branches.insert(key, branches);
        }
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
        self.found.plain.insert(key, arguments);
    }
}

pub(super) fn list(input: ParseStream) -> syn::Result<Vec<Expr>> {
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
