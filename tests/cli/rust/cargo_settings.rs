//! Cargo's settings apply as they do to `cargo test`.

use super::{add_to_manifest, assert_named_verdicts, run_with, write_script};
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
    let Some(cargo) = tools::find("oldest-cargo") else { return };
    let bin = cargo.canonicalize().unwrap().with_file_name("");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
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
