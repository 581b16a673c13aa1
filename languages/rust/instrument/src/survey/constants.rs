//! Items that the compiler may evaluate, and which of them could be left until run time.

use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument, Item, PathArguments, StaticMutability, Type};

use super::Table;
use crate::syntax::{
    Span, any_expr, bytes_of, is_among, span_of, span_with_attributes, token_span,
};

const SCALARS: &[&str] = &[
    "bool", "char", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];
const DURATION: &str = "Duration";

/// A constant, a static or a `const fn`.
pub(crate) struct Constant {
    pub(crate) name: String,
    /// The type or module that it is declared in.
    pub(crate) owner: Option<String>,
    /// The value, or the function's body.
    pub(crate) code: Span,
    pub(crate) form: Form,
    pub(crate) table: Option<Table>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Function {
        keyword: Span,
    },
    Value(Value),
    /// An item that only a plain edit can change.
    Fixed,
}

/// A constant or static that a variable, set when the program starts, can stand in for.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    /// The whole item, with its attributes.
    pub(crate) item: Span,
    /// A position in the file's `cfg` conditions.
    pub(crate) condition: usize,
    pub(crate) keyword: Span,
    pub(crate) written_type: Span,
    /// Whether the compiler can compare two values of the type.
    pub(crate) is_scalar: bool,
}

impl Constant {
    /// The code that a switch holds a copy of for this edit of a value.
    pub(crate) fn copied_for(&self, edit: Span) -> Option<Span> {
        match &self.table {
            Some(table) => table.position(edit).map(|it| table.rows[it].code),
            None => Some(self.code),
        }
    }

    pub(crate) fn is_a_function(&self) -> bool {
        matches!(self.form, Form::Function { .. })
    }

    pub(crate) fn is_a_value(&self) -> bool {
        matches!(self.form, Form::Value(_))
    }
}

impl Form {
    pub(super) fn of(item: &Item, condition: usize) -> Self {
        let (keyword, name, written, value) = match item {
            Item::Const(it) => (it.const_token.span, &it.ident, &it.ty, &it.expr),
            Item::Static(it) if matches!(it.mutability, StaticMutability::None) => {
                (it.static_token.span, &it.ident, &it.ty, &it.expr)
            }
            _ => return Self::Fixed,
        };
        if name == "_" || !is_copied(written) || !is_spelled_out(written) || may_not_end(value) {
            return Self::Fixed;
        }
        let is_named = |name| matches!(&**written, Type::Path(it) if it.path.is_ident(name));
        Self::Value(Value {
            item: span_with_attributes(item),
            condition,
            keyword: bytes_of(keyword),
            written_type: token_span(written),
            is_scalar: SCALARS.iter().any(is_named),
        })
    }
}

/// The lengths, patterns and discriminants of a file, where only a real constant will do.
pub(super) fn anonymous(tree: &syn::File) -> Vec<Constant> {
    struct Search(Vec<Span>);
    impl Visit<'_> for Search {
        fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
            self.0.push(span_of(&array.len));
            self.visit_expr(&array.expr);
        }

        fn visit_type_array(&mut self, array: &syn::TypeArray) {
            self.0.push(span_of(&array.len));
            self.visit_type(&array.elem);
        }

        fn visit_variant(&mut self, variant: &syn::Variant) {
            self.0.extend(variant.discriminant.iter().map(|(_, value)| span_of(value)));
            self.visit_fields(&variant.fields);
        }

        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            let is_a_binding = !pattern.ident.to_string().starts_with(char::is_uppercase);
            self.0.extend((!is_a_binding).then(|| token_span(&pattern.ident)));
        }
    }
    let mut search = Search(Vec::new());
    search.visit_file(tree);
    let constant =
        |code| Constant { name: "_".to_owned(), owner: None, code, form: Form::Fixed, table: None };
    search.0.into_iter().map(constant).collect()
}

/// Whether a type looks `Copy`. Each use of a constant is a new value, so a shared variable can
/// stand in only if it has no cell or destructor. The compiler checks too; this saves builds.
fn is_copied(written: &Type) -> bool {
    match written {
        Type::Array(array) => is_copied(&array.elem),
        Type::Reference(reference) => reference.mutability.is_none(),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_copied),
        Type::Path(named) if let Some(last) = named.path.segments.last() => match &last.arguments {
            PathArguments::AngleBracketed(inner) if last.ident == "Option" => {
                matches!(inner.args.first(), Some(GenericArgument::Type(some)) if is_copied(some))
            }
            _ => is_among(&last.ident, SCALARS) || is_among(&last.ident, &["f32", "f64", DURATION]),
        },
        _ => false,
    }
}

/// Whether each `&` without a lifetime means `&'static`, as it does not in a function's type.
fn is_spelled_out(written: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_type(&mut self, written: &Type) {
            match written {
                Type::Array(_)
                | Type::Path(_)
                | Type::Reference(_)
                | Type::Slice(_)
                | Type::Tuple(_) => visit::visit_type(self, written),
                _ => self.0 = false,
            }
        }
    }
    let mut search = Search(true);
    search.visit_type(written);
    search.0
}

/// An edit that made the compiler loop for ever would stop the build of every mutant.
fn may_not_end(value: &Expr) -> bool {
    any_expr(value, |expr| match expr {
        Expr::Call(call) if call.args.is_empty() => Some(false),
        Expr::Call(call) if only_builds(&call.func) => None,
        Expr::Array(_) | Expr::Repeat(_) | Expr::Range(_) | Expr::Struct(_) | Expr::Tuple(_) => {
            None
        }
        Expr::Binary(_) | Expr::Cast(_) | Expr::Reference(_) | Expr::Unary(_) => None,
        Expr::Lit(_) | Expr::Paren(_) | Expr::Path(_) => None,
        _ => Some(true),
    })
}

/// A tuple struct, a variant, or a function of `Duration`.
fn only_builds(function: &Expr) -> bool {
    let Expr::Path(named) = function else { return false };
    let mut names = named.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    names.next().is_some_and(|name| name.starts_with(char::is_uppercase))
        || names.next().is_some_and(|owner| owner == DURATION)
}
