//! A call by name, seen the same way whether or not its first argument is piped in.

use super::Node;

pub(crate) struct Call<'a> {
    /// The call, with the left side of its pipe.
    pub(crate) whole: Node<'a>,
    pub(crate) receiver: Option<Node<'a>>,
    pub(crate) name: Node<'a>,
    pub(crate) piped: Option<Node<'a>>,
    /// The arguments that are written after the name.
    pub(crate) written: Vec<Node<'a>>,
    block: Option<Node<'a>>,
}

/// What follows `do`, `else`, `rescue` and the like, as a block or as a keyword.
pub(crate) struct Section<'a> {
    pub(crate) label: &'a str,
    /// Statements, or clauses.
    pub(crate) parts: Vec<Node<'a>>,
}

const LABELS: [&str; 5] = ["do", "else", "rescue", "catch", "after"];

impl<'a> Call<'a> {
    pub(crate) fn of(whole: Node<'a>) -> Option<Self> {
        let (piped, call) = match whole.binary() {
            Some((left, "|>", right)) => (Some(left), right),
            _ => (None, whole),
        };
        let target = call.field("target").filter(|_| call.kind() == "call")?;
        let (receiver, name) = match target.kind() {
            "identifier" => (None, target),
            "dot" => (target.field("left"), target.field("right")?),
            _ => return None,
        };
        let written = call.child("arguments").map(Node::children).unwrap_or_default();
        Some(Self { whole, receiver, name, piped, written, block: call.child("do_block") })
    }

    pub(crate) fn is_local(&self, names: &[&str]) -> bool {
        self.receiver.is_none() && names.contains(&self.name.text())
    }

    pub(crate) fn arguments(&self) -> Vec<Node<'a>> {
        self.piped.iter().chain(&self.written).copied().collect()
    }

    /// The arguments, with each keyword on its own, and without the sections.
    pub(crate) fn operands(&self) -> Vec<Node<'a>> {
        let spread = |it: Node<'a>| if it.kind() == "keywords" { it.children() } else { vec![it] };
        let is_section = |it: &Node| it.pair().is_some_and(|(key, _)| LABELS.contains(&key));
        self.arguments().into_iter().flat_map(spread).filter(|it| !is_section(it)).collect()
    }

    pub(crate) fn sections(&self) -> Vec<Section<'a>> {
        let keywords = self.written.last().filter(|last| last.kind() == "keywords");
        let pairs = keywords.into_iter().flat_map(|it| it.children()).filter_map(Node::pair);
        let mut sections: Vec<_> = pairs
            .filter(|(label, _)| LABELS.contains(label))
            .map(|(label, value)| {
                let parts = if value.kind() == "block" { value.children() } else { vec![value] };
                Section { label, parts }
            })
            .collect();
        if let Some(block) = self.block {
            let (later, parts): (Vec<_>, _) =
                block.children().into_iter().partition(|it| it.kind().ends_with("_block"));
            sections.push(Section { label: "do", parts });
            sections.extend(later.into_iter().map(|it| Section {
                label: it.kind().trim_end_matches("_block"),
                parts: it.children(),
            }));
        }
        sections
    }
}

impl Node<'_> {
    /// Whether later code can see a variable that this node binds, by `=` or by a `may_bind` call.
    pub(crate) fn leaks(self, may_bind: &impl Fn(&Call) -> bool) -> bool {
        match (self.kind(), Call::of(self)) {
            ("stab_clause" | "do_block" | "anonymous_function", _) => false,
            (_, Some(call)) if may_bind(&call) => true,
            (_, Some(call)) if call.is_local(&["with", "for", "try", "quote", "match?"]) => {
                call.piped.is_some_and(|left| left.leaks(may_bind))
            }
            _ if matches!(self.binary(), Some((_, "=", _))) => true,
            _ => self.children().into_iter().any(|child| child.leaks(may_bind)),
        }
    }

    /// Whether later code can see a variable that this node binds by `=`.
    pub(crate) fn binds(self) -> bool {
        self.leaks(&|_| false)
    }
}
