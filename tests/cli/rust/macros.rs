//! Code in the arguments and the definitions of macros.

use serde_json::Value;

use super::{assert_named_verdicts, assert_workers_agree, has_edited, referee};
use crate::support::{Scratch, table};

#[test]
fn code_in_macros_gets_the_verdict_of_its_plain_edit() {
    let scratch = Scratch::of("macros");
    let ran = scratch.mutare("run project").exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let report = scratch.report("mutare.out");
    insta::assert_snapshot!("macros", table(&report));
    referee::agrees(&scratch, &report);
    ran.says("a build is needed for 9 of the 111 mutants");
}

#[test]
fn workers_see_the_same_items_of_macros_as_a_whole_run() {
    let scratch = Scratch::of("macros");
    scratch.mutare("run project --out whole").exits(0);
    assert_workers_agree(&scratch, "whole");
}

#[test]
fn what_a_macro_among_items_is_given_is_measured_on_request() {
    let scratch = Scratch::of_library(
        "macro_rules! killed { ($value:expr) => { const FLAG: bool = $value; } }
         killed!(true);
         #[test] fn it() { assert!(FLAG) }",
    );
    scratch.mutare("list project").exits(0).prints("(excluded: macro_input)");
    scratch.write("project/mutare.toml", "mutate = ['macro_input']");
    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn the_id_of_a_mutant_does_not_depend_on_its_like_in_a_macro() {
    let id_of_the_last = |first: &str| {
        let scratch = Scratch::of_library(&format!("fn f() {{ {first}; g(true); }}"));
        let listed = scratch.mutare("list project --json").exits(0).stdout;
        let listed: Value = serde_json::from_str(&listed).unwrap();
        listed["mutants"].as_array().unwrap().last().unwrap()["id"].clone()
    };
    assert_eq!(id_of_the_last("m!(true)"), id_of_the_last("m!()"));
}

#[test]
fn arguments_have_points_unless_their_macro_may_read_match_or_refuse_them() {
    let scratch = Scratch::of_library(
        r#"macro_rules! twice { ($($code:tt)*) => { $($code)*; $($code)* } }
        macro_rules! arm { ($name:ident => $code:expr) => { $code } }
        macro_rules! text { ($code:expr) => { ($code, stringify!($code)) } }
        macro_rules! words { ($one:ident && $other:ident) => { $one && $other } }
        pub fn statements(mut n: u8) { twice!(n += 1; if n > 9 { n = 0; }); }
        pub fn own_syntax(a: bool) -> u8 { arm!(name => if a { 1 } else { 2 }) }
        pub fn well_known(a: bool) -> String { format!("{}", a || a) }
        macro_rules! one { ({ $name:ident }) => { $name } }
        pub fn quoted(a: bool) -> (bool, &'static str) { text!({ a }) }
        pub fn matched(a: bool) -> bool { words!(a && a) }
        pub fn refused(a: bool) -> bool { one!({ a }) }
        #[test] fn it() {
            statements(0);
            assert_eq!((own_syntax(true), well_known(true)), (1, "true".to_owned()));
            assert_eq!((quoted(true), refused(true)), ((true, "{ a }"), matched(true)));
        }"#,
    );
    scratch.mutare("run project").exits(0);
    assert!(!has_edited(&scratch));
    let expected = "\
matched f:+ s:+ d:ii c:iiii m:ii
own_syntax f:+ s:++- d:+- c:+- m:-
quoted f:+ s:+i
refused f:+ s:+i
statements f:+ s:+++- d:-+ c:-+ m:-
well_known f:+ s:+ d:+- c:+--- m:--
";
    assert_eq!(crate::coverage::sightings(&scratch.report("mutare.out")), expected);
}

#[test]
fn a_rule_that_takes_a_mark_for_a_name_costs_only_the_marks_of_that_call() {
    let scratch = Scratch::of_library(
        "macro_rules! deeper { ($this:ident $($code:tt)*) => { $this.n += 1; $this $($code)* } }
         pub struct Depth { n: u8 }
         impl Depth {
             fn reset(&mut self) { self.n -= 1 }
             pub fn enter(&mut self) -> u8 { deeper! { self.reset(); let n = self.n + 2; } n }
         }
         #[test] fn it() { assert_eq!(Depth { n: 1 }.enter(), 3) }",
    );
    let ran = scratch.mutare("run project").exits(0);
    assert!(!ran.stderr.contains("points at no mutant"), "{}", ran.stderr);
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

/// Measures a library with no fall-back to plain edits for all, and checks each verdict.
#[track_caller]
pub(super) fn check(code: &str) -> Scratch {
    let scratch = Scratch::of_library(code);
    let ran = scratch.mutare("run project").exits(0);
    assert!(!ran.stderr.contains("only without switches"), "{code}\n{}", ran.stderr);
    referee::agrees(&scratch, &scratch.report("mutare.out"));
    scratch
}

#[test]
fn an_edit_of_a_template_is_viable_only_if_it_is_so_without_the_original() {
    let scratch = check(
        "pub trait Shape { fn sides(&self) -> u32 { 0 } }
         macro_rules! shape { ($name:ident $(, $count:expr)?) => {
             pub struct $name;
             impl Shape for $name { $( fn sides(&self) -> u32 { $count } )? }
         } }
         shape!(Square, 4);
         macro_rules! list { ($($row:expr),*) => {
             pub fn list() -> Vec<u8> { let mut all = Vec::new(); $( all.push($row); )* all }
         } }
         list!(1);
         #[test] fn it() { assert_eq!((Square.sides(), list()), (4, vec![1])) }",
    );
    assert!(!has_edited(&scratch));
    check(
        "macro_rules! show { ($name:ident, $kind:ty) => { pub fn $name(n: u32) -> $kind { n } } }
         show!(show, impl std::fmt::Display);
         pub struct Owner;
         macro_rules! same { ($($code:tt)*) => { $($code)* } }
         pub fn declare() { same! { impl Owner { pub fn call() {} } } }
         #[test] fn it() { Owner::call(); assert_eq!(show(2).to_string(), \"2\") }",
    );
}

#[test]
fn an_item_that_a_macro_reads_as_text_is_edited() {
    check(
        r#"macro_rules! with_text { ($item:item) => { $item const BOTH: &str = stringify!($item); } }
        with_text! { pub fn both(flag: bool) -> bool { !flag } }
        macro_rules! shader { ($($code:tt)*) => { const SHADER: &str = stringify!($($code)*); } }
        shader! { fn main() { return a ^ b; } }
        macro_rules! codes { (const $name:ident: $kind:ty = $value:expr;) => { const CODE: &str = stringify!($value); } }
        codes! { const A: bool = true; }
        #[test] fn it() { assert!(BOTH.contains("{ !flag }") && SHADER.contains('^') && CODE == "true") }"#,
    );
}

#[test]
fn each_edit_of_a_table_that_a_macro_makes_is_compiled_as_a_function_of_its_own() {
    let scratch = check(
        "macro_rules! flags { ($($flag:expr,)*) => { [$($flag != 0,)*] } }
         static FLAGS: [bool; 3] = flags![0, 1, 0,];
         #[test] fn it() { assert!(FLAGS[1]) }",
    );
    let texts = scratch.files("cache").into_iter().filter(|(path, _)| path.ends_with("src/lib.rs"));
    let arms = texts.map(|(_, it)| String::from_utf8_lossy(&it).matches("fn __mutare_arm").count());
    assert_eq!(arms.max(), Some(4));
}

#[test]
fn a_body_that_starts_with_an_inner_function_takes_the_blame_for_its_own_edits() {
    let scratch = Scratch::of_library(
        "pub fn evens() -> Option<impl Iterator<Item = u8>> {
             fn inner() -> Option<impl Iterator<Item = u8>> { Some([2].into_iter()) }
             inner()
         }
         #[test] fn it() { assert_eq!(evens().unwrap().count(), 1) }",
    );
    let ran = scratch.mutare("run project").exits(0);
    assert!(!ran.stderr.contains("points at no mutant"), "{}", ran.stderr);
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

#[test]
fn the_compiler_does_not_quote_a_long_line_for_each_message() {
    let uses = "old!(); ".repeat(1500);
    let padding = "-".repeat(200_000);
    let scratch = Scratch::of_library(&format!(
        "#[deprecated] fn old() {{}} macro_rules! old {{ () => {{ old() }} }} /*{padding}*/ \
         pub fn is_on() -> bool {{ true }} #[test] fn it() {{ {uses} assert!(is_on()) }}"
    ));
    scratch.mutare("run project").exits(0).prints("Score 100%");
}
