//! Containers and mounts that lack what an ordinary machine has.

use super::rig::{Process, Rig, finish};
use crate::support::{MUTARE, Scratch};
use crate::tools;

const CONTAINER: &str = "--map-root-user --pid --fork --mount-proc --kill-child";

#[test]
fn a_folder_store_needs_neither_hard_links_nor_renaming() {
    let rig = Rig::new();
    let shim = r#"#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <errno.h>
        #include <string.h>
        #define REFUSE(name, parameters, arguments) int name parameters { \
            if (strstr(to, "/mounted/")) { errno = EPERM; return -1; } \
            return ((int (*) parameters) dlsym(RTLD_NEXT, #name)) arguments; }
        REFUSE(link, (const char *from, const char *to), (from, to))
        REFUSE(rename, (const char *from, const char *to), (from, to))
        REFUSE(linkat, (int a, const char *from, int b, const char *to, int c), (a, from, b, to, c))"#;
    rig.scratch.write("mount.c", shim);
    finish(&mut rig.program("cc", "-shared -fPIC -o mount.so mount.c -ldl")).exits(0);
    let mounted = |program, arguments: &str| {
        finish(rig.program(program, arguments).env("LD_PRELOAD", rig.scratch.path("mount.so")))
    };
    rig.scratch.write("a/mounted/file", "");
    mounted("link", "mount.c a/mounted/link").exits(1);
    for verb in ["plan", "work"] {
        mounted(MUTARE, &format!("{verb} project --store a/mounted/store")).exits(0);
    }
    rig.mutare("reduce a/mounted/store --out out").exits(0);
    rig.assert_serial_report("out");
}

fn can_make_a_container() -> bool {
    let made = Scratch::empty().command("unshare", CONTAINER).arg("true").status();
    let can = made.is_ok_and(|it| it.success());
    if !can {
        tools::skip("this machine gives no namespace of process ids");
    }
    can
}

#[test]
fn as_process_one_it_reaps_orphans_and_keeps_its_exit_code() {
    if !can_make_a_container() {
        return;
    }
    let scratch = Scratch::of_library(
        r#"pub fn two() -> u8 { 2 }
        #[test] fn an_orphan_is_gone_once_it_has_ended() {
            two();
            let orphan = std::process::Command::new("sh").args(["-c", "true & printf $!"]).output().unwrap();
            let orphan = format!("/proc/{}", String::from_utf8(orphan.stdout).unwrap());
            let is_gone = |_| std::fs::metadata(&orphan).is_err() || { std::thread::sleep(std::time::Duration::from_millis(10)); false };
            assert!((0..2000).any(is_gone));
        }"#,
    );
    let mut command = scratch.command("unshare", CONTAINER);
    finish(command.args([MUTARE, "run", "project", "--min-score", "50"])).exits(1).prints("below");
}

#[test]
fn as_process_one_it_passes_a_signal_on_and_the_verdicts_are_published() {
    if !can_make_a_container() {
        return;
    }
    let rig = Rig::new();
    let gate = rig.gate("only").closing_after(60);
    let mut command = rig.program("unshare", CONTAINER);
    command.args([MUTARE, "run", "project", "--jobs=1", "--shard=1/1", "--store=store"]);
    let mut container = Process::start(command.env("GATE", gate.folder()));
    gate.wait_for([&mut container]);
    container.signal_children("TERM");
    container.finish().exits(143);
    assert!(rig.verdicts_in("store") > 0);
}
