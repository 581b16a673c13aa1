//! Constants that are computed when a program starts, and associated ones.

use super::macros::check;
use super::{add_to_manifest, assert_named_verdicts, assert_workers_agree, has_edited, referee};
use crate::support::{Scratch, table};

#[test]
fn a_constant_that_calls_or_loops_costs_no_build_and_fails_as_it_would_in_the_compiler() {
    let scratch = Scratch::of("computed");
    scratch.mutare("run project --out whole").exits(0);
    assert!(!has_edited(&scratch));
    referee::agrees(&scratch, &scratch.report("whole"));

    assert_workers_agree(&scratch, "whole");
}

#[test]
fn a_computed_constant_is_left_to_the_compiler_where_a_program_would_differ() {
    let scratch = Scratch::of_library(
        "const fn next(n: u8) -> u8 { n + 1 }
         const fn first() -> u8 { 1 }
         use FIRST as RENAMED;
         pub const SECOND: u8 = next(RENAMED);
         pub const FIRST: u8 = first();
         pub const LAST: u8 = { let n = 254; n + 1 };
         #[test] fn it() { assert_eq!((SECOND, LAST), (2, 255)) }",
    );
    scratch.mutare("run project").exits(0);
    referee::agrees(&scratch, &scratch.report("mutare.out"));

    // Without overflow checks only the compiler refuses `255 + 1`.
    scratch.mutare("run project --release").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert!(report.contains("`254` -> `255` unviable"), "{report}");
}

#[test]
fn an_associated_constant_costs_no_build_if_each_use_can_be_a_call() {
    let scratch = Scratch::of_library(
        r#"#[derive(Clone, Copy, Debug, PartialEq)] pub struct Size(u8);
        impl Size {
            /// Not [`Self::MOST`].
            pub const UNIT: Self = Self(1);
            const MOST: u8 = 9;
            const NAMES: [&str; 2] = ["a", "b"];
            const UNREAD: bool = true;
            pub fn fits(self) -> bool { self.0 < Self::MOST && self != Size::UNIT }
            pub fn names() -> &'static [&'static str] { &Self::NAMES }
            pub fn unread() -> bool { !Self::UNREAD }
        }
        pub struct Other;
        impl Other { pub const MOST: u8 = 3; }
        #[test] fn it() {
            assert!(Size(8).fits() && Size::UNIT.0 == 1);
            assert_eq!((Size::names()[0], Other::MOST as usize), ("a", 3));
        }"#,
    );
    scratch.mutare("run project").exits(0);
    assert!(!has_edited(&scratch));
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

#[test]
fn an_associated_constant_with_any_other_use_is_edited() {
    let scratch = Scratch::of_library(
        r#"pub struct Flags;
        type Alias = Flags;
        impl Flags {
            const KILLED_BY_ANOTHER_NAME: bool = true;
            const KILLED_IN_A_PATTERN: bool = true;
            pub const KILLED_IN_ANOTHER_FILE: bool = true;
            /// ```
            /// assert!(subject::Flags::KILLED_IN_A_DOCTEST);
            /// ```
            pub const KILLED_IN_A_DOCTEST: bool = true;
        }
        #[test] fn it() { assert!(Alias::KILLED_BY_ANOTHER_NAME && matches!(true, Flags::KILLED_IN_A_PATTERN)) }"#,
    );
    let test = "#[test] fn it() { assert!(subject::Flags::KILLED_IN_ANOTHER_FILE) }";
    scratch.write("project/tests/it.rs", test);
    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 4);
}

#[test]
fn an_associated_constant_of_a_type_with_a_derive_is_edited_only_if_the_derive_uses_it() {
    let scratch = Scratch::of_library(
        "#[derive(derives::Asking)] pub struct Flags;
        impl Flags { const KILLED_BY_A_DERIVE: bool = true; const KILLED_BY_A_CALL: bool = true; }
        /// ```
        /// use subject::Other as Alias;
        /// assert!(Alias::KILLED_BY_AN_ALIAS);
        /// ```
        pub struct Other;
        impl Other { pub const KILLED_BY_AN_ALIAS: bool = true; }
        #[test] fn it() { assert!(Flags::ask() && Flags::KILLED_BY_A_CALL) }",
    );
    let derive = r#"#[proc_macro_derive(Asking)] pub fn it(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        concat!("impl Flags { fn ask() -> bool { Self", "::KILLED_BY_A_DERIVE } }").parse().unwrap()
    }"#;
    scratch.add_dependency("derives", "[lib]\nproc-macro = true", derive);
    scratch.mutare("run project").exits(0).says("a build is needed for 2 of the 3 mutants");
    assert_named_verdicts(&scratch.report("mutare.out"), 3);
}

#[test]
fn an_associated_constant_is_edited_if_a_test_that_expects_an_error_may_evaluate_it() {
    let scratch = Scratch::of_library(
        "pub struct Limits;
        impl Limits { pub const MOST: usize = 4; }
        type Alias = Limits;
        /// ```compile_fail
        /// subject::buffer::<5>();
        /// ```
        pub fn buffer<const N: usize>() { const { assert!(N <= Alias::MOST) } }
        #[test] fn it() { assert!(Limits::MOST < 100) }",
    );
    scratch.mutare("run project").exits(0);
    let verdicts = crate::support::table(&scratch.report("mutare.out"));
    assert!(verdicts.contains("`4` -> `5` killed"), "{verdicts}");
}

#[test]
fn a_value_may_use_another_through_a_macro() {
    check(
        "macro_rules! per { ($n:expr) => { ($n, 8 / PARTS, UNIT) } }
         const fn double(n: u32) -> u32 { n + n }
         const ALL: (bool, u32, u32) = per!(true);
         const UNIT: u32 = double(4);
         const PARTS: u32 = 2;
         #[test] fn it() { assert!(ALL.2 <= 8) }",
    );
}

#[test]
fn a_value_that_an_edit_makes_deep_or_long_gets_the_compilers_verdict() {
    check(
        "const fn depth(n: u32) { if n > 0 { depth(n - 1) } }
         pub const DEEP: () = depth(20 + 10);
         #[test] fn it() {}",
    );
    let scratch = Scratch::of_library(
        "const fn count(mut n: u32) { while n > 0 { n -= 1 } }
         pub const LONG: () = count(400 + 1000);
         #[test] fn it() {}",
    );
    scratch.mutare("run project").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert!(report.contains("`+` -> `*` survived"), "{report}");
}

#[test]
fn a_value_that_no_program_would_check_is_left_to_the_compiler() {
    let library = "const fn same(n: u8) -> u8 { n }
         /// ```
         /// assert_eq!(subject::top(), 255);
         /// ```
         pub fn top() -> u8 { TOP }
         const TOP: u8 = same(254) + 1;";
    let (untested, unchecked) = (Scratch::of_library(library), Scratch::of_library(library));
    add_to_manifest(&untested, "[lib]\ntest = false\n");
    unchecked.write("project/.cargo/config.toml", "build.rustflags = ['-Coverflow-checks=off']");
    for scratch in [untested, unchecked] {
        scratch.mutare("run project").exits(0);
        let report = table(&scratch.report("mutare.out"));
        assert!(report.contains("`254` -> `255` unviable"), "{report}");
    }
}

#[test]
fn a_binary_and_its_library_may_both_hold_a_module() {
    let scratch =
        Scratch::of_library("pub mod shared; #[test] fn it() { assert!(shared::KILLED) }");
    scratch.write("project/src/shared.rs", "pub const KILLED: bool = true;");
    let main =
        "mod shared; fn main() { println!(\"{}\", shared::KILLED == subject::shared::KILLED) }";
    scratch.write("project/src/main.rs", main);
    scratch.write("project/tests/it.rs", "");
    let ran = scratch.mutare("run project -v").exits(0);
    assert!(ran.stderr.matches("\nbuilt ").count() == 1, "{}", ran.stderr);
}

#[test]
fn a_derive_may_read_a_constant_that_no_code_names() {
    let scratch = Scratch::of_library(
        "const KILLED: bool = true;
         #[derive(reader::Read)] pub struct Flags;
         impl Flags { const KILLED_TOO: bool = true; }
         #[cfg(not(test))] pub fn elsewhere() { let _ = (KILLED, Flags::KILLED_TOO); }
         #[test] fn it() { assert!(read()) }",
    );
    add_to_manifest(&scratch, "[dependencies]\nreader.path = '../reader'\n");
    let manifest = "[package]\nname = 'reader'\nedition = '2021'\n[lib]\nproc-macro = true\n";
    scratch.write("reader/Cargo.toml", manifest);
    scratch.write(
        "reader/src/lib.rs",
        r#"#[proc_macro_derive(Read)]
        pub fn read(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let name = ["KILL", "ED"].concat();
            format!("fn read() -> bool {{ {name} && Flags::{name}_TOO }}").parse().unwrap()
        }"#,
    );
    scratch.mutare("run project").exits(0);
    assert_eq!(table(&scratch.report("mutare.out")).matches("`false` killed").count(), 2);
}

#[test]
fn a_local_constant_in_a_macro_is_switched_with_its_function() {
    let scratch = Scratch::of_library(
        "macro_rules! limit {
             ($name:ident: $kind:ty) => {
                 pub fn $name() -> [$kind; 2] {
                     const TOP: $kind = <$kind>::MAX - 1;
                     const COUNT: usize = 2;
                     [TOP; COUNT]
                 }
             };
         }
         limit!(small: u8);
         limit!(large: u16);
         #[test] fn it() { assert_eq!(small(), [254; 2]) }",
    );
    scratch.mutare("run project").exits(0);
    assert!(!has_edited(&scratch));
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

#[test]
fn an_edit_that_keeps_a_local_constant_from_ending_is_not_in_the_metamutant() {
    let scratch = Scratch::of_library(
        "pub fn check() { const _: () = { let mut on = true; while on { on = false } }; }
         #[test] fn it() { check() }",
    );
    scratch.mutare("list project").exits(0).prints("`false` -> `true` (costs a build)");
}

#[test]
fn code_that_a_cfg_drops_leaves_no_call_behind_the_value_of_its_block() {
    let scratch = Scratch::of_library(
        "const WIDE: bool = true;
         pub fn read() -> bool { WIDE }
         pub fn pick(a: u8) -> bool {
             #[cfg(unix)] { if a == 0 { false } else { a > 3 } }
             #[cfg(not(unix))] if WIDE { a > 1 } else { false }
         }
         pub fn choose(a: u8) -> bool {
             #[cfg(unix)] { a > 3 }
             #[cfg(not(unix))] { unknown!(a > 1) }
             #[cfg(not(unix))] unknown!(a > 2);
         }
         #[test] fn it() { assert!(read() && !pick(0) && !choose(0)) }",
    );
    let ran = scratch.mutare("run project -v").exits(0);
    assert!(ran.stderr.lines().all(|it| !it.contains("at fault") || it.contains(" 0 functions")));
    assert!(!has_edited(&scratch), "{}", ran.stderr);
}

#[test]
fn a_value_that_is_made_of_others_costs_no_build_and_neither_do_they() {
    let scratch = check(
        r#"const fn twice(n: u8) -> u8 { n + n }
         const fn limit() -> u8 { BASE }
         pub const LAST: u8 = twice(SECOND) - limit();
         const SECOND: u8 = 255 / BASE + FIRST;
         const FIRST: u8 = BASE - 3;
         const BASE: u8 = 3;
         const VOWELS: &[char] = &['a', 'e'];
         static DIGITS: [char; 1] = ['0'];
         const BY_NAME: &[(&str, &[char])] = &[("v", VOWELS), ("d", &DIGITS), ("b", &[BLANK, '_'])];
         const BLANK: char = ' ';
         const SIZES: [[u8; 2]; 1] = [[BASE, 7]];
         #[test] fn it() {
             assert_eq!((LAST, SIZES[0][1]), (167, 7));
             assert_eq!((BY_NAME[0], BY_NAME[1].1[0], BY_NAME[2].1[0]), (("v", &['a', 'e'][..]), '0', ' '));
         }"#,
    );
    assert!(!has_edited(&scratch));
    assert_workers_agree(&scratch, "mutare.out");
}

#[test]
fn a_value_that_the_compiler_needs_keeps_what_it_is_made_of() {
    check(
        "pub struct Buffer<const N: usize>([u8; N]);
         const UNIT: usize = 2;
         const SIZE: usize = UNIT + 1;
         pub fn size(buffer: Buffer<SIZE>) -> usize { buffer.0.len() }
         const OUTER: bool = true;
         pub fn local(a: bool) -> bool { const INNER: bool = !OUTER; if a { return INNER; } a }
         #[test] fn it() { assert_eq!((size(Buffer([0; 3])), local(true)), (3, false)) }",
    );
}

#[test]
fn a_closure_in_a_static_reads_a_value_at_run_time() {
    let scratch = check(
        "const SIZES: &[u8] = &[1, 2];
         static FIRST: std::sync::LazyLock<u8> = std::sync::LazyLock::new(|| SIZES[0]);
         #[test] fn it() { assert_eq!(*FIRST, 1) }",
    );
    assert!(!has_edited(&scratch));
}

#[test]
fn a_value_need_not_be_copy_unless_it_is_moved_or_has_a_cell_or_a_destructor() {
    let types = "mod types {
             pub struct Plain(pub bool);
             pub struct Loud(pub bool);
             impl Drop for Loud { fn drop(&mut self) { DROPPED.set(self.0) } }
             thread_local!(pub static DROPPED: std::cell::Cell<bool> = Default::default());
         }
         use types::*;";
    let plain = check(&format!(
        "{types} const fn plain(flag: bool) -> Plain {{ Plain(flag) }}
         const READ: Plain = plain(true);
         #[test] fn it() {{ assert!(READ.0) }}"
    ));
    assert!(!has_edited(&plain));
    check(&format!(
        "{types} const MOVED: Plain = Plain(true);
         const CELL: std::cell::Cell<bool> = std::cell::Cell::new(true);
         const LOUD: Loud = Loud(true);
         #[test] fn it() {{ let moved = MOVED; CELL.set(false); assert!(moved.0 && CELL.get() && LOUD.0); assert!(DROPPED.get()) }}"
    ));
}

#[test]
fn a_static_is_never_dropped_for_a_mutant() {
    let scratch = check(
        "mod guard {
             pub struct Guard(pub bool);
             impl Drop for Guard { fn drop(&mut self) { std::process::abort() } }
         }
         const ON: bool = true;
         static WRITTEN: guard::Guard = guard::Guard(true);
         static DERIVED: guard::Guard = guard::Guard(ON || false);
         static ROWS: [guard::Guard; 2] = [guard::Guard(!ON), guard::Guard(true)];
         #[test] fn it() { std::hint::black_box((&WRITTEN, &DERIVED, &ROWS)); }",
    );
    assert!(!has_edited(&scratch));
}
