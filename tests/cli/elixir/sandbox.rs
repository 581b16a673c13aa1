//! What is reused, and what does not outlive mutare.

use std::collections::HashSet;
use std::process::Stdio;

use super::{is_running, manifest, only_mutant, small};
use crate::support::{MUTARE, Ran, Scratch, wait_until};
use crate::tools;

/// Code that adds a line to the file `$LOG` when it runs.
fn logging(line: &str) -> String {
    format!("File.write!(System.fetch_env!(\"LOG\"), \"{line}\\n\", [:append])")
}

fn log(scratch: &Scratch) -> String {
    std::fs::read_to_string(scratch.path("log")).unwrap_or_default()
}

#[test]
fn only_what_changed_is_compiled_and_no_dependency_is() {
    let (Some(_), Some(_)) = (tools::find("mix"), tools::find("git")) else { return };
    let scratch = small("def yes, do: true", "assert Subject.yes() == Dep.yes()");
    let module =
        |name: &str| format!("defmodule {name} do\n{}\ndef yes, do: true\nend", logging(name));
    scratch.write("origin/mix.exs", manifest("dep", ""));
    scratch.write("origin/lib/dep.ex", module("Dep"));
    scratch.write("project/lib/other.ex", module("Other"));
    let dependency = format!("{{:dep, git: {:?}}}", scratch.path("origin"));
    scratch.write("project/mix.exs", manifest("subject", &dependency));
    // Packing leaves the `refs` folders empty, and git needs them all the same.
    scratch.write(
        "prepare.sh",
        "cd origin && git init -q && git add . && git -c user.name=t -c user.email=t commit -qm t &&
         cd ../project && MIX_ENV=test mix do deps.get + deps.compile &&
         git -C deps/dep pack-refs --all && rm -rf ../origin",
    );
    let run = |program, arguments| {
        let mut command = scratch.command(program, arguments);
        Ran::from(command.env("LOG", scratch.path("log")).output().unwrap()).exits(0);
    };
    run("sh", "prepare.sh");
    let before = scratch.files("project");
    run(MUTARE, "run project --jobs 1");
    assert_eq!(scratch.files("project"), before);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 1);

    scratch.write(
        "project/lib/subject.ex",
        "defmodule Subject do\ndef no, do: false\ndef yes, do: true\nend",
    );
    run(MUTARE, "run project --jobs 1");
    let report = scratch.report("mutare.out");
    assert_eq!(only_mutant(&report, "no")["verdict"], "no_coverage");
    assert_eq!(report["totals"]["killed"], 1);
    assert_eq!(report["totals"]["no_coverage"], 2);
    assert_eq!(log(&scratch), "Dep\nOther\n");
}

#[test]
fn inference_is_off_whatever_the_project_says_and_no_variable_reaches_the_disk() {
    let Some(_) = tools::find("mix") else { return };
    let code =
        "if Code.compiler_options()[:infer_signatures], do: raise(\"on\")\ndef yes, do: true";
    let scratch = small(code, "assert Subject.yes()");
    let options = "elixirc_options: [infer_signatures: true], deps:";
    scratch.write("project/mix.exs", manifest("subject", "").replace("deps:", options));
    let mut run = scratch.command(MUTARE, "run project --jobs 1");
    let ran = Ran::from(run.env("PASSWORD", "open-sesame").output().unwrap());
    ran.exits(0).says("the mix.exs of subject sets `infer_signatures`, which is overruled");
    let search = scratch.command("grep", "-r open-sesame .").output().unwrap();
    Ran::from(search).exits(1);
}

#[test]
fn neither_the_compiler_nor_a_warm_vm_outlives_mutare() {
    let Some(_) = tools::find("mix") else { return };
    let hang = format!("{}; Process.sleep(:infinity)", logging("#{System.pid()}"));
    for scratch in
        [small(&format!("def yes, do: true\n{hang}"), ""), small("def yes, do: true", &hang)]
    {
        scratch.allow_writes();
        let mut command = scratch.command(MUTARE, "run project --jobs 1");
        let mut mutare =
            command.env("LOG", scratch.path("log")).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the VM hangs", || log(&scratch).ends_with('\n'));
        assert!(is_running(log(&scratch).trim()));
        mutare.kill().unwrap();
        mutare.wait().unwrap();
        wait_until("the VM is gone", || !is_running(log(&scratch).trim()));
    }
}

#[test]
fn tests_find_the_build_where_mix_test_has_it() {
    let Some(_) = tools::find("mix") else { return };
    let test = "File.touch!(\"_build/test/lib/subject/mark\")\n\
                assert File.exists?(Application.app_dir(:subject, \"mark\")) and Subject.f()";
    let scratch = small("@f true\n@g @f\ndef f, do: @g", test);
    scratch.write("project/mutare.toml", "operators = ['return_value', 'boolean']");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 2);
    assert!(!scratch.path("project/_build").exists());
}

#[test]
fn a_test_draws_the_same_strong_random_bytes_in_every_run() {
    let Some(_) = tools::find("mix") else { return };
    let draw = logging("#{Base.encode16(:crypto.strong_rand_bytes(8))}");
    let scratch = small("def yes, do: true", &format!("{draw}\n{draw}\nassert Subject.yes()"));
    let applications = "def application, do: [extra_applications: [:crypto]]\ndef project";
    scratch.write("project/mix.exs", manifest("subject", "").replace("def project", applications));
    scratch.allow_writes();
    let mut run = scratch.command(MUTARE, "run project --jobs 1");
    Ran::from(run.env("LOG", scratch.path("log")).output().unwrap()).exits(0);
    let log = log(&scratch);
    assert!(log.lines().count() > 6, "{log}");
    assert_eq!(log.lines().collect::<HashSet<_>>().len(), 2, "{log}");
}

#[test]
fn tests_that_write_to_the_shared_build_do_not_meet() {
    let Some(_) = tools::find("mix") else { return };
    let test = "mark = Application.app_dir(:subject, \"mark\")\nFile.write!(mark, \"\", [:exclusive])\n\
                Process.sleep(50)\nFile.rm!(mark)\nSubject.all()";
    let scratch = small("def all, do: [true, true, true, true]", test);
    let ran = scratch.mutare("run project --jobs 2 -v").exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 0);
    assert!(!ran.stderr.contains("flaky"), "{}", ran.stderr);
}
