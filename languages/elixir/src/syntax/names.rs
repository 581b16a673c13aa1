//! What names mean, as far as the source alone can tell. The compiler has the last word.

use std::collections::HashSet;

use super::{Call, Node};

/// The macros that a project defines, in any of its files.
#[derive(Default)]
pub(crate) struct Macros {
    /// A `defmacro` may read the syntax of its arguments, and bind variables.
    pub(crate) ordinary: HashSet<String>,
    /// A `defguard` does neither.
    pub(crate) guards: HashSet<String>,
    /// Whether any file names `Ecto.Query`. A `use` can import it into any other.
    pub(crate) has_queries: bool,
}

impl Macros {
    pub(crate) fn learn(&mut self, node: Node) {
        self.has_queries |= node.kind() == "alias" && node.text() == "Ecto.Query";
        if let Some(call) = Call::of(node)
            && let Some(head) = call.written.first()
            && call.is_local(&["defmacro", "defmacrop", "defguard", "defguardp"])
        {
            let is_guard = call.name.text().starts_with("defguard");
            let known = if is_guard { &mut self.guards } else { &mut self.ordinary };
            known.insert(signature(*head).0.to_owned());
        }
        node.children().into_iter().for_each(|child| self.learn(child));
    }
}

/// The name and the parameters in the head of a definition.
pub(crate) fn signature(head: Node<'_>) -> (&str, Vec<Node<'_>>) {
    match (head.binary(), head.unary()) {
        (Some((call, "when", _)), _) => signature(call),
        (Some((left, operator, right)), _) => (operator, vec![left, right]),
        (_, Some((operator, operand))) => (operator, vec![operand]),
        _ => (
            head.field("target").unwrap_or(head).text(),
            head.child("arguments").map(Node::children).unwrap_or_default(),
        ),
    }
}

/// The standard names to which one file gives another meaning.
#[derive(Default)]
pub(crate) struct Names {
    not_kernel: HashSet<String>,
    aliases: HashSet<String>,
    pub(crate) has_gen_server: bool,
}

impl Names {
    pub(crate) fn learn(&mut self, node: Node) {
        if let Some(call) = Call::of(node).filter(|call| call.receiver.is_none()) {
            let operands = call.operands();
            let option = |key| operands.iter().find_map(|it| it.pair().filter(|it| it.0 == key));
            match (call.name.text(), operands.first().map_or("", |first| first.text())) {
                ("import", "Kernel") => {
                    let list = option("except").and_then(|(_, list)| list.child("keywords"));
                    let pairs = list.into_iter().flat_map(Node::children).filter_map(Node::pair);
                    self.not_kernel.extend(pairs.map(|(name, _)| name.trim_matches('"').into()));
                }
                ("alias" | "require", _) if let Some((_, name)) = option("as") => {
                    self.aliases.insert(name.text().to_owned());
                }
                ("alias", path) => {
                    let last = path.rsplit_once('{').or(path.rsplit_once('.')).unwrap_or_default();
                    let names = last.1.split(',').filter_map(|name| name.rsplit('.').next());
                    self.aliases
                        .extend(names.map(|it| it.trim_matches([' ', '\r', '\n', '}']).into()));
                }
                // A nested module is an alias in the one around it.
                ("defmodule", name) => self.aliases.extend(name.split('.').take(1).map(Into::into)),
                ("use" | "behaviour", "GenServer" | ":gen_server") => self.has_gen_server = true,
                _ => {}
            }
        }
        node.children().into_iter().for_each(|child| self.learn(child));
    }

    /// Whether the file leaves this function, macro or operator as Kernel has it.
    pub(crate) fn is_kernel(&self, name: &str) -> bool {
        !self.not_kernel.contains(name)
    }

    /// The module and the name of a call, unless the file may have given them another meaning.
    pub(crate) fn standard<'a>(&self, call: &Call<'a>) -> Option<(&'a str, &'a str)> {
        let name = call.name.text();
        match call.receiver.map(Node::text) {
            None => self.is_kernel(name).then_some(("Kernel", name)),
            Some(module) => (!self.aliases.contains(module)).then_some((module, name)),
        }
    }
}
