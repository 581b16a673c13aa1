//! Small questions about a syntax tree.

use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprIf, Stmt};

/// The expression that gives a block its value.
pub(crate) fn tail_of(block: &Block) -> Option<&Expr> {
    let Stmt::Expr(tail, None) = block.stmts.last()? else { return None };
    Some(tail)
}

pub(crate) fn else_of(choice: &ExprIf) -> Option<&Expr> {
    choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise)
}

/// Whether `test` says yes to `expr` or to a part of it. It gives `None` to be asked of the parts.
pub(crate) fn any_expr(expr: &Expr, test: fn(&Expr) -> Option<bool>) -> bool {
    struct Search(fn(&Expr) -> Option<bool>, bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            match self.0(expr) {
                Some(is_found) => self.1 |= is_found,
                None => visit::visit_expr(self, expr),
            }
        }
    }
    let mut search = Search(test, false);
    search.visit_expr(expr);
    search.1
}
