//! The survey, on source alone.

use mutare_language::LanguageError;
use mutare_language::samples::Files;
use mutare_schema::{Reason, RelPath};

use super::survey::{Catalog, Edit, Width};

/// Each file is an app of its own.
pub(super) fn survey(files: &[(&str, &str)]) -> Result<Catalog, LanguageError> {
    let path = |(app, (name, _)): (usize, &(&str, &str))| (RelPath::new(name).unwrap(), Some(app));
    Catalog::survey(&files.iter().enumerate().map(path).collect::<Vec<_>>(), &Files(files))
}

fn copies(edit: &Edit, text: &str) -> Vec<String> {
    edit.placements(Width::Narrow).into_iter().map(|it| edit.copy(text, it.span())).collect()
}

/// Each mutant of a module's body, with its copies, or else with why it has none.
#[track_caller]
fn check_module(body: &str, expected: &[&str]) {
    let text = format!("defmodule M do\n{body}\nend");
    let catalog = survey(&[("m.ex", &text)]).unwrap();
    let shown = |edit: &Edit| {
        let place = match (edit.left_out, copies(edit, &text)) {
            (Some(reason), _) => reason.to_string(),
            (None, copies) if copies.is_empty() => "plain".to_owned(),
            (None, copies) => copies.join(" and "),
        };
        format!("{} -> {}: {place}", edit.span.text(&text), edit.replacement)
    };
    assert_eq!(Vec::from_iter(catalog.files[0].edits.iter().map(shown)), expected, "{body}");
}

/// For each mutant that `operator` makes of a function body: its place, edited.
#[track_caller]
fn check(operator: &str, body: &str, expected: &[&str]) {
    let text = format!("defmodule M do\ndef f(a, b, c) do\n{body}\nend\nend");
    let catalog = survey(&[("m.ex", &text)]).unwrap();
    let edits = catalog.files[0].edits.iter().filter(|edit| edit.operator == operator);
    let mut found: Vec<_> = edits.flat_map(|edit| copies(edit, &text)).collect();
    found.sort();
    assert_eq!(found, expected, "{body}");
}

#[test]
fn a_new_operator_keeps_its_operands() {
    check("logical", "a or b or c", &["(a or b) and c", "a and b"]);
    check("logical", "a || b && c", &["(b || c)", "a && (b && c)"]);
    check("arithmetic", "a+-b", &["a - -b", "b"]);
    check("operand_swap", "a - b - c", &["b - a", "c - (a - b)"]);
    check("condition", "if(a, do: b)", &["false", "true"]);
    check("logical", "not a in b", &[]);
}

#[test]
fn a_switch_is_around_all_code_that_sees_a_variable_it_binds() {
    check("arithmetic", "g()\n(x = a) + b\nx", &["(x = a) - b\nx"]);
    check("arithmetic", "x = a + b\nx", &["a - b"]);
    check("statement", "g(x = a)\nh(b)\nx", &["nil"]);
    check("condition", "if x = a, do: x", &[]);
}

#[test]
fn no_switch_goes_where_syntax_is_read() {
    check("string", "g(<<\"x\", a::8>>)", &["<<\"\", a::8>>"]);
    check("integer", "g(<<a::size(8)-unit(2)>>, &h/2)", &[]);
    check("integer", "g(a..b//1)", &["a..b//2"]);
    check("arithmetic", "g(&(&1 + a))", &["&(&1 - a)"]);
    check("list", "g(&[&1])", &[]);
    check("atom", "g(match?(:ok, a))", &["match?(:error, a)"]);
    check("arithmetic", "quote(do: 1 + unquote(a))", &[]);
}

#[test]
fn piped_and_direct_calls_have_the_same_mutants() {
    check("paired_call", "Map.put(a, b, c)", &["Map.put_new(a, b, c)"]);
    check("paired_call", "a |> Map.put(b, c)", &["a |> Map.put_new(b, c)"]);
    check("default_argument", "List.first(a, b)", &["List.first(a)"]);
    check("default_argument", "a |> List.first(b)", &["a |> List.first()"]);
    check("operand_swap", "div(a, b)", &["div(b, a)"]);
    check("operand_swap", "a |> div(b)", &["b |> div(a)"]);
    check("call", "Enum.sort(a)", &["a"]);
    check("call", "a |> Enum.sort()", &["a"]);
}

#[test]
fn a_name_that_the_file_takes_over_is_not_the_standard_one() {
    for alias in ["alias My.Enum", "alias My.{List, Enum}", "alias Other, as: Enum"] {
        check("paired_call", &format!("{alias}\nEnum.min(a)"), &[]);
    }
    check("paired_call", "import Kernel, except: [max: 2]\nmin(a, b)", &[]);
    check("condition", "import Kernel, except: [if: 2]\nif a, do: b", &[]);
    check("pipe_stage", "import Kernel, except: [|>: 2]\na |> g()", &[]);
}

#[test]
fn atoms_words_dates_and_pins_have_mutants() {
    check("atom", "g(:ets.new(:a), :gt)", &[":lt", ":mutare"]);
    check("list", "g(~w(x  y)a)", &["~w(  y)a", "~w()a", "~w(x  )a"]);
    check("date", "g(~D[2020-01-01], ~D[2020-01-31])", &["~D[2020-01-02]", "~D[2020-01-30]"]);
    check("date", "g(~U[2020-01-01 10:00:59Z])", &["~U[2020-01-01 10:00:58Z]"]);
    check(
        "pin",
        "g(match?({^a, %{{^b} => 1}, ^c <> _}, a))",
        &["match?({_, %{{^b} => 1}, ^c <> _}, a)"],
    );
    check("pin", "g(fn x, %{id: x}, _y, _y -> x end)", &["fn x, %{id: _}, _y, _y -> x end"]);
    check("strict_equality", "g(a == 0, a != :b, a === 1, a == 1.0)", &["a == 1", "a === 1.0"]);
}

#[test]
fn a_query_has_only_mutants_that_are_queries() {
    let query = |operator, code: &str, expected: &[&str]| {
        check(operator, &format!("import Ecto.Query\ng({code})"), expected);
    };
    let all = "from(p in \"t\", join: q in Q, on: q.k == :x, where: fragment(\"?\", p.n))";
    for operator in ["atom", "list", "strict_equality", "string"] {
        query(operator, all, &[]);
    }
    query("relational", all, &[&all.replace("==", "!=")]);
    let without = all.replace(", where: fragment(\"?\", p.n)", "");
    query("query", all, &[&without, &all.replace("join", "left_join")]);
    query("list", "where(a, [p], p.n in ^[b])", &["where(a, [p], p.n in ^[])"]);
    query("query", "order_by(a, asc: :n)", &["order_by(a, desc: :n)"]);
    query(
        "pipe_stage",
        "a |> join(:inner, [p], q in Q) |> limit(b)",
        &["a |> join(:inner, [p], q in Q)"],
    );
    query("atom", "update(a, :n, b)", &[":mutare"]);
}

#[test]
fn an_attribute_is_switched_only_if_every_use_can_be() {
    let value = "(:mutare_switch.value(\"false\"))";
    let module = |more| format!("@a true\ndef f(x \\\\ @a)\n{more}");
    check_module(&module("def g(x \\\\ @a)"), &[&format!("true -> false: {value} and {value}")]);
    for other_use in ["@b @a", "defguard g(x) when @a", "def g(x \\\\ quote(do: @a))"] {
        let text = format!("defmodule M do\n{}\nend", module(other_use));
        assert!(copies(&survey(&[("m.ex", &text)]).unwrap().files[0].edits[0], &text).is_empty());
    }
    check_module("@a g(true)\ndef f(x \\\\ @a)", &["true -> false: plain"]);
}

#[test]
fn a_macro_in_a_module_is_given_code_or_declarations() {
    check_module(
        "get :a do\n-conn\nend",
        &[":a -> :mutare: macro_input", "-conn -> nil: nil", "-conn -> conn: conn"],
    );
    check_module(
        "schema do\nfield default: true\nend",
        &["field default: true -> nil: macro_input", "true -> false: plain"],
    );
    check_module("defstruct [:a, b: true]", &["true -> false: plain"]);
}

#[test]
fn what_only_logs_is_left_out() {
    let reasons = |body: &str| {
        let text = format!("def f(a) do\n{body}\na\nend");
        let edits = survey(&[("m.ex", &text)]).unwrap().files.remove(0).edits;
        let mut reasons =
            Vec::from_iter(edits.iter().rev().skip(1).map(|it| it.left_out.is_some()));
        reasons.dedup();
        reasons
    };
    assert_eq!(reasons("if a.n > 1, do: Logger.info(\"x\", n: a + 1)"), [true]);
    assert_eq!(reasons("if g(a), do: Logger.info(\"x\")"), [true, false]);
    assert_eq!(reasons("Logger.metadata(n: 1)"), [false]);
    assert_eq!(reasons("alias My.Logger\nLogger.info(\"x\")"), [false]);
}

#[test]
fn only_what_cannot_differ_is_left_out_as_equivalent() {
    let text = "def f(a) do\ng(1 <<< 0, 1 <<< 2)\ncase a do\n{a} -> a\n:b -> a\n_ -> a\nend\ncase a do\n{a} -> a\n_ -> a\nend\ncatch\n:exit, _ -> a\n_ -> a\nend";
    let edits = survey(&[("m.ex", text)]).unwrap().files.remove(0).edits;
    let equivalent = edits.iter().filter(|it| it.left_out == Some(Reason::Equivalent));
    assert_eq!(Vec::from_iter(equivalent.map(|it| it.span.text(text).trim())), ["<<<", ":b -> a"]);
}

#[test]
fn a_template_has_mutants_in_its_logic() {
    let template = "~H\"\"\"\n<b :if={@n} class={[\"x\", :y]}>1 + 1 {@n + a}</b>\n\"\"\"";
    check("condition", template, &["false", "true"]);
    check("arithmetic", template, &["@n - a"]);
    check("string", template, &[]);
    check("logical", "g(~H\"{!a}\")", &["~H\"{a}\""]);
    let edits = &survey(&[("a.html.heex", "<b>{!@a}</b>")]).unwrap().files[0].edits;
    assert_eq!(Vec::from_iter(edits.iter().map(|it| it.left_out)), [Some(Reason::MacroInput)]);
}

#[test]
fn every_edit_parses_and_line_endings_change_no_id() {
    let text = include_str!("../../../tests/fixtures/elixir_operators/lib/operators.ex");
    let ids = |text: &str| {
        let catalog = survey(&[("m.ex", text)]).unwrap();
        for edit in &catalog.files[0].edits {
            let edited = edit.apply(text, mutare_language::span::Span::new(0, text.len()));
            assert!(survey(&[("m.ex", &edited)]).is_ok(), "{edited}");
            let mut placements = edit.placements(Width::Narrow).into_iter();
            assert!(
                edit.is_of_an_attribute() || placements.all(|it| it.span().contains(edit.span))
            );
        }
        let ids = catalog.map.mutants.iter().map(|mutant| mutant.id);
        ids.collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(ids(text), ids(&text.replace('\n', "\r\n")));
}

#[test]
fn a_clause_stays_where_its_removal_would_not_parse() {
    let catalog = survey(&[("m.ex", "if a, do: def(f(:a), do: :a)\ndef f(b), do: b")]).unwrap();
    let removed = catalog.map.mutants.iter().filter(|it| it.operator == "clause");
    assert_eq!(removed.map(|it| it.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_change_to_one_file_changes_no_key_of_another() {
    let keys_of_b = |a: &str| {
        let catalog = survey(&[("a.ex", a), ("b.ex", "def g, do: 1")]).unwrap();
        catalog.edits_of(1).map(|(mutant, _)| catalog.keys[mutant.index()]).collect::<Vec<_>>()
    };
    assert_eq!(keys_of_b("def f, do: true").len(), 2);
    assert_eq!(keys_of_b("def f, do: true"), keys_of_b("def f, do: 1 + 2"));
}

#[test]
fn source_past_a_limit_is_refused() {
    let refusal = |text: &str| survey(&[("m.ex", text)]).err().unwrap().to_string();
    assert!(refusal(&"#".repeat(2 << 20)).contains("larger than 1 MiB"));
    assert!(refusal(&("[".repeat(5000) + &"]".repeat(5000))).contains("nest deeper"));
    let deepest = format!("def f, do: {}1{}", "{".repeat(190), "}".repeat(190));
    assert!(survey(&[("m.ex", &deepest)]).is_ok());
}
