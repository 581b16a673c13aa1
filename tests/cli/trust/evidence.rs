//! A verdict needs evidence of its own.

use super::{ASK, FEE, append, python, service, totals, verdict_of, with, write_script};
use crate::elixir::small;
use crate::support::Scratch;
use crate::tools;

const CODE: &str = "pub fn fee(n: u32) -> u32 { n * 2 }\n";

#[test]
fn a_worker_whose_tests_skip_for_want_of_a_service_or_a_variable_is_refused() {
    let up = service(|_| 1);
    let skips_at_once = "if ask().is_some() { assert_eq!(fee(5), 10) }";
    let skips_late =
        r#"let fee = fee(5); if std::env::var("STRICT").is_ok() { assert_eq!(fee, 10) }"#;
    for (test, cause) in [(skips_at_once, "does not do here what it did"), (skips_late, "STRICT")] {
        // The weak test runs every mutant on any machine.
        let tests = format!("#[test] fn t() {{ {test} }}\n#[test] fn weak() {{ fee(1); }}");
        let scratch = Scratch::of_library(&format!("{CODE}{ASK}{tests}"));
        with(&scratch, &[("SERVICE", &up), ("STRICT", &"1")], "plan project --store store")
            .exits(0);
        with(&scratch, &[("SERVICE", &"nowhere")], "work project --store store")
            .exits(5)
            .says(cause);
        with(&scratch, &[("SERVICE", &up), ("STRICT", &"1")], "work project --store store")
            .exits(0);
        scratch.reduce("store").exits(0);
        assert_eq!(totals(&scratch), "6 killed");
    }
}

#[test]
fn a_worker_whose_test_command_skips_a_test_is_refused() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = python(
        "LIMIT = 1\n",
        "os.environ.get('DB') or self.skipTest('')\n        assert subject.LIMIT == 1",
    );
    append(&scratch, "project/test_it.py", "    def test_weak(self): pass\n");
    with(&scratch, &[("DB", &"1")], "plan project --store store").exits(0);
    scratch.mutare("work project --store store").exits(5).says("does not do here what it did");
}

#[test]
fn the_shard_of_a_job_whose_tests_skip_does_not_merge() {
    let test = "#[test] fn t() { if ask().is_some() { assert_eq!(fee(5), 10) } }";
    let scratch = Scratch::of_library(&format!("{CODE}{ASK}{test}"));
    with(&scratch, &[("SERVICE", &service(|_| 1))], "run project --shard 1/2 --store jobs/1")
        .exits(0);
    scratch.mutare("run project --shard 2/2 --store jobs/2").exits(0);
    scratch.reduce("jobs").exits(5).says("`src/lib.rs: t` did not do the same");
}

#[test]
fn a_build_command_that_starts_to_fail_makes_no_edit_unviable() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = python("A = 1\nB = 2\n", "assert subject.A == 1");
    let fetch = "import os, socket, sys\nhost, port = os.environ['SERVICE'].split(':')\n\
                 socket.create_connection((host, port)).recv(1) == b'1' or sys.exit('could not resolve host')";
    scratch.write("project/fetch.py", fetch);
    append(&scratch, "project/mutare.toml", "build_command = 'python3 fetch.py'\n");
    // It is down for the second mutant and its check, and is back for the next run.
    let address = service(|earlier| if matches!(earlier, 3 | 4) { b'0' } else { b'1' });
    let run = || with(&scratch, &[("SERVICE", &address)], "run project --jobs 1 --min-score 80");
    run().exits(6).says("the unedited project no longer builds").says("could not resolve host");
    run().exits(1);
    assert_eq!(totals(&scratch), "2 killed, 2 survived");
}

#[test]
fn a_compiler_that_fails_without_a_word_makes_no_edit_unviable() {
    let scratch =
        Scratch::of_library("const N: usize = 3;\npub type Row = [u8; N];\n#[test] fn t() {}");
    // It fails from the first edit on, in the copy that is for edits.
    let wrapper = r#"case $PWD in */edit-*) grep -q '= 3;' src/lib.rs || touch "$TMPDIR/../down" ;; esac
        [ ! -e "$TMPDIR/../down" ] || exit 2
        exec "$@""#;
    write_script(&scratch, "wrapper", wrapper);
    let ran = with(
        &scratch,
        &[("RUSTC_WRAPPER", &scratch.path("wrapper"))],
        "run project --jobs 1 --min-score 80",
    );
    ran.exits(6).says("the unedited project no longer builds");
    scratch.mutare("run project --min-score 80").exits(1);
    assert_eq!(totals(&scratch), "2 survived");
}

#[test]
fn code_is_seen_to_compile_whatever_the_lints_and_however_paths_are_remapped() {
    let code = format!("{FEE}#[cfg(any())] pub fn absent() -> bool {{ true }}");
    let forbidding = Scratch::of_library(&code);
    append(&forbidding, "project/Cargo.toml", "[lints.rust]\nunused = 'forbid'\n");
    let remapping = Scratch::of_library(&code);
    remapping.write(
        "project/.cargo/config.toml",
        "build.rustflags = ['--remap-path-prefix', 'src=/elsewhere']",
    );
    for scratch in [forbidding, remapping] {
        scratch.mutare("run project").exits(0);
        assert_eq!(totals(&scratch), "6 killed, 1 excluded");
    }
}

#[test]
fn a_plain_edit_of_elixir_that_is_never_compiled_is_excluded() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small(
        "if false do\n@unused true\nend\nif true do\n@used true\nend\ndef yes, do: @used",
        "assert Subject.yes()",
    );
    scratch.write(
        "project/lib/never.ex",
        "if Code.ensure_loaded?(Absent) do\ndefmodule Never do\n@on true\nend\nend\n",
    );
    scratch.mutare("run project --jobs 1").exits(0).prints("(2 not_compiled)");
    assert_eq!(totals(&scratch), "2 killed, 2 excluded");
}

#[test]
fn a_test_that_fails_one_time_in_five_kills_nothing_and_every_command_names_it() {
    let code = "pub fn mix(n: u32) -> [u32; 9] { [n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n] }\n";
    let tests =
        "#[test] fn t() { mix(20); assert!(ask() != Some(0)) }\n#[test] fn weak() { mix(20); }";
    let scratch = Scratch::of_library(&format!("{code}{ASK}{tests}"));
    // Two in every ten, which come as a kill's runs would.
    let address = service(|earlier| u8::from(!matches!(earlier % 10, 7 | 9)));
    let run = |arguments| with(&scratch, &[("SERVICE", &address)], arguments).exits(0);
    run("run project --jobs 1 --shard 1/1 --store matrix").says("`src/lib.rs: t` is flaky");
    run("plan project --jobs 1 --store planned");
    run("work project --jobs 1 --store planned").says("`src/lib.rs: t` is flaky");
    for store in ["matrix", "planned"] {
        scratch.reduce(store).exits(0).says("`src/lib.rs: t` is flaky");
        assert!(!totals(&scratch).contains("killed"), "{}", totals(&scratch));
    }
}

#[test]
fn a_switch_that_moves_a_call_to_another_line_kills_nothing_by_that() {
    let scratch = Scratch::of_library(
        "#[cfg(test)] thread_local!(static LINE: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        #[track_caller] fn note() -> u32 { #[cfg(test)] LINE.set(std::panic::Location::caller().line()); 7 }
        pub fn sum(n: u32) -> u32 {
            note()
                + n
        }
        #[test] fn t() { sum(1); assert_eq!(LINE.get(), 4) }",
    );
    scratch.mutare("run project").exits(0);
    assert_eq!(verdict_of(&scratch, "+", "-"), "survived");
    scratch.mutare("audit mutare.out project --by-edit").exits(0).prints("identical");
}

#[test]
fn a_recursion_overflows_the_stack_with_a_switch_only_if_it_does_as_a_plain_edit() {
    let scratch = Scratch::of_library(
        "#[cfg(test)] fn dive(left: usize) -> u8 { let pad = [0_u8; 1000]; std::hint::black_box(&pad); if left == 0 { 0 } else { dive(left - 1) } }
        pub fn depth(is_deep: bool) -> usize { if is_deep { 3000 } else { 9 } }
        #[test] fn t() { dive(depth(false)); }",
    );
    scratch.mutare("run project").exits(0);
    assert_eq!(verdict_of(&scratch, "is_deep", "true"), "killed");

    // Its own switches make each frame many times larger.
    let sums = "n ^= left + 1; ".repeat(12);
    let scratch = Scratch::of_library(&format!(
        "pub fn dive(left: u64) -> u64 {{ let mut n = 0; {sums} if left == 0 {{ n }} else {{ dive(left - 1) }} }}
        pub fn depth(is_deep: bool) -> u64 {{ if is_deep {{ 9000 }} else {{ 9 }} }}
        #[test] fn t() {{ dive(depth(false)); }}"
    ));
    scratch.mutare("run project").exits(0);
    assert_eq!(verdict_of(&scratch, "is_deep", "true"), "survived");
}

#[test]
fn a_test_that_always_passes_but_draws_its_inputs_by_chance_settles_nothing() {
    let test = "#[test] fn t() { let n = ask().unwrap().into(); assert_eq!(fee(n), n + n) }";
    let scratch = Scratch::of_library(&format!("{CODE}{ASK}{test}"));
    let address = service(|earlier| (earlier % 3) as u8);
    for jobs in [1, 2] {
        with(&scratch, &[("SERVICE", &address)], &format!("run project --fresh --jobs {jobs}"))
            .exits(4)
            .says("`src/lib.rs: t` is flaky");
        assert!(!totals(&scratch).contains("killed"), "{}", totals(&scratch));
    }
}

#[test]
fn a_worker_takes_the_plan_of_a_suite_that_is_large_enough_to_be_forked() {
    let tests = (0..8).map(|n| format!("#[test] fn t{n}() {{ fee({n}); }}\n"));
    let scratch = Scratch::of_library(&format!("{CODE}{}", String::from_iter(tests)));
    scratch.mutare("plan project --jobs 1 --store store --shards 2").exits(0);
    for shard in ["1/2 --jobs 1", "2/2 --without fork-server"] {
        scratch
            .mutare(&format!("run project --fresh --shard {shard} --store jobs/{}", &shard[..1]))
            .exits(0);
    }
    scratch.mutare("work project --jobs 1 --store store").exits(0);
    scratch.reduce("jobs").exits(0);
    assert_eq!(totals(&scratch), "6 survived");
}
