//! What a `GenServer` callback tells its loop to do next.

use super::{Context, OperatorInput, Proposal, Surroundings};

const CALLBACKS: [&str; 5] =
    ["init", "handle_call", "handle_cast", "handle_info", "handle_continue"];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    let is_callback = scope.names.has_gen_server && CALLBACKS.contains(&scope.function);
    if !is_callback || node.kind() != "tuple" || scope.context != Context::Expression {
        return Vec::new();
    }
    let items: Vec<_> = node.children().into_iter().map(|item| item.text()).collect();
    let other = match (scope.function, &items[..]) {
        ("init", [":ok", state, _next]) => format!("{{:ok, {state}}}"),
        ("init", _) => return Vec::new(),
        (_, [":reply", reply, state]) => format!("{{:stop, :normal, {reply}, {state}}}"),
        (_, [":noreply", state]) => format!("{{:stop, :normal, {state}}}"),
        (_, [":reply", reply, state, _] | [":stop", _, reply, state]) => {
            format!("{{:reply, {reply}, {state}}}")
        }
        (_, [":noreply", state, _] | [":stop", _, state]) => format!("{{:noreply, {state}}}"),
        _ => return Vec::new(),
    };
    vec![Proposal::new("gen_server", node.span(), other)]
}
