//! Workers that run what the planner has built.

use std::fs;
use std::io::Read;
use std::process::Command;

use mutare_schema::{Bundle, Document, Plan};
use mutare_store::Store;

use super::rig::{Minio, Rig, finish};
use crate::support::{MUTARE, Ran, Scratch, copy_folder};
use crate::tools;

const SECRET: &str = "planners-own-password";

/// The worker has a folder, a cache and a home of its own, and no program at all.
fn bare<'a>(command: &'a mut Command, scratch: &Scratch) -> &'a mut Command {
    let none = scratch.path("nothing");
    command.envs(["PATH", "CARGO_HOME", "RUSTUP_HOME", "HOME"].map(|name| (name, &none)));
    command.env("XDG_CACHE_HOME", scratch.path("workers-cache"))
}

fn work(scratch: &Scratch) -> Ran {
    finish(bare(
        &mut scratch.command(MUTARE, "work elsewhere/copy --bundle --store store"),
        scratch,
    ))
}

/// Leaves nothing where the planner had it.
fn move_away(scratch: &Scratch) {
    copy_folder(&scratch.path("project"), &scratch.path("elsewhere/copy"));
    ["project", "cache"].iter().for_each(|it| _ = fs::remove_dir_all(scratch.path(it)));
}

/// A fixture's bundle has one place on a machine, which other tests would otherwise wait for.
fn fixture(name: &str, test: &str) -> Scratch {
    let scratch = Scratch::of(name);
    scratch.write("project/test-name", test);
    scratch
}

#[test]
fn workers_with_no_toolchain_give_the_serial_report_through_s3() {
    let Some(minio) = Minio::start() else { return };
    let rig = Rig::with(Minio::variables(minio.port));
    rig.mutare("plan project --bundle --shards 3 --store s3://bucket").exits(0);
    move_away(&rig.scratch);
    for shard in ["--shard 2/3", ""] {
        let mut command =
            rig.command(&format!("work elsewhere/copy --bundle --store s3://bucket {shard}"));
        let ran = finish(bare(&mut command, &rig.scratch)).exits(0).says("Unpacking");
        assert!(!ran.stderr.contains("Building"));
    }
    rig.mutare("reduce s3://bucket --out out --deny-duplicates").exits(0);
    rig.assert_serial_report("out");
}

#[test]
fn doctests_programs_generated_files_and_shared_libraries_work_and_no_variable_is_published() {
    let scratch = fixture("bundled", "whole");
    scratch.write("project/.gitignore", ".cargo");
    scratch.write("project/.cargo/config.toml", "env.LOCAL = 'in-an-ignored-file'");
    finish(&mut scratch.command("git", "-C project init")).exits(0);
    scratch.mutare("run project --jobs 1 --out serial").exits(0);
    assert_eq!(scratch.report("serial")["totals"]["survived"], 0);
    let mut plan = scratch.command(MUTARE, "plan project --bundle --store store --fresh");
    finish(plan.env("PLANNERS_OWN", "a-plain-value-of-the-planner").env("DB_PASSWORD", SECRET))
        .exits(0);
    move_away(&scratch);
    work(&scratch).exits(0);
    scratch.reduce("store --out split").exits(0);
    scratch.assert_same_report("serial", "split");

    for (path, mut bytes) in scratch.files("store") {
        if path.extension().is_some_and(|it| it == "blob") {
            let packed = std::mem::take(&mut bytes);
            zstd::Decoder::new(&packed[..]).unwrap().read_to_end(&mut bytes).unwrap();
        }
        let text = String::from_utf8_lossy(&bytes);
        for private in [
            "PLANNERS_OWN",
            "a-plain-value",
            "in-an-ignored-file",
            SECRET,
            scratch.path("").to_str().unwrap(),
        ] {
            assert!(!text.contains(private), "{path:?} holds {private}");
        }
    }
}

#[test]
fn a_build_with_a_secret_compiled_in_is_not_published() {
    let scratch = Scratch::of_library(
        "pub fn is_long() -> bool { env!(\"DB_PASSWORD\").len() > 3 }\n#[test] fn it() { assert!(is_long()) }",
    );
    let mut plan = scratch.command(MUTARE, "plan project --bundle --store store");
    finish(plan.env("DB_PASSWORD", SECRET)).exits(2).says("DB_PASSWORD");
    assert!(scratch.files("store/blobs").is_empty());
}

#[test]
fn a_damaged_truncated_swapped_or_missing_blob_gives_no_verdict_until_it_is_published_again() {
    let scratch = fixture("distributed", "damage");
    let plan = || {
        finish(
            scratch
                .command(MUTARE, "plan project --bundle --store store")
                .env("GATES", scratch.path("gates")),
        )
    };
    plan().exits(0);
    copy_folder(&scratch.path("project"), &scratch.path("elsewhere/copy"));
    let mut blobs = Vec::from_iter(scratch.files("store/blobs"));
    blobs.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
    let [(path, whole), (_, other), ..] = &blobs[..] else { panic!("too few blobs") };
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    let name = path.file_name().unwrap().to_str().unwrap();
    for content in [&damaged[..], &whole[..whole.len() - 1], other] {
        fs::write(path, content).unwrap();
        work(&scratch)
            .exits(5)
            .says(name)
            .says("does not hold the content that its name stands for");
    }
    fs::remove_file(path).unwrap();
    work(&scratch).exits(5).says(name).says("is missing; run `mutare plan --bundle` again");
    assert!(scratch.files("store/partials").is_empty());

    plan().exits(0).says("uploaded 1 of them");
    work(&scratch).exits(0);
    scratch.reduce("store").exits(0);
}

#[test]
fn a_bundle_whose_archives_are_mixed_up_gives_no_verdict_and_an_audit_never_reads_one() {
    let scratch = fixture("bundled", "mixed");
    scratch.mutare("plan project --bundle --store store").exits(0);
    scratch.mutare("work project --store store").exits(0).says("Building");
    scratch.reduce("store --out store").exits(0);
    fs::remove_dir_all(scratch.path("store/partials")).unwrap();
    let (path, bytes) = scratch.files("store/bundles").pop_first().unwrap();
    let mut bundle = Bundle::decode(&bytes).unwrap();
    let named = |it: &str| {
        bundle.archives.iter().position(|archive| archive.path.as_str().contains(it)).unwrap()
    };
    let (from, to) = (named("/deps/bundled-"), named("/deps/checks-"));
    bundle.archives[to].blobs = bundle.archives[from].blobs.clone();
    fs::remove_file(path).unwrap();
    Store::open(scratch.path("store").to_str().unwrap()).unwrap().put_bundle(&bundle).unwrap();
    move_away(&scratch);

    work(&scratch).exits(5).says("tests/checks.rs");
    scratch.reduce("store --out half").exits(4);
    assert_eq!(scratch.report("half")["totals"]["survived"], 0);
    scratch.mutare("audit store elsewhere/copy").exits(0).says("Building").prints("identical");
}

#[test]
fn what_needs_a_compiler_is_left_by_name_for_a_worker_that_has_one() {
    let scratch = Scratch::of_library(
        "pub fn size() -> usize { size_of::<Row>() + 1 }\nconst SIZE: usize = 2 + 5;\npub struct Row(pub [u8; SIZE]);\n#[test] fn it() { assert_eq!(size(), 8) }",
    );
    scratch.mutare("run project --out serial").exits(0);
    scratch.mutare("plan project --store store").exits(0);
    copy_folder(&scratch.path("project"), &scratch.path("elsewhere/copy"));
    work(&scratch).exits(2).says("mutare plan --bundle");
    scratch.mutare("plan project --bundle --store store").exits(0);
    work(&scratch).exits(4).says("on a machine that has the compiler").says("src/lib.rs:2:23: ");
    scratch.reduce("store").exits(4);
    scratch.mutare("work elsewhere/copy --bundle --store store").exits(0).says("Building");
    scratch.reduce("store --out split --deny-duplicates").exits(0);
    scratch.assert_same_report("serial", "split");
}

#[test]
fn a_test_that_needs_what_the_worker_lacks_decides_nothing_there() {
    let tools = "use std::process::Command;\nfn flag() -> &'static str { \"--version\" }\n";
    let skips = "#[test] fn it() { if let Ok(it) = Command::new(\"rustc\").arg(flag()).output() { assert!(it.status.success()) } }";
    let in_a_shell = "#[test] fn it() { let found = Command::new(\"/bin/sh\").args([\"-c\", \"command -v rustc || exit 0; rustc $0\", flag()]).status(); assert!(found.unwrap().success()) }";
    let only_mutated = "fn has(known: bool) -> bool { known || Command::new(\"rustc\").arg(flag()).output().is_ok() }\n#[test] fn it() { assert!(has(true)) }";
    let of_cargo = "#[test] fn it() { let _ = std::fs::read(env!(\"REGISTRY\")); assert_eq!(flag().len(), 9) }";
    for (test, what) in [
        (skips, "`rustc`"),
        (in_a_shell, "`rustc`"),
        (only_mutated, "`rustc`"),
        (of_cargo, "no-such-crate`"),
    ] {
        let scratch = Scratch::of_library(&format!("{tools}{test}"));
        let planner = |arguments| {
            let registry = scratch.path("home/registry/src/no-such-crate");
            finish(
                scratch
                    .command(MUTARE, arguments)
                    .env("CARGO_HOME", scratch.path("home"))
                    .env("REGISTRY", registry),
            )
            .exits(0)
        };
        planner("run project --out serial");
        planner("plan project --bundle --store store");
        // Without what scouting has found out, the worker runs every test.
        let store = Store::open(scratch.path("store").to_str().unwrap()).unwrap();
        let run = store.runs().unwrap()[0];
        let plan = Plan { leads: Vec::new(), ..store.plans(run).unwrap().remove(0) };
        fs::remove_dir_all(scratch.path("store/plans")).unwrap();
        store.put_run(&store.manifest(run).unwrap(), &plan).unwrap();
        move_away(&scratch);

        work(&scratch)
            .exits(5)
            .says(&format!("{what}, which the planner had and this machine lacks"));
        planner("work elsewhere/copy --store store");
        scratch.reduce("store --out split").exits(0);
        scratch.assert_same_report("serial", "split");
    }
}

#[test]
fn a_worker_with_other_source_is_refused() {
    let scratch =
        Scratch::of_library("pub fn two() -> u8 { 2 }\n#[test] fn it() { assert_eq!(two(), 2) }");
    scratch.mutare("plan project --bundle --store store").exits(0);
    move_away(&scratch);
    scratch.write("elsewhere/copy/src/lib.rs", "");
    work(&scratch).exits(5).says("src/lib.rs");
}

#[test]
fn an_elixir_worker_compiles_nothing() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = fixture("elixir_umbrella", "bundle");
    scratch.mutare("run project --jobs 1 --out serial").exits(0);
    scratch.mutare("plan project --bundle --store store -v").exits(0).says("compiling the project");
    move_away(&scratch);
    let ran = scratch.mutare("work elsewhere/copy --bundle --store store -v").exits(0);
    assert!(!ran.stderr.contains("compiling the project"), "{}", ran.stderr);
    scratch.reduce("store --out split").exits(0);
    scratch.assert_same_report("serial", "split");
}
