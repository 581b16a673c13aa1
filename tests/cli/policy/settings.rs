//! `mutare.toml` and `mutare init`.

use super::{LIBRARY, distinct, items, list};
use crate::support::{Scratch, table};

const SETTINGS: &str = "project/mutare.toml";

fn two_files() -> Scratch {
    let scratch = Scratch::of_library(&format!("mod sound;\n{LIBRARY}"));
    scratch.write(
        "project/src/sound.rs",
        "pub fn yes() -> bool { true }\n#[test] fn it() { assert!(yes()); }",
    );
    scratch
}

#[test]
fn files_and_operators_choose_the_map_and_a_typing_error_is_refused() {
    let scratch = two_files();
    scratch.write(
        SETTINGS,
        "files = ['src']\nexclude = ['sound.rs']\noperators = ['relational', 'unary']",
    );
    assert_eq!(items(&scratch, "project"), "small unused");
    scratch.mutare("list project --file sound.rs").exits(2).says("matches no source file");
    scratch.write(SETTINGS, "exclude_operators = ['function_body', 'integer', 'boolean']");
    assert_eq!(distinct(&list(&scratch, "project"), "operator"), "arithmetic relational");

    for (settings, cause) in [
        ("operators = ['relation']", "operator `relation`"),
        ("files = ['scr']", "`scr`, under `files`"),
        ("groups.core = { paths = ['scr'], thresholds.score = 1 }", "under `groups.core.paths`"),
        ("thresholds.score = 101", "not a percentage"),
        ("thresholds.branches = 50", "unknown field `branches`"),
    ] {
        scratch.write(SETTINGS, settings);
        scratch.mutare("list project").exits(2).says(cause);
    }
}

#[test]
fn settings_below_the_root_are_not_passed_over_in_silence() {
    let scratch = two_files();
    scratch.write("project/src/mutare.toml", "exclude = ['sound.rs']");
    scratch.mutare("list project/src").exits(0).says("src/mutare.toml is not read");
    assert_eq!(scratch.mutare("list project").exits(0).stderr, "");
}

#[test]
fn each_group_is_held_to_its_own_thresholds_by_the_reducer_too() {
    let scratch = two_files();
    let settings = "thresholds = { score = 10, no_coverage = 0 }\n\
                    groups.sound = { paths = ['sound.rs'], thresholds = { score = 100, no_coverage = 0 } }";
    scratch.write(SETTINGS, settings);
    scratch
        .mutare("run project --store s")
        .exits(1)
        .prints("meets the minimum of 10%")
        .prints("is above the maximum of 0%")
        .prints("in group sound, the score of 100% meets the minimum of 100%");
    let thresholds = scratch.report("mutare.out")["thresholds"].take();
    let outcomes = thresholds.as_array().unwrap().iter().map(|it| it["outcome"].clone());
    assert_eq!(Vec::from_iter(outcomes), ["met", "failed", "met", "met"]);
    scratch.reduce("s --out reduced").exits(1);
    scratch.assert_same_report("mutare.out", "reduced");
}

#[test]
fn a_quarantined_test_neither_fails_the_baseline_nor_kills() {
    let scratch = Scratch::of_library(&format!("{LIBRARY}#[test] fn red() {{ panic!() }}"));
    scratch.write(SETTINGS, "quarantine = ['red', 'src/lib.rs: doub*', 'renamed']");
    scratch
        .mutare("run project")
        .exits(0)
        .says("`renamed` is in quarantine, but no test has that name")
        .prints("these tests do not run");
    let report = scratch.report("mutare.out");
    let verdicts = |item| {
        super::mutants(&report).filter(move |it| it["item"] == item).map(|it| &it["verdict"])
    };
    assert!(verdicts("double").all(|verdict| verdict == "no_coverage"));
    assert!(verdicts("small").any(|verdict| verdict == "killed"));
}

#[test]
fn init_carries_over_what_it_can_names_the_rest_and_overwrites_nothing() {
    let scratch = two_files();
    let theirs =
        "\u{feff}exclude_globs = [\"src/lib.rs\"]\r\nexclude_re = ['''impl\r\nDebug''']\r\n";
    scratch.write("project/.cargo/mutants.toml", theirs);
    scratch.mutare("list project").exits(0).says("`mutare init` carries it over");
    scratch.mutare("init project/src").exits(0).prints("not carried over: exclude_re");
    assert_eq!(items(&scratch, "project"), "yes");

    scratch.write(SETTINGS, "# mine");
    scratch.mutare("init project").exits(2).says("exists already");
    assert_eq!(scratch.read(SETTINGS), b"# mine");
}

#[test]
fn init_leaves_behind_a_glob_that_a_run_would_refuse() {
    for (globs, said, mutated) in [
        ("'sound.rs', 'gone/*.rs'", "[\"gone/*.rs\"]: it matches no file\n", "yes"),
        ("'gone/*.rs'", "so every file is mutated", "double small unused yes"),
    ] {
        let scratch = two_files();
        scratch.write("project/.cargo/mutants.toml", format!("examine_globs = [{globs}]"));
        scratch.mutare("init project").exits(0).prints(said);
        assert_eq!(items(&scratch, "project"), mutated);
    }
}

/// So many tests, which all use a fixture that runs `setup`.
fn with_a_fixture(tests: usize, setup: &str) -> Scratch {
    let tests = (0..tests)
        .map(|n| format!("#[test] fn t{n}() {{ assert!(*WORLD && killed()); survived(); }}"));
    Scratch::of_library(&format!(
        "pub fn killed() -> bool {{ true }} pub fn survived() -> bool {{ true }}
         #[cfg(test)] fn sleep(millis: u64) {{ std::thread::sleep(std::time::Duration::from_millis(millis)) }}
         #[cfg(test)] static WORLD: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {{ {setup}; true }});
         {}",
        tests.collect::<String>()
    ))
}

#[test]
fn tests_share_a_fixture_unasked_if_every_machine_would_count_it_as_costly() {
    for setup in ["sleep(110)", "(0..11_000_000).for_each(|_| _ = survived())"] {
        let scratch = with_a_fixture(8, setup);
        scratch.mutare("run project").exits(0).says("8 tests build the same fixture");
        let verdicts = table(&scratch.report("mutare.out"));
        assert!(verdicts.contains("killed") && verdicts.contains("survived"), "{verdicts}");
    }
}

#[test]
fn tests_stay_apart_unless_each_waits_for_the_same_fixture() {
    let in_the_background = "std::thread::spawn(|| sleep(60_000)); sleep(20)";
    let cases = [
        ("()", "survived(); }", "sleep(100); }"),
        (in_the_background, "", ""),
        ("sleep(110)", "#[test] fn t0", "#[test] fn quick() {} #[test] fn t0"),
    ];
    for (setup, old, new) in cases {
        let scratch = with_a_fixture(8, setup);
        let source = String::from_utf8(scratch.read("project/src/lib.rs")).unwrap();
        scratch.write("project/src/lib.rs", source.replace(old, new));
        assert!(!scratch.mutare("run project").exits(0).stderr.contains("fixture"), "{setup}");
    }
}

#[test]
fn tests_with_a_costly_fixture_are_pointed_out_and_can_share_it() {
    let scratch = with_a_fixture(40, "(0..11).for_each(|_| sleep(10))");
    scratch.mutare("run project --out apart").exits(0).says(r#"`together = ["src/lib.rs: *"]`"#);

    scratch.write(SETTINGS, "together = ['src/lib.rs: *', 'renamed']");
    let ran = scratch.mutare("run project").exits(0);
    ran.says("Probing: 0/1\n").says("`renamed` is in `together`");
    assert_eq!(table(&scratch.report("mutare.out")), table(&scratch.report("apart")));
}
