//! What a test takes from files, variables and programs, also only with a mutant on.

use super::{asking, counts, has_built, run_again, shown};
use crate::support::{MUTARE, Ran, Scratch};
use crate::tools;

#[track_caller]
fn check(condition: &str, prepare: impl Fn(&Scratch), change: impl Fn(&Scratch)) {
    let scratch = asking(condition);
    prepare(&scratch);
    scratch.mutare("run project").exits(0);
    assert!(shown(&scratch, "pick", "false").contains("verdict: survived"), "{condition}");
    change(&scratch);
    scratch.write("project/README.md", "So that it is another run.");
    assert!(counts(&run_again(&scratch, "")).0 > 0, "{condition}");
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"), "{condition}");
}

#[test]
fn a_file_that_appears_or_grows_is_noticed() {
    let write = |text| move |it: &Scratch| it.write("project/data/flag", text);
    let other = |it: &Scratch| it.write("project/data/other", "");
    check("std::path::Path::new(\"data/flag\").exists()", other, write(""));
    check("std::fs::read_dir(\"data\").unwrap().count() > 1", other, write(""));
    check("std::fs::metadata(\"data/flag\").unwrap().len() > 1", write("a"), write("ab"));
}

#[test]
fn a_file_outside_the_project_is_noticed_by_its_content() {
    let write = |text| move |it: &Scratch| it.write("flag", text);
    let read = "std::fs::read(std::env::var(\"SCRATCH\").unwrap() + \"/flag\").unwrap() == b\"b\"";
    check(read, write("a"), write("b"));
}

#[test]
fn a_program_that_a_test_starts_is_noticed_with_what_it_reads() {
    let write = |text| move |it: &Scratch| it.write("project/data/script", text);
    let start =
        "std::process::Command::new(\"sh\").arg(\"data/script\").status().unwrap().success()";
    check(start, write("false"), write("true"));
    // Without its variables, the program keeps no log.
    let scratch = asking(&start.replace(".arg", ".env_clear().arg"));
    write("false")(&scratch);
    scratch.mutare("run project").exits(0);
    write("true")(&scratch);
    run_again(&scratch, "").says("data/script has changed");
}

#[test]
fn a_read_that_is_easily_missed_is_not_hidden_by_that_of_another_test() {
    let as_a_database = "std::io::read_to_string(std::fs::File::options().read(true).write(true)
        .create(true).open(\"flag\").unwrap()).unwrap() == \"true\"";
    let unlogged =
        "std::process::Command::new(\"sh\").env_clear().arg(\"flag\").status().unwrap().success()";
    for condition in [as_a_database, unlogged] {
        let prepare = |it: &Scratch| {
            it.write(
                "project/tests/other.rs",
                "#[test] fn it() { std::fs::read(\"flag\").unwrap(); }",
            );
            it.write("project/flag", "false");
        };
        check(condition, prepare, |it| it.write("project/flag", "true"));
    }
}

#[test]
fn a_file_outside_the_project_that_the_compiler_reads_is_noticed() {
    let scratch = asking("include!(concat!(env!(\"SCRATCH\"), \"/flag\"))");
    for flag in ["false", "true"] {
        scratch.write("flag", flag);
        run_again(&scratch, "");
    }
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"));
}

#[test]
fn what_a_build_command_takes_from_files_and_from_variables_that_nothing_names_is_noticed() {
    let scratch = Scratch::empty().reusing();
    let settings = "build_command = 'sh $SCRATCH/build'\ntest_command = 'python3 made.py'\nfiles = ['a.py']\ntrust_exit_code = true";
    let Some(_) = tools::find("python3") else { return };
    scratch.write("project/mutare.toml", settings);
    scratch.write("project/a.py", "def f():\n    return 1 + 2\n");
    let run = |arguments: &str, variable: &str| {
        let mut command = scratch.command(MUTARE, &format!("run project --fresh {arguments}"));
        Ran::from(command.env(variable, "#").output().unwrap()).exits(0)
    };
    scratch.write("build", "echo \"import a; $COMMENT assert a.f() == 3\" > made.py");
    run("--store main", "JOB_NUMBER");
    assert!(!has_built(&run("--reuse-from main", "GITHUB_RUN_ID")));
    run("--reuse-from main", "COMMENT").says("a program gets other variables");
    scratch.write("build", "echo 'import a; a.f()' > made.py");
    run("--reuse-from main", "JOB_NUMBER").says("/build has changed");
}

#[test]
fn only_a_variable_that_the_project_names_or_asks_for_stands_in_the_way_on_another_machine() {
    let scratch = asking("std::env::var(\"LOUD\").is_ok()");
    let run = |arguments: &str, variables: &[(&str, &str)]| {
        let mut command = scratch.command(MUTARE, &format!("run project --fresh {arguments}"));
        Ran::from(command.envs(variables.iter().copied()).output().unwrap()).exits(0)
    };
    run("--store main", &[("JOB_NUMBER", "1")]);
    assert!(!has_built(&run("--reuse-from main", &[("JOB_NUMBER", "2")])));
    run("--reuse-from main", &[("LOUD", "1")]).says("the variable LOUD");
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"));
}

#[test]
fn a_store_gets_no_digest_of_a_secret() {
    let scratch = asking("std::env::var(\"API_TOKEN\").or(std::env::var(\"BASIC_AUTH\")).is_err()");
    let run = |arguments: &str| {
        let mut command = scratch.command(MUTARE, &format!("run project {arguments}"));
        Ran::from(
            command.envs([("API_TOKEN", "hunter2"), ("BASIC_AUTH", "hunter2")]).output().unwrap(),
        )
        .exits(0)
    };
    run("--store main");
    let digest = blake3::hash(b"=hunter2");
    assert!(
        scratch.files("main").values().all(|it| !it.windows(32).any(|it| it == digest.as_bytes()))
    );
    assert_eq!(counts(&run("--fresh --reuse-from main")).0, 0);
    // The sandbox knows that no variable has changed.
    assert_eq!(counts(&run("--min-score 1")).1, 0);
}

#[test]
fn a_test_command_is_not_run_after_a_change_of_a_file_that_it_did_not_read() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = Scratch::of("text_python").reusing();
    scratch.write("project/README.md", "");
    scratch.mutare("run project").exits(0);
    scratch.write("project/README.md", "More.");
    assert!(!has_built(&run_again(&scratch, "")));
    let tests = scratch.files("project/tests");
    let (path, text) =
        tests.iter().find(|(_, it)| String::from_utf8_lossy(it).contains("assert")).unwrap();
    std::fs::write(path, [text, &b"\n# More.\n"[..]].concat()).unwrap();
    assert_eq!(counts(&run_again(&scratch, "")).0, 0);
}

#[test]
fn a_sandbox_takes_nothing_from_a_store_where_another_machine_has_measured() {
    let scratch = asking("std::env::var(\"LOUD\").is_ok()");
    let mut elsewhere = scratch.command(MUTARE, "run project --fresh --store main");
    Ran::from(elsewhere.env("LOUD", "1").output().unwrap()).exits(0);
    scratch.mutare("run project --store main").exits(0);
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"));
    run_again(&scratch, "");
    assert!(shown(&scratch, "pick", "false").contains("verdict: survived"));
}
