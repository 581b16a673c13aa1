use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mutare_sandbox::{Limits, Supervisor};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::children::sh;
use crate::project::{helper, output};

fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(30), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The process ids that children wrote to `file`, once there are enough.
pub(crate) fn wait_for_ids(file: &Path, count: usize) -> Vec<String> {
    eventually("children to start", || {
        let text = fs::read_to_string(file).ok()?;
        let ids: Vec<_> = text.split_whitespace().map(String::from).collect();
        (ids.len() >= count).then_some(ids)
    })
}

/// Waits until no live process has this id, or is in the group of this id.
pub(crate) fn assert_dies(id: &str) {
    assert!(id.parse::<u32>().is_ok(), "{id:?} is no process id");
    eventually(&format!("{id} to die"), || {
        let table = output(Command::new("ps").args(["-A", "-o", "pid=,pgid=,stat="]));
        assert!(table.status.success());
        let is_alive = |row: &str| row.split_whitespace().any(|it| it == id) && !row.contains('Z');
        (!String::from_utf8(table.stdout).unwrap().lines().any(is_alive)).then_some(())
    });
}

/// Kills a supervising process, and all its own group, while its process groups run `script`.
fn check_no_orphans(script: &str, limit_ms: u64, ids_expected: usize) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = helper("orphans::helper_supervises_until_it_is_killed");
    command.env("SCRIPT", script).env("LIMIT_MS", limit_ms.to_string()).current_dir(&folder);
    let mut parent =
        mutare_sandbox::spawn_untagged(command.process_group(0).stdout(Stdio::null())).unwrap();
    let groups = wait_for_ids(&folder.path().join("groups"), 1);
    let ids = wait_for_ids(&folder.path().join("ids"), ids_expected);
    kill_process_group(Pid::from_child(&parent), Signal::KILL).unwrap();
    parent.wait().unwrap();
    groups.iter().chain(&ids).for_each(|id| assert_dies(id));
}

#[test]
fn children_and_grandchildren_die_when_the_supervisor_is_killed() {
    check_no_orphans("trap '' HUP TERM; sleep 600 & echo $$ $! >> ids; wait", 600_000, 8);
}

#[test]
fn a_kill_in_the_middle_of_starting_children_leaves_none() {
    for _ in 0..5 {
        check_no_orphans("echo $$ >> ids; exec sleep 600", 2, 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_left_its_group_dies_too() {
    check_no_orphans("exec setsid sh -c 'sleep 0.5; echo $$ >> ids; sleep 600'", 600_000, 4);
}

#[test]
#[ignore = "other tests run it, and kill it"]
fn helper_supervises_until_it_is_killed() {
    let (Ok(script), Ok(limit)) = (env::var("SCRIPT"), env::var("LIMIT_MS")) else { return };
    let time = Some(Duration::from_millis(limit.parse().unwrap()));
    let supervisor = Supervisor::start().unwrap();
    // The guardian must forget this one and remember the rest.
    drop(supervisor.process_group().unwrap());
    let process_groups = [(); 4].map(|()| supervisor.process_group().unwrap());
    fs::write("groups", process_groups.each_ref().map(|it| it.group_id().to_string()).join(" "))
        .unwrap();
    thread::scope(|scope| {
        for mut process_group in process_groups {
            let mut command = sh(&script);
            scope.spawn(move || {
                while process_group.run(&mut command, Limits { time, memory_bytes: None }).is_ok() {
                }
            });
        }
    });
}
