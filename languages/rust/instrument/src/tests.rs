//! What the survey finds, with nothing built.

mod macros;

use std::collections::BTreeSet;

use mutare_language::samples::Files;
use mutare_schema::{Layout, Mutant, Reason, RelPath};

use super::metamutant::{Blueprint, render_files};
use super::survey::Catalog;
use crate::{CrateRoot, Role};

/// The first file is the crate's root.
pub(super) fn survey(files: &[(&str, &str)]) -> Catalog {
    let root = CrateRoot { file: RelPath::new(files[0].0).unwrap(), role: Role::Mutated };
    Catalog::survey(&[root], &Files(files)).unwrap()
}

fn edited(source: &str, mutant: &Mutant) -> String {
    [&source[..mutant.start as usize], &mutant.replacement, &source[mutant.end as usize..]].concat()
}

/// What one operator makes of `code`, as the body of a function.
#[track_caller]
fn check(operator: &str, code: &str, expected: &[&str]) {
    let (before, after) = ("fn f() -> ! { ", " }");
    let source = [before, code, after].concat();
    let catalog = survey(&[("lib.rs", &source)]);
    let of_operator = catalog.map.mutants.iter().filter(|mutant| mutant.operator == operator);
    let bodies = of_operator.map(|mutant| {
        edited(&source, mutant).replace(before, "").strip_suffix(after).unwrap().to_owned()
    });
    assert_eq!(bodies.collect::<BTreeSet<_>>(), expected.iter().map(ToString::to_string).collect());
}

#[test]
fn a_swapped_operator_keeps_its_operands() {
    check("arithmetic", "a - b * c", &["a + b * c", "a / (b * c)", "a - (b + c)", "a - b / c"]);
    check("arithmetic", "a + b + c", &["a - b + c", "a * b + c", "a + b - c", "(a + b) * c"]);
    check("logical", "a && b && c", &["(a || b) && c", "a && b || c"]);
    check("logical", "a || b && c", &["a && (b && c)", "a || (b || c)"]);
    check("relational", "a + x as u8 <= y", &["(a + x as u8) < y", "a + x as u8 > y"]);
}

#[test]
fn only_what_cannot_differ_is_left_out_as_equivalent() {
    for (code, expected) in [
        ("1 << 0; a as u8 * 1; a - 0; 1.0 + 0.0; 1 / 2; 0 - 1", &["1 >> 0", "u8 / 1"][..]),
        ("if a > 9 { a = 9 }; if *b > 9 { *b = 9 }", &["a >= 9"]),
        ("if 0 < *a { *a } else { 0 }", &["0 <= *a"]),
        ("if a > b { b } else { a }; if a > 9 { b = 9 }; if g() > 9 { 9 } else { g() }", &[]),
        (
            "match a { A => 1, B(c) => 2, C if d => 2, D(_) | E => 2, F => 2, _ => 2 }",
            &["d => 2,  F", "E => 2,  _"],
        ),
        ("match a { B(c) => c, _ => c }; match a { A => line!(), _ => line!() }", &[]),
    ] {
        let source = format!("fn f() {{ {code} }}");
        let catalog = survey(&[("lib.rs", &source)]);
        let equivalent =
            catalog.map.ordinals().filter(|&it| catalog.left_out(it) == Some(Reason::Equivalent));
        let sources = Vec::from_iter(equivalent.map(|it| edited(&source, &catalog.map[it])));
        assert_eq!(sources.len(), expected.len(), "{sources:?}");
        assert!(
            sources.iter().zip(expected).all(|(source, part)| source.contains(part)),
            "{sources:?}"
        );
    }
}

#[test]
fn an_edit_never_fuses_two_tokens() {
    check("arithmetic", "a-*p", &["a+ *p", "a/ *p"]);
    check("unary", "if!x {}", &["if x {}"]);
    check("condition", "if(x) {}", &["if true {}", "if false {}"]);
}

#[test]
fn a_block_that_an_edit_leaves_in_front_does_not_end_the_statement() {
    check("logical_operand", "a && unsafe { b } == c", &["a", "(unsafe { b } == c)"]);
    check("logical_operand", "a && match b {}", &["a", "match b {}"]);
    check("unary", "!{ a } & b", &["({ a }) & b"]);
}

#[test]
fn integers_stay_within_what_the_compiler_accepts() {
    check("integer", "g(0xffu8)", &["g(0xfeu8)", "g(0x0u8)"]);
    check("integer", "x / 2", &["x / 3"]);
    check("integer", "x << 63", &["x << 62", "x << 0"]);
    check("integer", "-128", &["-127", "-0"]);
    check("arithmetic", "x * 0", &["x + 0"]);
}

#[test]
fn a_condition_that_binds_is_kept_and_its_operands_are_not() {
    let chain = "if let Some(x) = y && x != z {}";
    for operator in ["condition", "logical", "logical_operand"] {
        check(operator, chain, &[]);
    }
    check("relational", chain, &["if let Some(x) = y && x == z {}"]);
}

#[test]
fn an_arm_is_removed_only_when_another_takes_its_place() {
    check("match_arm", "match x { A => a, B => b }", &[]);
    check(
        "match_arm",
        "match x { A => a, B if c => b, other => o }",
        &["match x {  B if c => b, other => o }"],
    );
}

#[test]
fn macros_are_entered_but_not_assertions_or_format_strings() {
    check(
        "unary",
        "vec![!a; 2]; println!(\"{}\", !b)",
        &["vec![a; 2]; println!(\"{}\", !b)", "vec![!a; 2]; println!(\"{}\", b)"],
    );
    check("unary", "stringify!(!a); assert!(!b)", &["stringify!(a); assert!(!b)"]);
    check("string", "write!(f, \"text\")", &[]);
    check("statement", "defer!(x); let a = b; a", &[]);
}

#[test]
fn one_edit_is_one_mutant_whichever_operators_make_it() {
    let catalog =
        survey(&[("lib.rs", "fn f() -> Result<bool, E> { Ok(true) } fn g() { if true {} }")]);
    let edits: Vec<_> =
        catalog.map.mutants.iter().map(|it| (it.item.as_str(), it.replacement.as_str())).collect();
    assert_eq!(edits, [("f", "false"), ("g", ""), ("g", "false")]);
}

#[test]
fn test_code_is_never_mutated() {
    let source = "
        #[test] fn a() { 1; }
        #[tokio::test] async fn b() { 1; }
        #[cfg(all(unix, test))] impl S { fn c() { 1; } }
        #[cfg(any(test, doctest))] mod d;
        fn e() -> ! { #[cfg(test)] g(1); S { #[cfg(test)] h: 1 } }
        #[cfg(not(test))] const KEPT: bool = true;";
    let catalog = survey(&[("lib.rs", source), ("d.rs", "fn f() { 1; }")]);
    assert_eq!(catalog.map.mutants.iter().map(|it| it.item.as_str()).collect::<Vec<_>>(), ["KEPT"]);
}

#[test]
fn modules_are_found_where_the_compiler_finds_them() {
    let root = r#"#!/usr/bin/env run
        mod a; mod b; mod absent; mod r#in { mod c; #[path = "e.rs"] mod d; }
        #[path = "../up.rs"] mod up;
        #[cfg_attr(unix, path = "unix.rs")] mod os;
        cfg_if! { if #[cfg(unix)] { mod chosen; } else { #[cfg(test)] mod unused; } }
        macro_rules! each { ($($name:ident),*) => { $(mod $name;)* } }
        each!(named, absent_too);
        include!("included.rs");"#;
    let found = [
        "src/a/x.rs",
        "src/b/y.rs",
        "src/beside.rs",
        "src/chosen.rs",
        "src/in/c.rs",
        "src/in/e.rs",
        "src/included.rs",
        "src/named.rs",
        "src/unix.rs",
        "up.rs",
    ];
    let mut files = vec![
        ("src/lib.rs", root),
        ("src/a.rs", "mod x; #[path = \"beside.rs\"] mod z;"),
        ("src/b/mod.rs", "mod y;"),
    ];
    files.extend(
        found.iter().chain(&["src/unused.rs"]).map(|path| (*path, "const A: bool = true;")),
    );
    assert_eq!(
        survey(&files).map.mutants.iter().map(|it| it.file.as_str()).collect::<Vec<_>>(),
        found
    );
}

#[test]
fn an_id_survives_edits_elsewhere() {
    let ids = |source| {
        survey(&[("lib.rs", source)]).map.mutants.iter().map(|it| it.id).collect::<BTreeSet<_>>()
    };
    let before = ids("impl T for S<u8> { fn f() -> ! { g(!a, !a) } }");
    let after = ids(
        "fn new() -> ! { !a }\n\nimpl T for S < u8 > {\n fn f() -> ! {\n h(0);\n g(!a, !a) } }",
    );
    assert_eq!(before.len(), 2);
    assert!(before.is_subset(&after));
}

/// This crate's own source serves as a body of real code.
#[test]
fn every_edit_and_both_kinds_of_metamutant_parse_and_no_line_moves() {
    let sources = [
        include_str!("operators/literal.rs"),
        include_str!("survey/walk/code.rs"),
        include_str!("syntax/old_editions.rs"),
        "fn f() {\n #![allow(x)]\n /// doc\n g(r\"a\nb\" == s) /* c */ ; match h(&i()).j() + 1 { _ => if a {} // d\n } for _ in 0..1 {} }",
    ];
    for source in sources {
        let catalog = survey(&[("lib.rs", source)]);
        assert!(!catalog.map.mutants.is_empty());
        for mutant in &catalog.map.mutants {
            assert!(super::operators::NAMES.contains(&mutant.operator.as_str()), "{mutant:?}");
            syn::parse_file(&edited(source, mutant))
                .unwrap_or_else(|error| panic!("{mutant:?}: {error}"));
        }
        for wide in [BTreeSet::new(), catalog.map.ordinals().collect()] {
            let blueprint = Blueprint::of_layout(&catalog, &Layout { wide, ..Layout::default() });
            let text = render_files(&catalog, &blueprint).remove(0).string;
            syn::parse_file(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            let markers = catalog.files[0].conditions.len();
            assert_eq!(text.matches('\n').count(), source.matches('\n').count() + markers);
        }
    }
}
