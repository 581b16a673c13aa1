//! Cargo's settings apply as they do to `cargo test`.

use super::{
    add_to_manifest, assert_named_verdicts, minor_version, path_with_toolchain, run_with,
    write_script,
};
use crate::support::{Ran, Scratch};
use crate::tools;

const PLAIN: &str = "pub fn killed() -> bool { true } #[test] fn it() { assert!(killed()) }";

fn host() -> String {
    let about = Ran::from(Scratch::empty().command("rustc", "-vV").output().unwrap()).stdout;
    about.lines().find_map(|line| line.strip_prefix("host: ")).unwrap().to_owned()
}

#[test]
fn flags_count_however_they_are_given() {
    let host = host();
    let variable = format!("CARGO_TARGET_{}_RUSTFLAGS", host.to_uppercase().replace('-', "_"));
    for (config, variable, arguments) in [
        ("", Some("RUSTFLAGS"), ""),
        ("", Some(&*variable), ""),
        ("build.rustflags = '--cfg fast'", None, ""),
        (
            &format!("target.{host}.rustflags = ['--cfg', 'fast']"),
            None,
            &format!("--target {host}"),
        ),
        (
            &format!("build.target = '{host}'\ntarget.'cfg(unix)'.rustflags = ['--cfg=fast']"),
            None,
            "",
        ),
        ("include = ['../../flags.toml']", None, ""),
    ] {
        if config.starts_with("include") && minor_version() < 94 {
            continue;
        }
        let scratch = Scratch::of_library(
            "#[cfg(fast)] pub fn killed() -> bool { true }
             #[cfg(not(fast))] pub fn excluded() -> bool { true }
             #[test] fn it() { assert!(killed()) }",
        );
        scratch.write("project/.cargo/config.toml", config);
        scratch.write("flags.toml", "build.rustflags = ['--cfg', 'fast']");
        run_with(&scratch, arguments, variable.map(|it| (it, "--cfg fast")).as_slice()).exits(0);
        assert_named_verdicts(&scratch.report("mutare.out"), 2);
        let flags = scratch.mutare("inspect mutare.out/report.cbor").exits(0).stdout;
        assert!(
            flags.lines().any(|it| it.contains("\"flags\"") && it.contains("fast")),
            "{config}"
        );
    }
}

#[test]
fn a_runner_starts_every_test_and_doctest_and_every_test_of_an_edit() {
    let host = host();
    for table in [
        "'cfg(unix)'.runner = 'tools/with-db ready'",
        &format!("{host}.runner = 'tools/with-db ready'"),
        &format!("{host}.runner = ['tools/with-db', 'ready']"),
    ] {
        let scratch = Scratch::of_library(
            r#"pub fn killed() -> bool { true }
               /// ```
               /// assert!(std::env::var("DB").is_err() || subject::killed_by_a_doctest());
               /// ```
               pub fn killed_by_a_doctest() -> bool { true }
               pub const KILLED_AS_AN_EDIT: bool = true;
               pub type Needed = [u8; KILLED_AS_AN_EDIT as usize];
               #[test] fn it() { assert!(std::env::var("DB").is_err() || killed() && KILLED_AS_AN_EDIT) }"#,
        );
        scratch.write(
            "project/.cargo/config.toml",
            format!("target.'cfg(windows)'.runner = 'false'\ntarget.{table}"),
        );
        write_script(&scratch, "project/tools/with-db", r#"export DB=$1; shift; exec "$@""#);
        if minor_version() < 89 {
            // Cargo starts its doctests with no runner.
            let code = String::from_utf8(scratch.read("project/src/lib.rs")).unwrap();
            scratch.write("project/src/lib.rs", code.replace("killed_by", "no_coverage_by"));
        }
        run_with(&scratch, "--jobs 1", &[]).exits(0);
        assert_named_verdicts(&scratch.report("mutare.out"), 3);
    }
}

#[test]
fn settings_for_cargos_own_output_and_folders_change_no_verdict() {
    let scratch = Scratch::of_library(
        "/// ```no_run
         /// let _: [u8; 1] = [0; subject::KILLED as usize];
         /// ```
         pub const KILLED: bool = true;
         pub type Needed = [u8; KILLED as usize];
         fn no_coverage() -> bool { true }",
    );
    let config = "term.quiet = true\nbuild = { build-dir = 'built', warnings = 'deny' }";
    scratch.write("project/.cargo/config.toml", config);
    let before = scratch.files("project");
    run_with(&scratch, "--jobs 1", &[("CARGO_BUILD_WARNINGS", "deny")]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 2);
    assert!(scratch.files("project") == before);
}

/// A crate of a registry that is replaced by an ignored folder.
fn vendor(scratch: &Scratch, name: &str) {
    let manifest = format!("[package]\nname = '{name}'\nversion = '0.1.0'");
    scratch.write(&format!("project/vendor/{name}/Cargo.toml"), manifest);
    scratch.write(&format!("project/vendor/{name}/src/lib.rs"), "pub const YES: bool = true;");
    scratch.write(&format!("project/vendor/{name}/.cargo-checksum.json"), r#"{"files":{}}"#);
    let config = "source.crates-io.replace-with = 'local'\nsource.local.directory = 'vendor'";
    scratch.write("project/.cargo/config.toml", config);
    scratch.write("project/.gitignore", "vendor\n.cargo");
}

#[test]
fn a_package_may_depend_on_its_own_published_version_from_ignored_vendored_sources() {
    let scratch = Scratch::of_library(&PLAIN.replace("killed())", "killed() == published::YES)"));
    vendor(&scratch, "subject");
    add_to_manifest(
        &scratch,
        "[dev-dependencies]\npublished = { package = 'subject', version = '0.1' }",
    );
    run_with(&scratch, "--frozen", &[]).exits(3).says("lock file");
    run_with(&scratch, "--offline --out offline", &[]).exits(0);
    assert_named_verdicts(&scratch.report("offline"), 1);
    run_with(&scratch, "", &[]).exits(0);
    scratch.assert_same_report("offline", "mutare.out");
}

#[test]
fn a_patch_in_the_configuration_may_lead_out_of_the_project() {
    let scratch = Scratch::of_library(&PLAIN.replace("killed())", "killed() == fork::YES)"));
    add_to_manifest(&scratch, "[dependencies]\nfork = '0.1'");
    scratch.write("fork/Cargo.toml", "[package]\nname = 'fork'\nversion = '0.1.0'");
    scratch.write("fork/src/lib.rs", "pub const YES: bool = true;");
    scratch.write("project/.cargo/config.toml", "patch.crates-io.fork.path = '../fork'");
    run_with(&scratch, "--offline", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn sccache_compiles_a_dependency_once_for_all_sandboxes() {
    let Some(_) = tools::find("sccache") else { return };
    let scratch = Scratch::of_library(
        "pub const KILLED: bool = true; pub type Needed = [u8; KILLED as usize];
         #[test] fn it() { assert_eq!(KILLED, other::YES) }",
    );
    vendor(&scratch, "other");
    add_to_manifest(&scratch, "[dependencies]\nother = '0.1'");
    let [cache, socket] = ["sccache", "socket"].map(|it| scratch.path(it).display().to_string());
    let variables = [
        ("RUSTC_WRAPPER", "sccache"),
        ("SCCACHE_DIR", &cache),
        ("SCCACHE_SERVER_UDS", &socket),
        ("SCCACHE_IDLE_TIMEOUT", "120"),
    ];
    let sccache = |arguments| {
        Ran::from(scratch.command("sccache", arguments).envs(variables).output().unwrap())
    };
    sccache("--start-server").exits(0);
    let runs = [(); 2].map(|()| run_with(&scratch, "--fresh --jobs 1", &variables));
    let statistics = sccache("--show-stats --stats-format=json").stdout;
    sccache("--stop-server");
    runs.into_iter().for_each(|ran| drop(ran.exits(0)));
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
    let statistics: serde_json::Value = serde_json::from_str(&statistics).unwrap();
    let count = |kind: &str| statistics["stats"][kind]["counts"]["Rust"].clone();
    assert_eq!([count("cache_misses"), count("cache_hits")], [1, 1]);
}

#[test]
fn only_the_chosen_targets_are_tested_and_the_code_of_others_is_excluded() {
    let scratch = Scratch::of_library(
        "pub fn unit() -> bool { true }
         pub fn outer() -> bool { true }
         /// ```
         /// assert!(subject::documented());
         /// ```
         #[cfg(not(test))] pub fn documented() -> bool { true }
         #[test] fn it() { assert!(unit()) }",
    );
    scratch.write("project/tests/outer.rs", "#[test] fn it() { assert!(subject::outer()) }");
    scratch.write(
        "project/src/main.rs",
        "fn main() {} fn own() -> bool { true } #[test] fn it() { assert!(own()) }",
    );
    for (arguments, expected) in [
        ("--lib", "killed no_coverage excluded excluded"),
        ("--bins", "no_coverage no_coverage no_coverage killed"),
        ("--test outer", "no_coverage killed no_coverage no_coverage"),
        ("--doc", "no_coverage no_coverage killed excluded"),
        ("--all-targets", "killed killed no_coverage killed"),
    ] {
        run_with(&scratch, arguments, &[]).exits(0);
        let report = scratch.report("mutare.out");
        let verdicts =
            report["mutants"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap());
        assert_eq!(Vec::from_iter(verdicts).join(" "), expected, "{arguments}");
    }
    scratch.mutare("audit mutare.out/report.cbor project").exits(0);
    run_with(&scratch, "--test inner", &[]).exits(2).says("inner");
}

#[test]
fn an_excluded_member_is_neither_built_nor_mutated() {
    let scratch = Scratch::of_library(PLAIN);
    add_to_manifest(&scratch, "[workspace]\nmembers = ['crates/other']");
    scratch
        .write("project/crates/other/Cargo.toml", "[package]\nname = 'broken'\nversion = '0.1.0'");
    scratch.write("project/crates/other/src/lib.rs", "pub fn wrong() -> bool { 1 + 1 }");
    run_with(&scratch, "--workspace --exclude broken", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
    scratch.mutare("audit mutare.out/report.cbor project").exits(0);
}

#[test]
fn cargos_folder_for_tests_is_emptied_wherever_it_is() {
    let scratch = Scratch::of_library(
        r#"pub fn killed(path: &std::path::Path) { std::fs::File::create(path).unwrap(); }"#,
    );
    scratch.write(
        "project/tests/saves.rs",
        r#"#[test] fn it() {
               let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("out");
               subject::killed(&path);
               assert!(path.exists());
           }"#,
    );
    run_with(
        &scratch,
        "",
        &[("RUSTC_BOOTSTRAP", "1"), ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true")],
    )
    .exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn doctests_count_on_the_oldest_toolchain() {
    let Some(path) = path_with_toolchain("oldest-cargo") else { return };
    for edition in ["2021", "2024"] {
        let scratch = Scratch::of_library(
            "/// ```
             /// assert!(subject::killed());
             /// ```
             pub fn killed() -> bool { true }
             /// ```should_panic
             /// assert!(subject::killed_by_a_panic());
             /// ```
             pub fn killed_by_a_panic() -> bool { false }
             /// ```
             /// subject::survived();
             /// ```
             pub fn survived() -> bool { true }",
        );
        let manifest = String::from_utf8(scratch.read("project/Cargo.toml")).unwrap();
        scratch.write("project/Cargo.toml", manifest.replace("2021", edition));
        run_with(&scratch, "", &[("PATH", &path)]).exits(0);
        assert_named_verdicts(&scratch.report("mutare.out"), 3);
        scratch.mutare("inspect mutare.out/report.cbor").prints("rustc 1.85.");
    }
}

#[test]
fn the_projects_own_variables_reach_its_tests_and_the_hosts_do_not() {
    let scratch = Scratch::of_library(
        r#"/// ```
           /// assert!(subject::killed());
           /// ```
           pub fn killed() -> bool { true }
           #[test] fn it() {
               let values = ["TZ", "TERM", "LC_ALL"].map(|it| std::env::var(it).unwrap());
               assert_eq!(values, ["Asia/Tokyo", "dumb", "C.UTF-8"]);
           }"#,
    );
    let config = "[env]\nTZ = 'Asia/Tokyo'\nTERM = { value = 'dumb', force = true }\nRUST_TEST_NOCAPTURE = '1'";
    scratch.write("project/.cargo/config.toml", config);
    run_with(&scratch, "", &[("TZ", "Europe/Oslo"), ("LC_ALL", "C")]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
    let audit = scratch.mutare("audit mutare.out/report.cbor project --by-edit").exits(0);
    assert!(!audit.stderr.contains("`cargo test` fails"), "{}", audit.stderr);
}

#[test]
fn a_build_script_and_a_backtrace_get_the_profiles_debug_information() {
    let scratch = Scratch::of_library(
        "#[cfg(debug)] pub fn killed() -> bool { true }
         #[cfg(not(debug))] pub fn excluded() -> bool { true }
         #[test] fn it() { assert!(killed()) }",
    );
    scratch.write(
        "project/build.rs",
        r#"fn main() { if std::env::var("DEBUG").unwrap() == "true" { println!("cargo::rustc-cfg=debug") } }"#,
    );
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 2);

    scratch.write(
        "project/tests/lines.rs",
        r#"#[test] fn it() { assert!(std::backtrace::Backtrace::force_capture().to_string().contains("lines.rs:1")) }"#,
    );
    run_with(&scratch, "--jobs 1", &[]).exits(0).says("backtraces");
    assert_named_verdicts(&scratch.report("mutare.out"), 2);
}

#[test]
fn unstable_settings_mean_nothing_to_a_stable_cargo() {
    let scratch = Scratch::of_library(PLAIN);
    let config = "[unstable]\nallow-features = []\npanic-abort-tests = true";
    scratch.write("project/.cargo/config.toml", config);
    add_to_manifest(&scratch, "[profile.dev]\npanic = 'abort'");
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
    scratch.mutare("inspect mutare.out/report.cbor").prints("panic=unwind");
}

#[test]
fn cargos_home_may_be_a_relative_path_into_the_project() {
    let scratch = Scratch::of_library(&format!("#![cfg(from_home)] {PLAIN}"));
    scratch.write("project/.home/config.toml", "build.rustflags = ['--cfg=from_home']");
    scratch.write("project/.gitignore", "config.toml");
    for out in ["cold", "warm"] {
        let home = [("CARGO_HOME", "project/.home")];
        run_with(&scratch, &format!("--fresh --out {out}"), &home).exits(0);
        scratch.write("project/.home/registry/cache/other.crate", "fetched since");
    }
    assert_named_verdicts(&scratch.report("cold"), 1);
    scratch.assert_same_report("cold", "warm");
}

#[test]
fn a_replacement_may_lead_out_of_the_project() {
    let scratch = Scratch::of_library(&PLAIN.replace("killed())", "killed() == other::FORKED)"));
    vendor(&scratch, "other");
    let manifest = "[dependencies]\nother = '0.1'\n[replace]\n'other:0.1.0'.path = '../fork'";
    add_to_manifest(&scratch, manifest);
    scratch.write("fork/Cargo.toml", "[package]\nname = 'other'\nversion = '0.1.0'");
    scratch.write("fork/src/lib.rs", "pub const FORKED: bool = true;");
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_target_or_a_runner_that_no_mutant_can_reach_is_refused_before_the_build() {
    let scratch = Scratch::of_library("does_not_compile!();");
    write_script(&scratch, "project/elsewhere", r#"exec env -i setsid --wait "$@""#);
    for (config, named) in [
        ("build.target = 'wasm32-wasip1'", "`build.target`"),
        ("target.'cfg(unix)'.runner = './elsewhere'", "(`elsewhere`)"),
    ] {
        scratch.write("project/.cargo/config.toml", config);
        run_with(&scratch, "", &[]).exits(2).says(named).says("--test-command");
    }
}
