//! What a `GenServer` callback tells its loop to do next.

use super::{Context, Family, Place, Proposal, Site};

pub(super) const FAMILY: Family = Family { names: &["gen_server"], propose };

const CALLBACKS: [&str; 5] =
    ["init", "handle_call", "handle_cast", "handle_info", "handle_continue"];

fn propose(site: Site, place: &Place) -> Vec<Proposal> {
    let Site::Term(node) = site else { return Vec::new() };
    let is_callback = place.names.has_gen_server() && CALLBACKS.contains(&place.function);
    if !is_callback || node.kind() != "tuple" || place.context != Context::Expression {
        return Vec::new();
    }
    let items: Vec<_> = node.children().into_iter().map(|item| item.text()).collect();
    let other = match (place.function, &items[..]) {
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
