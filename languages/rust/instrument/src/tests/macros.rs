//! What the survey finds in and through macros, and what it leaves out by default.

use std::collections::BTreeSet;

use super::survey;

/// The reasons for which the mutants of `code`, a function's body, are left out.
#[track_caller]
fn check(around: &str, code: &str, expected: &[&str]) {
    let root = format!("mod other; fn f() -> ! {{ {code} }}");
    let catalog = survey(&[("lib.rs", &root), ("other.rs", around)]);
    let of_root = catalog.map.ordinals().filter(|&it| catalog.map[it].item == "f");
    let reasons = of_root.map(|it| catalog.edit(it).left_out.map_or("measured", |why| why.code()));
    assert_eq!(reasons.collect::<BTreeSet<_>>(), expected.iter().copied().collect(), "{code}");
}

#[test]
fn each_kind_of_exclusion_has_its_reason() {
    for (code, reason) in [
        ("info!(target: T, key:? = a + b; \"{}\", !c);", "logging"),
        ("if log_enabled!(Debug) && n > 1 { log::debug!(\"text\"); }", "logging"),
        ("tracing::warn!(a.b = %c + d, ?e, \"text\");", "tracing"),
        ("use tracing::*; let _span = info_span!(\"name\", a = b - c);", "tracing"),
        ("debug_assert!(a.all(|b| b < c), \"text\");", "debug_assert"),
        ("if v.len() > 8 { v.reserve(n * 2); v.shrink_to_fit(); }", "capacity_hint"),
        ("let v = HashMap::with_capacity_and_hasher(n + 1, h);", "capacity_hint"),
        ("let v = a.expect(&format!(\"{}\", n + 1)).expect(\"word\");", "panic_text"),
        ("unreachable!(\"text\")", "panic_text"),
    ] {
        check("", code, &[reason]);
    }
    check("", "assert!(a < b, \"{}\", c + d);", &["measured", "panic_text"]);
}

#[test]
fn what_only_looks_excluded_is_measured() {
    check("impl Hall { fn reserve(&self, n: u8) {} }", "hall.reserve(n + 1);", &["measured"]);
    check("macro_rules! error { () => { return } }", "if a > b { error!(); }", &["measured"]);
    check("fn expect<T>() {}", "parser.expect(\"end\");", &["measured"]);
    check("", "let bits = BitSet::with_capacity(n + 1);", &["measured"]);
    check("", "if !set.insert(a) { warn!(\"again\"); }", &["logging", "measured"]);
    check("", "if a > b { warn!(\"high\"); } else { g(); }", &["logging", "measured"]);
}

#[test]
fn a_branch_of_a_macro_stands_under_its_own_condition_and_against_the_earlier_ones() {
    let source = "
        cfg_if::cfg_if! {
            if #[cfg(a)] { const A: bool = true; }
            else if #[cfg(test)] { const TEST: bool = true; mod tests; }
            else { cfg_select! { b => { const B: bool = true; } _ => { mod last; } } }
        }
        cfg_if! { if #[cfg(not(test))] {} else { mod tests; } }";
    let other = "const OTHER: bool = true;";
    let catalog = survey(&[("lib.rs", source), ("tests.rs", other), ("last.rs", other)]);
    let places: Vec<_> =
        catalog.map.mutants.iter().map(|it| format!("{} {}", it.file, it.item)).collect();
    assert_eq!(places, ["last.rs OTHER", "lib.rs A", "lib.rs B"]);
    let conditions = catalog.files[1].conditions.iter().map(|it| it.replace(' ', ""));
    assert_eq!(
        conditions.collect::<Vec<_>>(),
        ["#[cfg(all(a))]", "#[cfg(all(not(a),not(test),))]#[cfg(all(b))]"]
    );
}

#[test]
fn a_macro_declares_its_modules_where_it_is_called() {
    let definitions = "macro_rules! fixed { () => { pub mod one; } }
                       macro_rules! named { ($name:ident) => { mod $name; } }";
    let found = "const A: bool = true;";
    let catalog = survey(&[
        ("lib.rs", "#[macro_use] mod macros; mod inner; fixed!();"),
        ("macros.rs", definitions),
        ("inner.rs", "named!(two);"),
        ("inner/two.rs", found),
        ("one.rs", found),
    ]);
    let files: Vec<_> = catalog.map.mutants.iter().map(|it| it.file.as_str()).collect();
    assert_eq!(files, ["inner/two.rs", "one.rs"]);
}

/// What the mutants of `source` replace, other than whole bodies.
fn originals(source: &str) -> BTreeSet<String> {
    let mutants = survey(&[("lib.rs", source)]).map.mutants.into_iter();
    mutants.filter(|it| it.operator != "function_body").map(|it| it.original).collect()
}

#[test]
fn code_is_found_among_any_tokens_and_nothing_else_is() {
    for (tokens, expected) in [
        ("Some(x) = a.recv() => { x - y } else => break,", &["-", "break"][..]),
        ("{ \"key\": a % b }", &["\"key\"", "%"]),
        ("@if a == b { p.class { #c } }", &["=="]),
        ("Map<K, V>, Vec<u8> as x, \"{}\", y", &[]),
        ("#![doc = \"a\"] #[b = 1] /** c */ d", &[]),
        ("fn f(#a) { #b ^ c }", &["^"]),
    ] {
        let found = originals(&format!("fn f() -> ! {{ m!({tokens}) }}"));
        assert_eq!(found, expected.iter().map(ToString::to_string).collect(), "{tokens}");
    }
    assert!(originals("fn f() -> ! { g(cfg!(a = \"b\"), include_str!(\"c\")) }").is_empty());
    assert!(originals("quickcheck! { fn holds(a: u8) -> bool { a < 3 } }").is_empty());
}

#[test]
fn an_edit_of_a_template_never_cuts_a_repetition() {
    let source = "macro_rules! m { ($($a:tt)*) => { x $(&& $a)* }; () => { $(y || $a),+ } }";
    let expected = ["&&", "y || $a", "||"];
    assert_eq!(originals(source), expected.map(str::to_owned).into());
}

#[test]
fn a_condition_that_a_template_is_given_is_not_copied_out_of_it() {
    let source = "macro_rules! m { ($c:meta) => { #[cfg($c)] fn f() { #[cfg(not($c))] g(1); } } }";
    assert_eq!(survey(&[("lib.rs", source)]).files[0].conditions, [""]);
}
