//! A constant that is an array written out, so that an edit needs a copy of only one row.

use syn::{Expr, Item, Type};

use crate::syntax::{Span, any_expr, span_of, span_with_attributes, token_span};

pub(crate) struct Table {
    /// In the order of memory. The rows of an array of arrays are those of the inner ones.
    pub(crate) rows: Vec<Row>,
    pub(crate) row_type: Span,
    /// `None` if the constant is the array itself.
    pub(crate) borrowed: Option<BorrowedArray>,
}

pub(crate) struct Row {
    pub(crate) code: Span,
    pub(crate) may_fail: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct BorrowedArray {
    pub(crate) code: Span,
    pub(crate) element_type: Span,
    pub(crate) length: usize,
}

impl Table {
    pub(super) fn of(item: &Item) -> Option<Self> {
        let (mut written, mut value) = match item {
            Item::Const(it) => (&*it.ty, &*it.expr),
            Item::Static(it) => (&*it.ty, &*it.expr),
            _ => return None,
        };
        let is_borrowed = matches!(written, Type::Reference(_));
        if let (Type::Reference(to_type), Expr::Reference(to_value)) = (written, value) {
            (written, value) = (&to_type.elem, &to_value.expr);
        }
        let (mut row_type, mut rows) = elements(written, &[value])?;
        let (element_type, length) = (token_span(row_type), rows.len());
        let borrowed =
            is_borrowed.then(|| BorrowedArray { code: span_of(value), element_type, length });
        while let Some(inner) = elements(row_type, &rows) {
            (row_type, rows) = inner;
        }
        let rows = rows.into_iter().map(Row::of).collect();
        Some(Self { rows, row_type: token_span(row_type), borrowed })
    }

    /// The position of the row that holds all of `edit`.
    pub(crate) fn position(&self, edit: Span) -> Option<usize> {
        let position = self.rows.partition_point(|row| row.code.end < edit.end);
        self.rows.get(position)?.code.contains(edit).then_some(position)
    }
}

impl Row {
    fn of(code: &Expr) -> Self {
        Self { code: span_of(code), may_fail: may_fail(code) }
    }
}

/// Whether an edit may leave it without a value, as when it overflows.
pub(super) fn may_fail(code: &Expr) -> bool {
    any_expr(code, |it| {
        matches!(it, Expr::Binary(_) | Expr::Call(_) | Expr::Unary(_)).then_some(true)
    })
}

/// The type and the code of all elements of `arrays`, if each is written out. An element with an
/// attribute may not be compiled, and the later ones would then move.
fn elements<'a>(written: &'a Type, arrays: &[&'a Expr]) -> Option<(&'a Type, Vec<&'a Expr>)> {
    let element_type = match written {
        Type::Array(array) => &array.elem,
        Type::Slice(slice) => &slice.elem,
        _ => return None,
    };
    let mut all = Vec::new();
    for array in arrays {
        let Expr::Array(array) = array else { return None };
        all.extend(&array.elems);
    }
    all.iter().all(|it| token_span(it) == span_with_attributes(it)).then_some((element_type, all))
}
