//! Taking the bodies of functions, the tests and the docs out of a file.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use mutare_language::parts::PartDraft;
use mutare_language::span::Span;
use mutare_schema::Name;

use crate::suite::Test;
use crate::syntax::{Call, Node, Source};

/// Every module declares this, and code that computes a module's name mentions it.
pub(super) const ANY: &str = "*";
/// With these, code can come to a module that it does not name.
const COMPUTING: &str = "all_loaded binary_to_atom binary_to_existing_atom binary_to_term compile_file \
    compile_string eval_file eval_string get_key safe_concat to_atom to_existing_atom";
const COMPUTING_CALLS: [&str; 3] = ["Application.spec", "Elixir.", "Module.concat"];
/// A module that uses one of these runs only if some code names it.
const STARTED_BY_NAME: [&str; 5] =
    ["Agent", "DynamicSupervisor", "GenServer", "Supervisor", "Task"];
const DOCS: [&str; 3] = ["doc", "moduledoc", "typedoc"];

pub(super) struct Cut {
    /// All that is in no other part: heads, attributes, directives and the calls of macros.
    pub(super) rest: PartDraft,
    /// The last word of each module's name.
    pub(super) modules: Vec<String>,
    /// The identifiers of `rest`.
    pub(super) words: BTreeSet<String>,
    /// Each with the lines of its clause, unless the compiler may interpret it.
    pub(super) bodies: Vec<(PartDraft, Option<RangeInclusive<u32>>)>,
    /// Each with its title.
    pub(super) of_tests: Vec<(PartDraft, String)>,
    /// Those that hold examples.
    pub(super) docs: PartDraft,
    pub(super) uses_a_library: bool,
}

struct Cutter<'a> {
    source: &'a Source,
    titles: HashSet<&'a str>,
    may_drop_docs: bool,
    cut: Cut,
    taken: HashSet<Span>,
    /// For each of the bodies, its function's name and its identifiers.
    functions: Vec<(&'a str, BTreeSet<String>)>,
    /// The identifiers in macros. The compiler interprets a function that a macro of its module calls.
    interpreted: BTreeSet<String>,
}

impl Cut {
    pub(super) fn of<'a>(
        source: &'a Source,
        root: Node<'a>,
        tests: &[&'a Test],
        reads_docs: bool,
    ) -> Self {
        let reads_its_own = root.holds(&|it| {
            it.unary().is_some_and(|(sign, name)| sign == "@" && DOCS.contains(&name.text()))
        });
        let (modules, words, bodies, of_tests, taken, functions, interpreted) = Default::default();
        let (rest, docs) = (PartDraft::new("a declaration"), PartDraft::new("the docs"));
        let cut = Self { rest, modules, words, bodies, of_tests, docs, uses_a_library: false };
        let titles = tests.iter().map(|it| it.title()).collect();
        let may_drop_docs = !reads_docs && !reads_its_own;
        let mut cutter =
            Cutter { source, titles, may_drop_docs, cut, taken, functions, interpreted };
        cutter.statements(&root.children(), "");
        cutter.finish(root)
    }
}

impl<'a> Cutter<'a> {
    /// `group` is the name of the `describe` around them, with a space after it.
    fn statements(&mut self, statements: &[Node<'a>], group: &str) {
        let (mut others, mut follows_an_attribute) = (0_usize, false);
        for &statement in statements {
            let is_taken = match (Call::of(statement), statement.unary()) {
                (Some(call), _) if call.receiver.is_none() => {
                    self.call(&call, group, (others, follows_an_attribute))
                }
                (_, Some(("@", attribute))) => self.docs(attribute),
                _ => false,
            };
            self.taken.extend(is_taken.then(|| statement.span()));
            others += usize::from(!is_taken);
            follows_an_attribute = statement.unary().is_some();
        }
    }

    /// Returns whether all of the call is now a part. `place` tells which attributes a test there gets.
    fn call(&mut self, call: &Call<'a>, group: &str, place: (usize, bool)) -> bool {
        let code = Vec::from_iter(call.sections().into_iter().flat_map(|it| it.parts));
        let first = call.written.first();
        let text = first.and_then(|it| it.text().strip_prefix('"')?.strip_suffix('"'));
        match (call.name.text(), text) {
            ("defmodule", _) => self.statements(&code, ""),
            ("describe", Some(name)) => self.statements(&code, &format!("{name} ")),
            ("def" | "defp", _)
                if !code.is_empty() && !call.whole.holds(&|it| it.text() == "unquote") =>
            {
                let name = first
                    .and_then(|it| it.text().split(['(', ' ', ',']).next())
                    .unwrap_or_default();
                let mut draft = PartDraft::new(format!("`{name}`"));
                let words =
                    code.iter().flat_map(|&it| add(it, &HashSet::new(), &mut draft)).collect();
                self.taken.extend(code.iter().map(|it| it.span()));
                self.cut.bodies.push((draft, Some(self.source.lines_of(call.whole.span()))));
                self.functions.push((name, words));
            }
            (kind, Some(name)) if self.titles.contains(&*format!("{kind} {group}{name}")) => {
                let title = format!("{kind} {group}{name}");
                let mut draft = PartDraft::new(format!("`{title}`"));
                add(call.whole, &HashSet::new(), &mut draft);
                draft.add(format!("{place:?}"));
                self.cut.of_tests.push((draft, title));
                return true;
            }
            _ => {}
        }
        false
    }

    fn docs(&mut self, attribute: Node) -> bool {
        let is_docs = Call::of(attribute).is_some_and(|it| it.is_local(&DOCS));
        let is_text = !attribute.holds(&|it| {
            it.span() != attribute.span()
                && ["interpolation", "call", "unary_operator"].contains(&it.kind())
        });
        let is_taken = self.may_drop_docs && is_docs && is_text;
        if is_taken && attribute.text().contains("iex") {
            add(attribute, &HashSet::new(), &mut self.cut.docs);
        }
        is_taken
    }

    fn finish(mut self, root: Node<'a>) -> Cut {
        self.cut.words = add(root, &self.taken, &mut self.cut.rest);
        root.each(&mut |node| match Call::of(node) {
            Some(call) if call.is_local(&["defmodule", "defprotocol"]) => {
                let name = call
                    .written
                    .first()
                    .filter(|it| it.kind() == "alias")
                    .map_or("", |it| it.text());
                self.cut.modules.extend(name.rsplit('.').next().map(str::to_owned));
            }
            Some(call) if call.is_local(&["use"]) => {
                let used = call.written.first().map_or("", |it| it.text());
                self.cut.uses_a_library |= !STARTED_BY_NAME.contains(&used);
            }
            Some(call) if call.is_local(&["defmacro", "defmacrop"]) => {
                self.interpreted.extend(add(node, &HashSet::new(), &mut PartDraft::new("")));
            }
            _ => {}
        });
        while let Some(at) = (0..self.functions.len()).find(|&at| {
            self.cut.bodies[at].1.is_some() && self.interpreted.contains(self.functions[at].0)
        }) {
            self.cut.bodies[at].1 = None;
            self.interpreted.append(&mut self.functions[at].1);
        }
        self.cut
    }
}

/// Adds the node's tokens, but for those of the `taken` nodes, and gives its identifiers.
fn add(node: Node, taken: &HashSet<Span>, draft: &mut PartDraft) -> BTreeSet<String> {
    let (mut words, mut code) = (BTreeSet::new(), String::new());
    node.each_token(&|it| taken.contains(&it.span()), 0, &mut |token, holder, depth| {
        // Where a line break ends an expression, the tree shows it and the tokens do not.
        draft.add(depth.to_le_bytes());
        draft.add_token(token, node.file);
        let text = token.text(node.file);
        code += text;
        match holder.kind() {
            "identifier" => _ = words.insert(text.to_owned()),
            "alias" if !is_only_shortened(holder) => {
                draft.mentions.extend(text.rsplit('.').next().map(|it| Name::word(it.trim())))
            }
            "atom" | "quoted_content" => mention_the_modules_in(text, draft),
            _ => {}
        }
    });
    draft.mentions.extend(computes_a_name(&code).then(|| Name::word(ANY)));
    if words.contains("__ENV__") {
        draft.add_its_place(node.file);
    }
    words
}

/// Code that uses the module of a plain `alias` has its last word too.
fn is_only_shortened(name: Node) -> bool {
    let mut around =
        std::iter::successors(name.parent(), |it| it.parent()).take(4).filter_map(Call::of);
    around.next().is_some_and(|call| call.is_local(&["alias"]) && call.written.len() == 1)
}

/// For text that may be code, such as a template or an example.
pub(super) fn mention_the_modules_in(text: &str, draft: &mut PartDraft) {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    draft.mentions.extend(words.filter(|it| it.starts_with(char::is_uppercase)).map(Name::word));
    draft.mentions.extend(computes_a_name(text).then(|| Name::word(ANY)));
}

fn computes_a_name(code: &str) -> bool {
    COMPUTING.split_whitespace().chain(COMPUTING_CALLS).any(|it| code.contains(it))
}
