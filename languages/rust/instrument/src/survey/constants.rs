//! Items that the compiler may evaluate, and which of them could be left until run time.

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{
    Block, Expr, ExprReference, GenericArgument, ImplItemConst, Item, PathArguments,
    StaticMutability, Type, Visibility,
};

use super::table::{self, Table};
use crate::syntax::{
    Span, any_expr, around, bytes_of, identifiers, identifiers_where, is_among, span_of,
    span_with_attributes, token_span,
};

pub(super) const SCALARS: &[&str] = &[
    "bool", "char", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];
/// Types of the standard library that are not `Copy`, and whose values can be written out.
const MOVED: &[&str] = &["Cow", "Range", "RangeFrom", "RangeInclusive"];
const DURATION: &str = "Duration";

/// A constant, a static or a `const fn`.
pub(crate) struct Constant {
    pub(crate) name: String,
    /// The type or module that it is declared in.
    pub(crate) owner: Option<String>,
    /// The value, or the function's body.
    pub(crate) code: Span,
    /// The identifiers in `code`, but for those in a value's closures, which run later.
    pub(crate) names: BTreeSet<String>,
    pub(crate) form: Form,
    pub(crate) table: Option<Table>,
    /// Each `&value` that only the compiler would keep alive, in the order of their starts.
    pub(crate) borrows: Vec<Span>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Function {
        keyword: Span,
    },
    /// Its value is written out, so the compiler can evaluate each edit beside it.
    Value(Value),
    /// Its value calls or loops. Thawed, that code runs when the program starts, with switches in it.
    Computed(Value),
    /// Written out, in a type's own `impl`. Thawed, a call takes the place of each use.
    Associated(Value),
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
    /// Whether all uses share one value anyway, so that it may have a cell or a destructor.
    pub(crate) is_static: bool,
    pub(crate) users: Users,
    /// Whether an edit, also of what it uses, may leave it without a value.
    may_fail: bool,
}

/// Where a value's uses can be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Users {
    InItsModule,
    InTheBuild,
    Anywhere,
    /// It has a `#[deprecated]` of its own, so a build cannot list them.
    Unlisted,
}

impl Constant {
    /// One that has no name, and names nothing.
    pub(super) fn new(code: Span, form: Form) -> Self {
        let (name, names) = ("_".to_owned(), BTreeSet::new());
        Self { name, owner: None, code, names, form, table: None, borrows: Vec::new() }
    }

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

    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.form, Form::Computed(_))
    }

    pub(crate) fn value(&self) -> Option<Value> {
        match self.form {
            Form::Value(it) | Form::Computed(it) | Form::Associated(it) => Some(it),
            Form::Function { .. } | Form::Fixed => None,
        }
    }

    pub(crate) fn may_fail(&self) -> bool {
        self.is_computed() || self.value().is_some_and(|it| it.may_fail)
    }

    /// A method counts only if its type is named too, since many types have a `new`.
    pub(crate) fn evidently_uses(&self, named: &Self) -> bool {
        match &named.owner {
            Some(owner) if owner.starts_with(char::is_uppercase) => {
                self.names.contains(owner)
                    || self.owner == named.owner && self.names.contains("Self")
            }
            _ => true,
        }
    }

    pub(crate) fn is_a_value(&self) -> bool {
        matches!(self.form, Form::Value(_) | Form::Associated(_))
    }
}

impl Form {
    pub(super) fn of(item: &Item, condition: usize, moved: &BTreeSet<String>) -> Self {
        let (attributes, visibility, keyword, name, written, value) = match item {
            Item::Const(it) => {
                (&it.attrs, &it.vis, it.const_token.span, &it.ident, &it.ty, &it.expr)
            }
            Item::Static(it) if matches!(it.mutability, StaticMutability::None) => {
                (&it.attrs, &it.vis, it.static_token.span, &it.ident, &it.ty, &it.expr)
            }
            _ => return Self::Fixed,
        };
        let is_named = |name| matches!(&**written, Type::Path(it) if it.path.is_ident(name));
        let parts = Value {
            item: span_with_attributes(item),
            condition,
            keyword: bytes_of(keyword),
            written_type: token_span(written),
            is_scalar: SCALARS.iter().any(is_named),
            is_static: matches!(item, Item::Static(_)),
            users: match visibility {
                _ if is_deprecated(attributes) => Users::Unlisted,
                Visibility::Inherited => Users::InItsModule,
                Visibility::Restricted(_) => Users::InTheBuild,
                Visibility::Public(_) => Users::Anywhere,
            },
            may_fail: table::may_fail(value),
        };
        // A table, also one that a macro makes, is looked into and seldom moved.
        let is_a_table = matches!(**value, Expr::Array(_) | Expr::Macro(_)) && !parts.is_static;
        let can_be_shared = is_a_table || may_be_copied(written, moved);
        match &**value {
            _ if name == "_" || !is_spelled_out(written) => Self::Fixed,
            Expr::Call(call) if can_be_shared && call.args.is_empty() => Self::Computed(parts),
            _ if can_be_shared && !may_not_end(value) => Self::Value(parts),
            _ if (can_be_shared || parts.is_static) && can_run_at_start(value) => {
                Self::Computed(parts)
            }
            _ => Self::Fixed,
        }
    }

    pub(super) fn of_member(
        it: &ImplItemConst,
        condition: usize,
        moved: &BTreeSet<String>,
    ) -> Self {
        if !may_be_copied(&it.ty, moved) || !is_spelled_out(&it.ty) || may_not_end(&it.expr) {
            return Self::Fixed;
        }
        Self::Associated(Value {
            item: span_with_attributes(it),
            condition,
            keyword: bytes_of(it.const_token.span),
            written_type: token_span(&it.ty),
            is_scalar: false,
            is_static: false,
            users: Users::Anywhere,
            may_fail: table::may_fail(&it.expr),
        })
    }
}

pub(super) fn evaluated_names(value: &Expr) -> BTreeSet<String> {
    struct Search(Vec<Span>);
    impl Visit<'_> for Search {
        fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
            self.0.push(span_of(&closure.body));
        }
    }
    let mut closures = Search(Vec::new());
    closures.visit_expr(value);
    identifiers_where(value, |name| around(&closures.0, |it| *it, bytes_of(name.span())).is_none())
}

fn is_deprecated(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|it| it.path().is_ident("deprecated"))
}

pub(super) fn borrowed_temporary(value: &Expr) -> Option<&ExprReference> {
    let Expr::Reference(borrow) = value else { return None };
    let is_a_temporary = matches!(
        *borrow.expr,
        Expr::Array(_)
            | Expr::Block(_)
            | Expr::Call(_)
            | Expr::MethodCall(_)
            | Expr::Repeat(_)
            | Expr::Struct(_)
            | Expr::Tuple(_)
    );
    is_a_temporary.then_some(borrow)
}

/// A computed value's other borrows are among its switches. One of literals alone lasts anyway.
pub(super) fn borrows(form: Form, value: &Expr) -> Vec<Span> {
    struct Search(Vec<Span>);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Reference(borrow) = expr
                && !matches!(*borrow.expr, Expr::Path(_))
                && any_expr(expr, |it| matches!(it, Expr::Path(_)).then_some(true))
            {
                self.0.push(span_of(expr));
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(Vec::new());
    match form {
        Form::Value(_) => search.visit_expr(value),
        Form::Computed(_) => search.0.extend(borrowed_temporary(value).map(|_| span_of(value))),
        _ => {}
    }
    search.0
}

/// A closure's body runs later in any case.
fn can_run_at_start(value: &Expr) -> bool {
    !any_expr(value, |expr| matches!(expr, Expr::Async(_) | Expr::Closure(_)).then_some(true))
}

/// The structs and enums of a file that do not derive `Copy`.
pub(super) fn moved_types(tree: &syn::File) -> BTreeSet<String> {
    let moved = |item: &Item| {
        let (attributes, name) = match item {
            Item::Enum(it) => (&it.attrs, &it.ident),
            Item::Struct(it) => (&it.attrs, &it.ident),
            _ => return None,
        };
        (!attributes.iter().any(|it| identifiers(it).contains("Copy"))).then(|| name.to_string())
    };
    tree.items.iter().filter_map(moved).collect()
}

/// Whether a type may be `Copy`. The uses of another mostly move it, which they cannot out of a
/// variable. The compiler decides; this saves builds.
fn may_be_copied(written: &Type, moved: &BTreeSet<String>) -> bool {
    match written {
        Type::Array(array) => may_be_copied(&array.elem, moved),
        Type::Reference(reference) => reference.mutability.is_none(),
        Type::Tuple(tuple) => tuple.elems.iter().all(|it| may_be_copied(it, moved)),
        Type::Path(named) if let Some(last) = named.path.segments.last() => match &last.arguments {
            _ if moved.contains(&last.ident.to_string()) || is_among(&last.ident, MOVED) => false,
            PathArguments::AngleBracketed(inner) => inner.args.iter().all(|it| match it {
                GenericArgument::Type(part) => may_be_copied(part, moved),
                _ => true,
            }),
            _ => true,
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
pub(super) fn may_not_end(value: &Expr) -> bool {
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

/// Whether that holds for any constant code in the block. An edit of one constant may reach another.
pub(super) fn any_may_not_end(block: &Block) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_item(&mut self, item: &Item) {
            match item {
                Item::Const(it) => self.0 |= may_not_end(&it.expr),
                Item::Static(it) => self.0 |= may_not_end(&it.expr),
                _ => {}
            }
            visit::visit_item(self, item);
        }

        fn visit_expr_const(&mut self, _: &syn::ExprConst) {
            self.0 = true;
        }

        fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
            self.0 |= may_not_end(&array.len);
            visit::visit_expr_repeat(self, array);
        }

        fn visit_type_array(&mut self, array: &syn::TypeArray) {
            self.0 |= may_not_end(&array.len);
            visit::visit_type_array(self, array);
        }
    }
    let mut search = Search(false);
    search.visit_block(block);
    search.0
}

/// A tuple struct, a variant, or a function of `Duration`.
fn only_builds(function: &Expr) -> bool {
    let Expr::Path(named) = function else { return false };
    let mut names = named.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    names.next().is_some_and(|name| name.starts_with(char::is_uppercase))
        || names.next().is_some_and(|owner| owner == DURATION)
}
