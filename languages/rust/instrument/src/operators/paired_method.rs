//! A standard method swapped for its opposite.

use syn::Expr;

use super::{Family, Node, NodeContext, Proposal, Risk, SwitchTarget};
use crate::syntax::{last_name, token_span};

const PAIRS: &[(&str, &str)] = &[
    ("any", "all"),
    ("checked_add", "checked_sub"),
    ("count_ones", "count_zeros"),
    ("find", "rfind"),
    ("first", "last"),
    ("first_mut", "last_mut"),
    ("floor", "ceil"),
    ("from_le_bytes", "from_be_bytes"),
    ("front", "back"),
    ("is_ascii_lowercase", "is_ascii_uppercase"),
    ("is_lowercase", "is_uppercase"),
    ("is_ok", "is_err"),
    ("is_some", "is_none"),
    ("leading_zeros", "trailing_zeros"),
    ("min", "max"),
    ("min_by", "max_by"),
    ("min_by_key", "max_by_key"),
    ("pop_front", "pop_back"),
    ("push_front", "push_back"),
    ("rotate_left", "rotate_right"),
    ("saturating_add", "saturating_sub"),
    ("split_first", "split_last"),
    ("split_once", "rsplit_once"),
    ("starts_with", "ends_with"),
    ("strip_prefix", "strip_suffix"),
    ("to_ascii_lowercase", "to_ascii_uppercase"),
    ("to_le_bytes", "to_be_bytes"),
    ("to_lowercase", "to_uppercase"),
    ("trim_start", "trim_end"),
    ("trim_start_matches", "trim_end_matches"),
    ("wrapping_add", "wrapping_sub"),
];

/// Each of a pair returns a type of its own.
const ADAPTER_PAIRS: &[(&str, &str)] = &[("skip", "take"), ("skip_while", "take_while")];

pub(super) const FAMILY: Family = Family { names: &["paired_method"], propose };

fn propose(node: Node, _: &NodeContext) -> Vec<Proposal> {
    let (name, has_arguments) = match node {
        Node::Expression(Expr::MethodCall(call)) => (&call.method, !call.args.is_empty()),
        Node::Expression(Expr::Call(call)) => match &*call.func {
            Expr::Path(function) if let Some(name) = last_name(&function.path) => (name, false),
            _ => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    let swap_within = |pairs: &[(&'static str, &'static str)]| {
        let mut both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        let (_, other) = both_ways.find(|(one, _)| name == one)?;
        // Many types have only one of a pair. Leaving that for the switch to show costs a build.
        Some(Proposal::new("paired_method", token_span(name), other).risking(Risk::Unknown))
    };
    // With no argument, `take` is the method of `Option` or `Cell`.
    let adapter = swap_within(ADAPTER_PAIRS).filter(|_| has_arguments);
    let adapter = adapter.map(|swap| swap.switched(SwitchTarget::Body));
    swap_within(PAIRS).or(adapter).into_iter().collect()
}
