//! The survey, on source alone.

use mutare_language::LanguageError;
use mutare_language::samples::Files;
use mutare_schema::RelPath;

use super::survey::{Catalog, SwitchPlacement};

/// Each file is an app of its own.
pub(super) fn survey(files: &[(&str, &str)]) -> Result<Catalog, LanguageError> {
    let path = |(app, (name, _)): (usize, &(&str, &str))| (RelPath::new(name).unwrap(), Some(app));
    Catalog::survey(&files.iter().enumerate().map(path).collect::<Vec<_>>(), &Files(files))
}

/// For each mutant that `operator` makes of a function body: its place, edited.
#[track_caller]
fn check(operator: &str, body: &str, expected: &[&str]) {
    let text = format!("defmodule M do\ndef f(a, b, c) do\n{body}\nend\nend");
    let catalog = survey(&[("m.ex", &text)]).unwrap();
    let edits = catalog.files[0].edits.iter().filter(|edit| edit.operator == operator);
    let mut found: Vec<_> =
        edits.map(|edit| edit.apply(&text, edit.narrow.unwrap().span())).collect();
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
fn every_edit_parses_and_line_endings_change_no_id() {
    let text = include_str!("../../../tests/fixtures/elixir_operators/lib/operators.ex");
    let ids = |text: &str| {
        let catalog = survey(&[("m.ex", text)]).unwrap();
        for edit in &catalog.files[0].edits {
            let edited = edit.apply(text, mutare_language::span::Span::new(0, text.len()));
            assert!(survey(&[("m.ex", &edited)]).is_ok(), "{edited}");
            assert!(
                edit.narrow
                    .map(SwitchPlacement::span)
                    .is_none_or(|placement| placement.contains(edit.span))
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
