//! Code whose mutants say little about the tests, and are left out unless the policy asks.

use std::collections::BTreeSet;

use mutare_schema::Reason;
use syn::{Block, Expr, ExprIf, ExprMethodCall, Lit, Macro, Stmt};

use crate::syntax::{any_expr, else_of, is_among, last_name, words};

const DEBUG_ASSERTIONS: &[&str] = &["debug_assert", "debug_assert_eq", "debug_assert_ne"];
/// `log` and `tracing` both have these.
const LOG_MACROS: &[&str] = &["debug", "error", "info", "log", "trace", "warn"];
const TRACING_MACROS: &[&str] =
    &["debug_span", "error_span", "event", "info_span", "span", "trace_span", "warn_span"];
const HINT_METHODS: &[&str] = &["reserve", "reserve_exact", "shrink_to", "shrink_to_fit"];
const EXPECT_METHODS: &[&str] = &["expect", "expect_err"];
/// For some other types, such as a bit set or a bounded queue, a capacity is no hint.
const COLLECTIONS: &[&str] = &[
    "BinaryHeap",
    "BytesMut",
    "HashMap",
    "HashSet",
    "IndexMap",
    "IndexSet",
    "OsString",
    "PathBuf",
    "SmallVec",
    "String",
    "Vec",
    "VecDeque",
];
/// Methods and macros that only ask a question.
const QUESTIONS: &[&str] = &[
    "capacity",
    "cfg",
    "enabled",
    "is_empty",
    "is_err",
    "is_none",
    "is_ok",
    "is_some",
    "len",
    "log_enabled",
];

/// The names above to which the project gives a meaning of its own.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct OwnNames(BTreeSet<&'static str>);

impl OwnNames {
    pub(crate) fn learn_from(&mut self, text: &str) {
        let functions = ("fn ", [HINT_METHODS, EXPECT_METHODS]);
        for (keyword, names) in [functions, ("macro_rules! ", [LOG_MACROS, TRACING_MACROS])] {
            let defined = text.split(keyword).skip(1).flat_map(|rest| words(rest).next());
            let known = |name| names.into_iter().flatten().find(|it| **it == name);
            self.0.extend(defined.filter_map(known));
        }
    }
}

/// Finds why a piece of one file is left out by default, if it is.
pub(crate) struct DefaultExclusions<'a> {
    own: &'a OwnNames,
    mentions_tracing: bool,
}

impl<'a> DefaultExclusions<'a> {
    pub(crate) fn new(text: &str, own: &'a OwnNames) -> Self {
        Self { own, mentions_tracing: text.contains("tracing") }
    }

    fn is_standard(&self, name: &syn::Ident, names: &[&str]) -> bool {
        names.iter().any(|known| name == known && !self.own.0.contains(known))
    }

    /// For a call that is left out as a whole.
    pub(crate) fn of_macro(&self, call: &Macro) -> Option<Reason> {
        let mut names = call.path.segments.iter().rev().map(|segment| &segment.ident);
        let (name, library) = (names.next()?, names.next());

        let is_shared = is_among(name, LOG_MACROS);
        match library {
            _ if is_among(name, DEBUG_ASSERTIONS) => Some(Reason::DebugAssert),
            Some(library) if library == "log" => is_shared.then_some(Reason::Logging),
            Some(library) if library == "tracing" => {
                (is_shared || is_among(name, TRACING_MACROS)).then_some(Reason::Tracing)
            }
            Some(_) => None,
            None if self.mentions_tracing && self.is_standard(name, TRACING_MACROS) => {
                Some(Reason::Tracing)
            }
            None if !self.is_standard(name, LOG_MACROS) => None,
            None => Some(if self.mentions_tracing { Reason::Tracing } else { Reason::Logging }),
        }
    }

    /// For the arguments of a call of a function or a method.
    pub(crate) fn of_arguments(&self, call: &Expr) -> Option<Reason> {
        match call {
            Expr::MethodCall(call) if self.is_a_panic_message(call) => Some(Reason::PanicText),
            Expr::MethodCall(call) => self.of_method(call),
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else { return None };
                let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
                let is_hint = names.next()?.to_string().starts_with("with_capacity")
                    && names.next().is_some_and(|owner| is_among(owner, COLLECTIONS));
                is_hint.then_some(Reason::CapacityHint)
            }
            _ => None,
        }
    }

    fn of_method(&self, call: &ExprMethodCall) -> Option<Reason> {
        let is_hint = self.is_standard(&call.method, HINT_METHODS) && call.args.len() <= 1;
        is_hint.then_some(Reason::CapacityHint)
    }

    /// A parser's own `self.expect("(")` is no panic.
    fn is_a_panic_message(&self, call: &ExprMethodCall) -> bool {
        let is_standard = self.is_standard(&call.method, EXPECT_METHODS);
        let is_prose =
            |text: &str| text.contains(' ') || is_standard && text.contains(char::is_alphabetic);
        match call.args.first().filter(|_| is_among(&call.method, EXPECT_METHODS)) {
            Some(Expr::Lit(first)) => matches!(&first.lit, Lit::Str(it) if is_prose(&it.value())),
            Some(Expr::Reference(first)) => is_standard && matches!(*first.expr, Expr::Macro(_)),
            _ => false,
        }
    }

    pub(crate) fn of_statement(&self, statement: &Stmt) -> Option<Reason> {
        match statement {
            Stmt::Macro(call) => self.of_macro(&call.mac),
            Stmt::Expr(Expr::Macro(call), _) => self.of_macro(&call.mac),
            Stmt::Expr(Expr::MethodCall(call), _) => self.of_method(call),
            Stmt::Expr(Expr::If(choice), _) => self.of_choice(choice),
            _ => None,
        }
    }

    /// For a block whose every statement is left out.
    pub(crate) fn of_block(&self, block: &Block) -> Option<Reason> {
        let reasons = block.stmts.iter().map(|statement| self.of_statement(statement));
        reasons.collect::<Option<Vec<_>>>()?.first().copied()
    }

    /// For an `if` with a harmless condition, whose every branch is left out.
    fn of_choice(&self, choice: &ExprIf) -> Option<Reason> {
        let reason = self.of_block(&choice.then_branch)?;
        match else_of(choice) {
            Some(Expr::Block(otherwise)) => self.of_block(&otherwise.block)?,
            Some(Expr::If(next)) => self.of_choice(next)?,
            _ => reason,
        };
        (!may_have_effects(&choice.cond)).then_some(reason)
    }
}

fn may_have_effects(condition: &Expr) -> bool {
    any_expr(condition, |expr| match expr {
        Expr::MethodCall(call) if is_among(&call.method, QUESTIONS) => None,
        Expr::Macro(it) if last_name(&it.mac.path).is_some_and(|it| is_among(it, QUESTIONS)) => {
            None
        }
        Expr::Binary(_) | Expr::Cast(_) | Expr::Field(_) | Expr::Let(_) | Expr::Lit(_) => None,
        Expr::Paren(_) | Expr::Path(_) | Expr::Reference(_) | Expr::Unary(_) => None,
        _ => Some(true),
    })
}
