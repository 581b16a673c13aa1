//! Constants and macros that are switched in the functions that use them.

use super::macros::check;
use super::{assert_named_verdicts, assert_workers_agree, has_edited};
use crate::support::{Scratch, table};

#[test]
fn a_constant_in_a_pattern_or_a_length_costs_no_build() {
    let scratch = check(
        "mod states {
             pub const IDLE: u8 = 1;
             pub const BUSY: u8 = IDLE + 254;
             #[cfg(unix)] pub const SLOTS: usize = 2;
             #[cfg(not(unix))] pub const SLOTS: usize = 3;
         }
         use states::{BUSY, SLOTS};
         const SMALL: std::ops::Range<u8> = 1..3;
         const UNREAD: u8 = 5;
         pub fn code(state: u8) -> u8 { match state { states::IDLE => 7, BUSY => 8, _ => u8::MAX } }
         pub fn slots() -> usize { [0u8; SLOTS].len() }
         pub fn sum() -> u8 { SMALL.sum() }
         pub fn unread(n: u8) -> bool { match n { UNREAD => true, _ => false } }
         #[test] fn it() { assert_eq!((code(1), sum(), slots()), (7, 3, SLOTS)) }",
    );
    assert!(!has_edited(&scratch));
    let report = table(&scratch.report("mutare.out"));
    assert!(report.contains("`254` -> `255` unviable"), "{report}");
    assert!(report.contains("`5` -> `6` survived"), "{report}");
    assert_workers_agree(&scratch, "mutare.out");
}

#[test]
fn constants_inside_a_function_cost_no_build() {
    let scratch = check(
        "pub fn seconds<T>(unit: u8) -> u8 {
             const MINUTE: u8 = 60;
             const BREAK: u8 = MINUTE * 4;
             const KIND: u8 = 1;
             match unit { KIND => BREAK, _ => MINUTE }
         }
         #[test] fn it() { assert_eq!(seconds::<()>(1), 240) }",
    );
    assert!(!has_edited(&scratch));
}

#[test]
fn a_macro_that_only_functions_call_costs_no_build() {
    let scratch = check(
        "macro_rules! count { () => { 0 }; ($first:tt $($rest:tt)*) => { 1 + count!($($rest)*) } }
         macro_rules! bump { ($place:expr) => { if $place < count!(a b c) { $place += 1; } }; }
         macro_rules! leave { ($flag:ident, $name:ident) => { if !$flag { return 9; } let $name = 2; } }
         macro_rules! unused { () => { true } }
         pub fn next(mut n: u8) -> u8 { bump!(n); n }
         pub fn early(flag: bool) -> u8 { leave!(flag, n); n }
         #[test] fn it() { assert_eq!((next(1), next(3), early(false), count![x]), (2, 3, 9, 1)) }",
    );
    assert!(!has_edited(&scratch));
    assert_workers_agree(&scratch, "mutare.out");
}

#[test]
fn an_edit_is_viable_only_if_each_function_that_uses_it_compiles() {
    let scratch = check(
        "macro_rules! fill { ($list:ident) => { $list.push(true); } }
         const PAIR: usize = 2;
         pub fn length() -> usize { let mut list = Vec::new(); fill!(list); list.len() }
         pub fn first(n: u8) -> u8 { let pair: [u8; PAIR] = [n, n]; pair[0] }
         #[test] fn it() { assert_eq!(length(), 1) }",
    );
    assert_eq!(table(&scratch.report("mutare.out")).matches("unviable").count(), 3);
}

#[test]
fn a_use_that_no_text_shows_leaves_the_item_to_plain_edits() {
    check(
        "macro_rules! value { () => { true } }
         macro_rules! apply { ($name:ident) => { $name!() } }
         pub fn direct() -> bool { value!() }
         const ON: bool = true;
         pub fn named(flag: bool) -> String { match flag { ON => format!(\"{ON}\"), _ => String::new() } }
         #[test] fn it() { assert!(apply!(value)); named(true); }",
    );
}

#[test]
fn a_use_in_a_doctest_or_in_another_crate_counts() {
    let scratch = Scratch::of_library(
        "/// ```
         /// assert!(subject::killed_in_a_doctest!());
         /// ```
         #[macro_export] macro_rules! killed_in_a_doctest { () => { true } }
         #[macro_export] macro_rules! killed_in_another_file { () => { true } }
         pub fn used() { let _ = (killed_in_a_doctest!(), killed_in_another_file!()); }",
    );
    let test = "#[test] fn it() { assert!(subject::killed_in_another_file ! ()) }";
    scratch.write("project/tests/it.rs", test);
    scratch.mutare("run project").exits(0);
    assert_eq!(table(&scratch.report("mutare.out")).matches("`false` killed").count(), 2);
}

#[test]
fn a_test_that_notices_the_line_of_a_copy_kills_nothing() {
    let scratch = Scratch::of_library(
        "macro_rules! survived { () => { true } }
         #[test] fn it() {
             let _ = survived!();
             assert_eq!(line!(), 4);
             drop(());
         }",
    );
    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn copies_of_a_large_array_take_no_verdict_and_no_other_switch_away() {
    check(
        "const SIZE: usize = 512 * 1024;
         const SUM: usize = 2048 + 4096;
         macro_rules! first { () => { 1 + 2 } }
         pub fn named() -> usize { [0u8; SIZE].len() + [0u64; SUM].len() }
         pub fn written() -> usize { let buffer = [0u8; 1 << 19]; buffer[first!()..].len() }
         #[test] fn it() { assert!(named() > 5) }
         #[test] fn other() { assert!(written() > 5) }",
    );
}
