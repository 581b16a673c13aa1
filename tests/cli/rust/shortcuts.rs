//! Each way of saving time, on against off.

use serde_json::{Value, json};

use crate::support::{Scratch, table};

/// Measures twice, each time from nothing, and leaves the reports in `with` and `without`.
#[track_caller]
pub(super) fn assert_no_verdict_changes(scratch: &Scratch, shortcut: &str) -> String {
    scratch.mutare("run project --store first --out with").exits(0);
    scratch
        .mutare(&format!("run project --store second --out without --without {shortcut}"))
        .exits(0);
    scratch.assert_same_report("with", "without");
    table(&scratch.report("with"))
}

#[test]
fn a_forked_test_starts_as_any_other_would() {
    let scratch = Scratch::of_library(
        "pub fn double(n: u32) -> u32 { let mut all = 0; let mut i = 0; while i < n { all += 2; i += 1; } all }
         pub fn is_odd(n: u32) -> bool { n % 2 == 1 }
         pub fn is_small(n: u32) -> bool { n < 9 }",
    );
    let ordinary = (0..6).map(|n| format!("#[test] fn a{n}() {{ ordinary(\"a{n}\", {n}) }}\n"));
    scratch.write(
        "project/tests/starts.rs",
        ordinary.collect::<String>()
            + r#"
            static RUNS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
            fn ordinary(name: &str, n: u32) {
                assert_eq!(RUNS.fetch_add(1, std::sync::atomic::Ordering::SeqCst), 0);
                assert!(std::env::args().any(|argument| argument == name));
                assert!(std::env::var_os("MUTARE_FORK_SERVER").is_none());
                assert_eq!(std::io::read_to_string(std::io::stdin()).unwrap(), "");
                std::fs::create_dir("left-behind").unwrap();
                assert_eq!(subject::double(n), 2 * n);
                let parent = format!("/proc/{}/exe", std::os::unix::process::parent_id());
                if std::fs::read_link(parent).ok() == std::env::current_exe().ok() {
                    std::fs::write(format!("{}/../../../../forked", env!("CARGO_TARGET_TMPDIR")), "").unwrap();
                }
            }
            #[cfg(target_os = "linux")] #[test] fn z_reads_the_command_line_from_the_kernel() {
                let line = std::fs::read_to_string("/proc/self/cmdline").unwrap();
                assert!(line.contains("z_reads") && subject::is_odd(3));
            }
            #[test] fn z_ends_its_server() {
                let parent = std::os::unix::process::parent_id();
                if std::fs::read_link(format!("/proc/{parent}/exe")).ok() == std::env::current_exe().ok() {
                    std::process::Command::new("sh").args(["-c", &format!("kill -9 {parent}")]).status().unwrap();
                }
                assert!(subject::is_small(3));
            }"#,
    );
    scratch.allow_writes();
    let verdicts = assert_no_verdict_changes(&scratch, "fork-server");
    assert!(verdicts.contains("`1` -> `0` killed") && verdicts.contains("survived"), "{verdicts}");
    let was_forked = scratch.files("cache").into_keys().any(|path| path.ends_with("forked"));
    assert_eq!(was_forked, cfg!(all(target_os = "linux", target_env = "gnu")));
}

#[test]
fn the_last_killer_is_tried_first() {
    let scratch = Scratch::of_library("pub fn holds() -> bool { true }");
    let idle = (0..5).map(|n| format!("#[test] fn idle_{n}() {{ subject::holds(); }}\n"));
    let slow = "#[test] fn slow() {
        assert!(subject::holds());
        std::thread::sleep(std::time::Duration::from_millis(500));
    }";
    scratch.write("project/tests/all.rs", idle.collect::<String>() + slow);
    assert_no_verdict_changes(&scratch, "past-killers");
    scratch.mutare("run project --store third --out again").exits(0);
    scratch.assert_same_report("with", "again");

    let id = scratch.report("with")["mutants"][0]["id"].as_str().unwrap().to_owned();
    scratch.mutare(&format!("show {id} --out again")).exits(0).prints("tests run: 1\n");
    let shown = scratch.mutare(&format!("show {id} --out without")).exits(0).stdout;
    assert!(shown.contains("idle_"), "{shown}");
}

/// Each package depends on the one before, and has edits that only a trial can judge.
fn chain_of_packages(length: usize) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("project/Cargo.toml", "[workspace]\nmembers = ['p*']\nresolver = '2'");
    for n in 0..length {
        let mut manifest =
            format!("[package]\nname = 'p{n}'\nedition = '2021'\n[lib]\ndoctest = false\n");
        let mut source = "pub struct Bare; pub fn make() -> Bare { Bare }
             pub fn holds() -> bool { true } #[test] fn it() { assert!(holds()) }\n"
            .to_owned();
        if let Some(before) = n.checked_sub(1) {
            manifest += &format!("[dependencies]\np{before}.path = '../p{before}'");
            source += &format!("pub fn theirs() -> p{before}::Bare {{ p{before}::make() }}");
        }
        scratch.write(&format!("project/p{n}/Cargo.toml"), manifest);
        scratch.write(&format!("project/p{n}/src/lib.rs"), source);
    }
    scratch
}

#[test]
fn source_that_speaks_of_a_full_disk_does_not_stop_the_checks() {
    let scratch = chain_of_packages(2);
    let source =
        r#"pub struct Bare; pub fn make() -> Bare { _ = "No space left on device"; Bare }"#;
    scratch.write("project/p0/src/lib.rs", source);
    scratch.mutare("run project").exits(0);
    assert!(table(&scratch.report("mutare.out")).contains("unviable"));
}

#[test]
fn a_plain_edit_runs_only_the_tests_of_packages_that_use_its_own() {
    let scratch = chain_of_packages(3);
    let source = "pub struct Bare; pub fn make() -> Bare { Bare }
        pub const USED: usize = 2; pub type Used = [u8; USED];
        pub const IDLE: usize = 7; pub type Idle = [u8; IDLE];
        #[test] fn it() {}";
    scratch.write("project/p1/src/lib.rs", source);
    scratch
        .write("project/p2/src/lib.rs", "#[test] fn it() { assert_eq!(size_of::<p1::Used>(), 2) }");
    let verdicts = assert_no_verdict_changes(&scratch, "unrelated-packages");
    assert!(verdicts.contains("`2` -> `3` killed"), "{verdicts}");
    let tests_run = |out: &str| {
        let report = scratch.report(out);
        let mut mutants = report["mutants"].as_array().unwrap().iter();
        let id = mutants.find(|it| it["replacement"] == "8").unwrap()["id"].as_str().unwrap();
        scratch.mutare(&format!("show {id} --out {out}")).exits(0).stdout
    };
    assert!(tests_run("with").contains("tests run: 2\n"), "{}", tests_run("with"));
    assert!(tests_run("without").contains("tests run: 3\n"));

    // Any test may start a program.
    scratch.write("project/p2/src/main.rs", "fn main() {}");
    scratch.mutare("run project --out with").exits(0);
    assert!(tests_run("with").contains("tests run: 3\n"));
}

#[test]
fn a_check_loses_none_of_many_long_messages() {
    let rounds = |padding: usize| {
        let scratch = chain_of_packages(2);
        let padding = "-".repeat(padding);
        let make = |n| format!("pub fn make_{n}() -> Bare {{ Bare }} /*{padding}*/\n");
        let more = String::from_iter((0..40).map(make));
        scratch.write(
            "project/p0/src/lib.rs",
            [scratch.read("project/p0/src/lib.rs"), more.into()].concat(),
        );
        scratch.mutare("run project -v").exits(0).stderr.matches("trials passed").count()
    };
    assert_eq!(rounds(200_000), rounds(0));
}

#[test]
fn rounds_of_trials_do_not_add_up_along_a_chain_of_packages() {
    let scratch = chain_of_packages(4);
    let rounds = |flags: &str| {
        let ran = scratch.mutare(&format!("run project -v {flags}")).exits(0);
        ran.stderr.matches("trials passed").count()
    };
    assert_eq!(rounds("--out with"), 2);
    assert_eq!(rounds("--out without --fresh --without keep-going"), 5);
    scratch.assert_same_report("with", "without");
    assert_eq!(table(&scratch.report("with")).matches("unviable").count(), 7);

    // The kept libraries of the first run must not pass for those that are now only checked.
    scratch.write(
        "project/p0/src/lib.rs",
        "#[derive(Default)] pub struct Bare; pub fn make() -> Bare { Bare }",
    );
    assert_eq!(rounds("--out with"), 2);
    rounds("--out without --fresh --without keep-going");
    scratch.assert_same_report("with", "without");
    assert_eq!(table(&scratch.report("with")).matches("unviable").count(), 5);
}

#[test]
fn a_package_that_is_checked_alone_keeps_the_switches_of_its_dependencys_constants() {
    let scratch = chain_of_packages(2);
    scratch.write(
        "project/p0/src/lib.rs",
        "pub struct Bare; pub fn make() -> Bare { Bare } impl Bare { pub const IS_BARE: bool = true; }",
    );
    scratch.write(
        "project/p1/src/lib.rs",
        "pub fn theirs() -> Option<p0::Bare> { p0::Bare::IS_BARE.then(p0::make) } #[test] fn it() {}",
    );
    assert_no_verdict_changes(&scratch, "keep-going");
    let ran = scratch.mutare("run project -v --fresh").exits(0);
    assert!(
        ran.stderr.contains("checked ") && !ran.stderr.contains("a build is needed"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_trial_after_the_first_build_does_not_fail_for_the_macros_that_the_build_replaced() {
    let scratch = chain_of_packages(3);
    let manifest = "[package]\nname = 'p0'\nedition = '2021'\n[lib]\nproc-macro = true";
    scratch.write("project/p0/Cargo.toml", manifest);
    scratch.write(
        "project/p0/src/lib.rs",
        "#[proc_macro] pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }",
    );
    scratch.write(
        "project/p1/src/lib.rs",
        "p0::same! { pub struct Bare; } impl Bare { pub const ON: bool = true; }",
    );
    scratch.write(
        "project/p2/src/lib.rs",
        r#"pub struct Marked; pub trait Mark {}
        pub fn list(out: &mut Vec<u8>) -> String {
            impl Mark for Marked {}
            let mut all = Vec::new();
            all.push(p1::Bare::ON); all.push(false); all.push(true); out.clear();
            format!("{all:?}")
        }
        #[test] fn it() { assert_eq!(list(&mut vec![]), "[true, false, true]") }"#,
    );
    let verdicts = assert_no_verdict_changes(&scratch, "keep-going");
    assert!(!verdicts.contains("unviable"), "{verdicts}");
}

#[test]
fn methods_of_one_type_in_two_files_take_one_build_of_trials() {
    let scratch = Scratch::of_library(
        "mod other; pub struct Bare; impl Bare { pub fn one() -> Bare { Bare } } #[test] fn it() {}",
    );
    scratch.write("project/src/other.rs", "impl crate::Bare { pub fn two() -> Self { Self } }");
    let ran = scratch.mutare("run project -v").exits(0);
    assert_eq!(ran.stderr.matches("trials passed").count(), 2, "{}", ran.stderr);
}

#[test]
fn a_trial_that_passed_is_not_repeated_when_a_constant_is_frozen_again() {
    let scratch = Scratch::of_library(
        "const TEXT: &str = \"a\"; pub fn is_it(text: &str) -> bool { matches!(text, TEXT) }\n\
         #[derive(Default)] pub struct Plain(u8); pub fn one() -> Plain { Plain(1) } #[test] fn it() {}",
    );
    let ran = scratch.mutare("run project -v --jobs 1").exits(0);
    let builds: Vec<_> = ran.stderr.lines().filter(|it| it.contains("trials passed")).collect();
    assert!(!builds[0].contains(" 0 trials passed"), "{builds:#?}");
    assert!(builds[1..].iter().all(|it| it.contains(" 0 trials passed")), "{builds:#?}");
}

#[test]
fn a_test_is_skipped_only_where_the_mutant_is_certain_to_compute_the_same() {
    let scratch = Scratch::of("sameness");
    let verdicts = assert_no_verdict_changes(&scratch, "same-values");
    let report = scratch.report("with");
    let show = |mutant: &Value| {
        scratch.mutare(&format!("show {} --out with", mutant["id"].as_str().unwrap())).stdout
    };
    let mutants = report["mutants"].as_array().unwrap();
    let said = |text: &str| {
        let survivors = mutants.iter().filter(|mutant| mutant["verdict"] == "survived");
        let told: Vec<_> = survivors.filter(|mutant| show(mutant).contains(text)).collect();
        table(&json!({ "mutants": told }))
    };
    let skipped = said("no test has an input that separates it");
    let unasserted = said("none of those asserts on the difference");
    insta::assert_snapshot!("sameness", format!("{skipped}\n{unasserted}"));
    assert!(!verdicts.contains("no_coverage"), "{verdicts}");
}

#[test]
fn a_test_is_spared_the_edits_of_a_value_only_if_it_runs_no_code_that_reads_it() {
    let scratch = Scratch::of_library(
        r#"mod values {
             pub const SURVIVED_UNREAD: [bool; 1] = [true];
             pub(crate) const SURVIVED_IN_AN_ARM: bool = true;
             pub(crate) const SURVIVED_AFTER_A_RETURN: bool = true;
             pub(crate) const KILLED_IN_AN_ARM: bool = true;
             pub(crate) const KILLED_IN_A_GUARD: bool = true;
             pub(crate) const KILLED_IN_A_FUNCTION: bool = true;
             pub(crate) const KILLED_IN_A_TEST: bool = true;
             pub(crate) const KILLED_THROUGH_A_MACRO: bool = true;
             pub const KILLED_IN_A_DOCTEST: bool = true;
             pub const KILLED_BY_ANOTHER_NAME: bool = true;
             pub enum Namesake { SURVIVED_UNREAD }
         }
         /// ```
         /// assert!(subject::RENAMED);
         /// ```
         pub use values::KILLED_BY_ANOTHER_NAME as RENAMED;
         /// ```
         /// assert!(subject::KILLED_IN_A_DOCTEST);
         /// ```
         pub use values::KILLED_IN_A_DOCTEST;
         use values::{KILLED_IN_A_FUNCTION, SURVIVED_UNREAD};
         macro_rules! hide { () => { values::KILLED_THROUGH_A_MACRO } }
         pub fn no_coverage() -> (bool,) { (SURVIVED_UNREAD.contains(&KILLED_IN_A_FUNCTION),) }
         pub fn unread() { let _ = (KILLED_IN_A_DOCTEST, values::KILLED_BY_ANOTHER_NAME); }
         pub fn killed() -> bool { KILLED_IN_A_FUNCTION && hide!() }
         pub fn namesake() { const KILLED_IN_A_DOCTEST: () = (); }
         pub fn choose(way: Option<()>) -> bool {
             if way.is_some() {
                 return match way {
                     None => values::SURVIVED_IN_AN_ARM,
                     Some(()) if values::KILLED_IN_A_GUARD => values::KILLED_IN_AN_ARM,
                     Some(()) => way.is_none(),
                 };
             }
             values::SURVIVED_AFTER_A_RETURN
         }
         #[test] fn chooses() { assert!(choose(Some(()))) }
         #[test] #[allow(deprecated)] fn it() { assert!(killed() && values::KILLED_IN_A_TEST) }"#,
    );
    assert_no_verdict_changes(&scratch, "same-values");
    let report = scratch.report("with");
    for mutant in report["mutants"].as_array().unwrap() {
        let item = mutant["item"].as_str().unwrap();
        let Some(name) = item.strip_prefix("values::") else { continue };
        assert!(name.to_lowercase().starts_with(mutant["verdict"].as_str().unwrap()), "{mutant}");
    }
    for name in ["UNREAD", "IN_AN_ARM", "AFTER_A_RETURN"] {
        let unread = &super::ids(&report, &format!("values::SURVIVED_{name}"))[0];
        let shown = scratch.mutare(&format!("show {unread} --out with"));
        shown.prints("no test has an input that separates it");
    }
}

#[test]
fn a_test_is_spared_the_edits_of_a_table_only_if_it_does_not_touch_its_memory() {
    let rows = |row: &str| format!("[{}]", [row; 16].join(", "));
    let (ones, bytes) = (rows("1"), rows("b'a'"));
    let scratch = Scratch::of_library(&format!(
        r#"pub const SURVIVED_UNREAD: [u16; 16] = {ones};
        pub const SURVIVED_BORROWED: &[u16] = &{ones};
        pub const KILLED_THROUGH_ANOTHER: &[u16] = &{ones};
        pub const ALL: [&[u16]; 2] = [SURVIVED_BORROWED, KILLED_THROUGH_ANOTHER];
        pub static KILLED_IN_A_THREAD: [u16; 16] = {ones};
        /// ```
        /// assert_eq!(subject::KILLED_IN_A_DOCTEST, [1; 16]);
        /// let _ = subject::SURVIVED_UNREAD.len();
        /// ```
        pub const KILLED_IN_A_DOCTEST: [u16; 16] = {ones};
        #[test] fn it() {{
            let thread = std::thread::spawn(|| KILLED_IN_A_THREAD == [1; 16]);
            assert!(ALL[1] == [1; 16] && thread.join().unwrap());
        }}
        pub static KILLED_BY_THE_KERNEL: [u8; 16] = {bytes};
        #[test] fn overlooks_a_failed_call() {{
            let path = std::env::temp_dir().join("bytes");
            if std::fs::write(&path, &KILLED_BY_THE_KERNEL).is_ok() {{
                assert_eq!(std::fs::read(path).unwrap(), b"aaaaaaaaaaaaaaaa");
            }}
        }}
        pub static KILLED_WITH_NO_SIGNALS: [u16; 16] = {ones};
        #[test] fn takes_the_signal_back() {{
            extern "C" {{ fn signal(number: i32, handler: usize) -> usize; }}
            unsafe {{ signal(11, 0) }};
            assert!(KILLED_WITH_NO_SIGNALS == [1; 16]);
        }}"#
    ));
    assert_no_verdict_changes(&scratch, "unread-tables");
    let report = scratch.report("with");
    for mutant in report["mutants"].as_array().unwrap() {
        let name = mutant["item"].as_str().unwrap().to_lowercase();
        assert!(name.starts_with(mutant["verdict"].as_str().unwrap()), "{mutant}");
    }
    for name in ["SURVIVED_UNREAD", "SURVIVED_BORROWED"] {
        let show =
            |out| scratch.mutare(&format!("show {} --out {out}", super::ids(&report, name)[0]));
        show("with").prints("tests run: 1\n  src/lib.rs: takes_the_signal_back");
        show("without").prints("tests run: 4");
    }
}

#[test]
fn a_sandbox_that_rebuilds_only_what_changed_gives_the_verdicts_of_a_new_one() {
    let library = |first: &str| {
        format!(
            "pub struct Bare; pub fn make() -> Bare {{ Bare }}
             pub fn first(n: u32) -> u32 {{ {first} }}
             #[cfg(windows)] pub fn elsewhere() -> bool {{ true }}
             pub fn second(n: u32) -> u32 {{ n + 2 }}
             #[test] fn it() {{ first(1); assert_eq!(second(1), 3) }}"
        )
    };
    let scratch = Scratch::of_library("");
    // Each edit gives the switches of `second` other numbers.
    for first in ["n", "n + 1", "n * 3 + 1"] {
        scratch.write("project/src/lib.rs", library(first));
        scratch.mutare("run project --out with").exits(0);
    }
    assert!(scratch.files("cache").keys().any(|path| path.ends_with("dep-graph.bin")));
    scratch.mutare("run project --out without --fresh --without incremental").exits(0);
    scratch.assert_same_report("with", "without");
}

#[test]
fn a_test_is_stopped_early_only_if_nothing_can_wake_it() {
    let scratch = Scratch::of_library(
        r#"pub fn killed_in_a_channel() -> bool { true }
        pub fn killed_in_a_join() -> bool { true }
        pub fn survived_a_sleeping_thread() -> bool { true }
        pub fn survived_a_timeout() -> bool { true }
        pub fn survived_an_alarm() -> bool { true }
        #[cfg(test)] mod tests {
            use {super::*, std::{sync::mpsc::channel, thread, time::Duration}};
            const WHILE: Duration = Duration::from_millis(300);
            #[test] fn waits() {
                let (to, from) = channel();
                if killed_in_a_channel() { to.send(()).unwrap() }
                from.recv().unwrap();
            }
            #[test] fn joins() { thread::spawn(|| while !killed_in_a_join() { thread::park() }).join().unwrap() }
            #[test] fn sleeps() { thread::spawn(|| if !survived_a_sleeping_thread() { thread::sleep(WHILE) }).join().unwrap() }
            #[test] fn times_out() { if !survived_a_timeout() { thread::park_timeout(WHILE) } }
            extern "C" { fn alarm(seconds: u32); fn signal(number: i32, run: extern "C" fn()); fn _exit(code: i32); }
            extern "C" fn pass() { unsafe { _exit(0) } }
            #[test] fn is_signalled() {
                if !survived_an_alarm() { unsafe { signal(14, pass); alarm(1) } loop { thread::park() } }
            }
        }"#,
    );
    assert_no_verdict_changes(&scratch, "deadlocks");
    super::assert_named_verdicts(&scratch.report("with"), 5);

    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 100000\n");
    scratch.mutare("run project --max-time 5m").exits(0);
}
