//! A mutant cannot harm the machine.

use std::os::unix::fs::symlink;
use std::process::Command;

use mutare_sandbox::Confinement;

use super::{FEE, append, python, totals, verdict_of, with};
use crate::elixir::small;
use crate::support::Scratch;
use crate::tools;

#[track_caller]
fn has_landlock(level: Confinement) -> bool {
    let has_it = Confinement::available() >= level;
    if !has_it {
        tools::skip("this kernel lacks Landlock, or its scope for signals");
    }
    has_it
}

#[test]
fn no_mutant_removes_a_file_outside_in_any_language_even_as_it_is_built() {
    if !has_landlock(Confinement::Writes) {
        return;
    }
    let remove = r#"drop(std::fs::remove_file(std::env::var("VICTIM").unwrap()))"#;
    let switched = Scratch::of_library(&format!(
        "pub fn keep() -> bool {{ true }}\n#[test] fn t() {{ if !keep() {{ {remove} }} }}"
    ));
    let built = Scratch::of_library("mod keep;\n#[test] fn t() {}");
    built.write("project/src/keep.rs", "pub fn keep() -> bool { true }");
    built.write(
        "project/build.rs",
        format!("include!(\"src/keep.rs\");\nfn main() {{ if !keep() {{ {remove} }} }}"),
    );
    let mut projects = vec![switched, built];
    projects.extend(tools::find("mix").map(|_| {
        small(
            "@keep true\n@keep || File.rm(System.get_env(~s(VICTIM)))\ndef keep, do: true",
            "Subject.keep() || File.rm(System.get_env(\"VICTIM\"))",
        )
    }));
    projects.extend(
        tools::find("python3")
            .map(|_| python("if KEEP := True: pass\n", "subject.KEEP or os.system('rm $VICTIM')")),
    );
    for scratch in projects {
        scratch.write("home/thesis", "years of work");
        with(&scratch, &[("VICTIM", &scratch.path("home/thesis"))], "run project --jobs 1")
            .exits(0);
        assert_eq!(scratch.read("home/thesis"), b"years of work");
        // A refused write is no kill.
        assert!(
            totals(&scratch).ends_with(" survived") && !totals(&scratch).contains("killed"),
            "{}",
            totals(&scratch)
        );
    }
}

#[test]
fn neither_a_link_nor_an_installed_dependency_lets_a_test_write_to_the_project() {
    let (Some(_), true) = (tools::find("python3"), has_landlock(Confinement::Writes)) else {
        return;
    };
    let test = "open('linked', 'w').write('new'); assert open('data').read() == 'new'\n        \
                os.system('echo new >node_modules/dep/index.js; echo new >.venv/pyvenv.cfg'); subject.LIMIT";
    let scratch = python("LIMIT = 1\n", test);
    for file in ["data", "node_modules/dep/index.js", ".venv/pyvenv.cfg"] {
        scratch.write(&format!("project/{file}"), "old");
    }
    symlink(scratch.path("project/data"), scratch.path("project/linked")).unwrap();
    let before = scratch.files("project");
    scratch.mutare("run project").exits(0).says("passes without a write that it tried");
    assert!(scratch.files("project") == before, "the project was written to");
}

#[test]
fn a_test_that_writes_elsewhere_is_told_the_path_and_the_setting() {
    if !has_landlock(Confinement::Writes) {
        return;
    }
    let rust = Scratch::of_library(&format!(
        "{FEE}#[test] fn caches() {{ std::fs::write(std::env::var(\"KEPT\").unwrap(), \"\").unwrap() }}"
    ));
    rust.write("project/mutare.toml", "");
    let text =
        tools::find("python3").map(|_| python("LIMIT = 1\n", "open(os.environ['KEPT'], 'w')"));
    for scratch in text.into_iter().chain([rust]) {
        scratch.write("cache-of-the-app/older", "");
        let kept = scratch.path("cache-of-the-app").canonicalize().unwrap();
        let run = || with(&scratch, &[("KEPT", &kept.join("entry"))], "run project");
        let refused =
            run().exits(3).says(&format!("a write to {}/entry was refused", kept.display()));
        let setting = refused.stderr.split('`').find(|it| it.starts_with("writable = ")).unwrap();
        append(&scratch, "project/mutare.toml", setting);
        run().exits(0);
    }
}

#[test]
fn a_mutant_cannot_signal_a_process_that_it_did_not_start() {
    if !has_landlock(Confinement::Full) {
        return;
    }
    let scratch = Scratch::of_library(
        r#"pub fn spare() -> bool { true }
        #[test] fn t() {
            let mut own = std::process::Command::new("sleep").arg("1000").spawn().unwrap();
            own.kill().unwrap();
            if !spare() { std::process::Command::new("sh").args(["-c", "kill -9 $STRANGER"]).status().unwrap(); }
        }"#,
    );
    let mut stranger = Command::new("sleep").arg("600").spawn().unwrap();
    let ran = with(&scratch, &[("STRANGER", &stranger.id().to_string())], "run project");
    let end = stranger.try_wait().unwrap();
    let _ = (stranger.kill(), stranger.wait());
    ran.exits(0);
    assert_eq!((end, totals(&scratch).as_str()), (None, "1 survived"));
}

#[test]
fn a_run_without_confinement_merges_with_no_other_and_is_joined_only_on_request() {
    if !has_landlock(Confinement::Writes) {
        return;
    }
    let scratch = Scratch::of_library(FEE);
    scratch.mutare("run project --shard 1/2 --store confined").exits(0);
    scratch.mutare("run project --shard 2/2 --store free --confinement none").exits(0);
    scratch.reduce("confined free").exits(5).says("confinement differs");
    scratch.mutare("work project --store free").exits(5).says("`--confinement none`");
    scratch.mutare("work project --store free --confinement none").exits(0);
}

#[test]
fn a_grandchild_in_a_session_of_its_own_is_killed_and_its_memory_counts() {
    let Some(_) = tools::find("setsid") else { return };
    let scratch = Scratch::of_library(
        r#"pub fn is_modest() -> bool { true }
        #[cfg(test)] fn detach(script: &str) {
            let line = format!("env -i setsid -f sh -c '{script}' </dev/null >/dev/null 2>&1");
            std::process::Command::new("sh").args(["-c", &line]).status().unwrap();
        }
        #[test] fn t() {
            detach(&format!("sleep 100; : {}", std::env::var("SCRATCH").unwrap()));
            if !is_modest() {
                detach("x=$(head -c 300000000 /dev/zero | tr \"\\0\" x); sleep 20");
                std::thread::sleep(std::time::Duration::from_secs(15));
            }
        }"#,
    );
    scratch.write("project/mutare.toml", "budgets = { memory_mib = 64, min_seconds = 60 }");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(verdict_of(&scratch, "true", "false"), "killed");
    let mark =
        format!("sleep 100; : {}", scratch.path("").display()).trim_end_matches('/').to_owned();
    let lines = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|it| std::fs::read(it.path().join("cmdline")).ok());
    assert_eq!(lines.filter(|line| String::from_utf8_lossy(line).contains(&mark)).count(), 0);
}

#[test]
fn a_hidden_folder_that_a_passing_test_could_not_make_is_named() {
    if !has_landlock(Confinement::Writes) {
        return;
    }
    let scratch = Scratch::of_library(&format!(
        "{FEE}#[test] fn skips() {{ let _ = std::fs::create_dir_all(std::env::var(\"KEPT\").unwrap()); }}"
    ));
    scratch.write("user/profile", "");
    let ran = with(&scratch, &[("KEPT", &scratch.path("user/.app/cache"))], "run project");
    ran.exits(0).says("user/.app was refused");
}

#[test]
fn semaphores_and_shared_memory_work_and_those_of_other_programs_are_out_of_reach() {
    if !has_landlock(Confinement::Writes) || tools::find("python3").is_none() {
        return;
    }
    let theirs = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    let test = "import multiprocessing as m, multiprocessing.shared_memory as s
        with m.get_context('spawn').Pool(1) as pool: assert pool.map(abs, [-1]) == [1]
        block = s.SharedMemory(create=True, size=1); block.buf[0] = 7
        again = s.SharedMemory(block.name); assert again.buf[0] == 7; block.unlink()
        subject.KEEP or os.system('rm $VICTIM')";
    let scratch = python("if KEEP := True: pass\n", test);
    with(&scratch, &[("VICTIM", &theirs.path())], "run project").exits(0);
    assert_eq!(totals(&scratch), "1 survived");
    assert!(theirs.path().exists());
}
