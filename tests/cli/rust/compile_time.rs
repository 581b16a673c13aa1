//! Code that runs while other code is compiled: in a build script, or as a procedural macro.

use super::{add_to_manifest, assert_named_verdicts};
use crate::support::{Scratch, table};

/// A library whose `shared.rs` the build script includes too.
fn shared_with(script: &str, shared: &str, library: &str) -> Scratch {
    let scratch = Scratch::of_library(&format!("mod shared; pub use shared::*;\n{library}"));
    scratch.write("project/src/shared.rs", shared);
    let main = format!("let out = std::env::var(\"OUT_DIR\").unwrap(); {script}");
    scratch
        .write("project/build.rs", format!("include!(\"src/shared.rs\"); fn main() {{ {main} }}"));
    scratch
}

/// One function for each name, with one mutant.
fn flags(names: &[&str]) -> String {
    names.iter().map(|name| format!("pub fn {name}() -> bool {{ true }}\n")).collect()
}

#[test]
fn a_build_script_that_only_writes_a_manual_costs_no_build() {
    let scratch = shared_with(
        r#"assert!(unviable());
           std::fs::write(out + "/manual", format!("{}{}", killed(), survived())).unwrap();"#,
        &flags(&["unviable", "killed", "survived", "killed_and_not_run_by_the_script"]),
        "#[test] fn it() { survived(); unviable(); assert!(killed() && killed_and_not_run_by_the_script()) }",
    );
    // The second run finds the script built and run.
    for store in ["first", "second"] {
        scratch.mutare(&format!("run project --sandbox sandbox --store {store}")).exits(0);
        assert_named_verdicts(&scratch.report("mutare.out"), 4);
    }
    assert!(
        !scratch.files("sandbox/trees").keys().any(|it| it.to_str().unwrap().contains("edit-"))
    );
    scratch.mutare("audit mutare.out project --by-edit").exits(0);
}

#[test]
fn what_a_build_script_passes_on_makes_a_plain_edit() {
    let write = r#"std::fs::write(out + "/value", killed().to_string()).unwrap();"#;
    for (script, check) in [
        (r#"println!("cargo:rustc-env=VALUE={}", killed());"#, r#"env!("VALUE")"#),
        (
            r#"println!("cargo:rustc-env=VALUE={}", killed());"#,
            r#"std::env::var("VALUE").unwrap()"#,
        ),
        (write, r#"include_str!(concat!(env!(concat!("OUT", "_DIR")), "/value"))"#),
        (write, r#"read(std::env::var("OUT_DIR").unwrap() + "/value")"#),
        (
            &format!(r#"println!("cargo:rustc-env=AT={{out}}"); {write}"#),
            r#"read(std::env::var("AT").unwrap() + "/value")"#,
        ),
        (
            r#"if !killed() { let _ = std::fs::write("value", "false"); }"#,
            r#"read("value".into())"#,
        ),
    ] {
        let library = format!(
            "#[test] fn it() {{
                let read = |path: String| std::fs::read_to_string(path).unwrap_or(\"true\".into());
                assert_eq!({check}, \"true\");
            }}"
        );
        let scratch = shared_with(script, &flags(&["killed"]), &library);
        scratch.mutare("run project").exits(0);
        assert_named_verdicts(&scratch.report("mutare.out"), 1);
    }
}

#[test]
fn an_edit_of_a_macro_is_killed_if_only_a_use_of_it_stops_building() {
    let scratch = Scratch::of_library(
        r##"#[proc_macro] pub fn getter(name: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let mut code = String::new();
            code.push_str("#[inline] ");
            code.push_str(&("fn ".to_owned() + &name.to_string()));
            code.push_str("() -> u8 { 7 }");
            code.parse().unwrap()
        }"##,
    );
    add_to_manifest(&scratch, "[lib]\nproc-macro = true\n");
    scratch.write("project/tests/it.rs", "subject::getter!(seven); #[test] fn it() { seven(); }");
    scratch.mutare("run project").exits(0);
    let report = table(&scratch.report("mutare.out"));
    for line in ["`\"fn \"` -> `\"\"` killed", "] \"` -> `\"\"` survived", "`+` -> `-` unviable"] {
        assert!(report.contains(line), "{line} is not in\n{report}");
    }
    scratch.mutare("audit mutare.out project --by-edit").exits(0);
}

#[test]
fn a_compiler_that_dies_of_a_signal_kills_no_edit_of_a_macro() {
    let scratch = Scratch::of_library(
        "#[proc_macro] pub fn same(code: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let dies = false;
            if dies { std::process::abort() }
            code
        }",
    );
    add_to_manifest(&scratch, "[lib]\nproc-macro = true\n");
    scratch.write("project/tests/it.rs", "#[test] fn it() { assert!(subject::same!(true)) }");
    scratch.mutare("run project").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert!(report.contains("`false` -> `true` unviable"), "{report}");
}
