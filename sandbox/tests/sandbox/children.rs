use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use mutare_sandbox::{ChildError, End, Finished, Limits, ProcessGroup, Supervisor};
use mutare_schema::Exit;
use rustix::process::Signal;

use crate::orphans::{assert_dies, wait_for_ids};

pub(crate) fn sh(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

fn process_group() -> ProcessGroup {
    Supervisor::start().unwrap().process_group().unwrap()
}

fn run(script: &str, limits: Limits) -> (End, String) {
    let finished = process_group().run(&mut sh(script), limits).unwrap();
    (finished.end, String::from_utf8(finished.output).unwrap())
}

fn within(milliseconds: u64) -> Limits {
    Limits { time: Some(Duration::from_millis(milliseconds)), memory_bytes: None }
}

#[test]
fn each_way_to_end_is_told_apart() {
    for (script, end) in [
        ("cat", End::Exited(0)),
        ("exit 101", End::Exited(101)),
        ("kill -SEGV $$", End::Crashed(Signal::SEGV.as_raw())),
        ("kill -ABRT $$", End::Crashed(Signal::ABORT.as_raw())),
        ("kill -PIPE $$", End::Crashed(Signal::PIPE.as_raw())),
        ("kill -KILL $$", End::Killed(Signal::KILL.as_raw())),
        ("kill -KILL 0", End::Killed(Signal::KILL.as_raw())),
        ("exec >&- 2>&-; sleep 0.05; exit 3", End::Exited(3)),
    ] {
        assert_eq!(run(script, Limits::default()).0, end, "{script}");
    }
}

#[test]
fn output_is_the_tail_of_both_streams() {
    assert_eq!(run("echo a; echo b >&2; echo c", Limits::default()).1, "a\nb\nc\n");
    let (_, output) = run("seq 200000", Limits::default());
    assert_eq!(output.len(), Finished::OUTPUT_BYTES);
    assert!(output.ends_with("\n199999\n200000\n"));
}

#[test]
fn a_child_that_hangs_stops_or_prints_for_ever_runs_out_of_time() {
    for script in ["sleep 600", "kill -STOP $$", "yes", "trap '' TERM; while :; do :; done"] {
        let (end, output) = run(script, within(60));
        assert_eq!(end, End::OutOfTime, "{script}");
        assert!(output.len() <= Finished::OUTPUT_BYTES);
    }
}

#[test]
fn capture_keeps_the_streams_apart_and_standard_output_whole() {
    let captured = process_group().capture(&mut sh("seq 200000; seq 50000 >&2; exit 2")).unwrap();
    assert_eq!(captured.end, End::Exited(2));
    assert_eq!(String::from_utf8(captured.stdout).unwrap().lines().count(), 200_000);
    assert_eq!(String::from_utf8(captured.stderr).unwrap().lines().count(), 50_000);
}

#[test]
fn capture_refuses_endless_output() {
    let error = process_group().capture(Command::new("cat").arg("/dev/zero")).unwrap_err();
    assert_eq!(error.to_string(), "\"cat\" printed more than 512 MiB");
}

#[test]
fn a_grandchild_that_holds_the_pipe_is_killed_and_not_waited_for() {
    let mut process_group = process_group();
    let finished = process_group.run(&mut sh("sleep 600 & echo $!"), Limits::default()).unwrap();
    assert_eq!(finished.end, End::Exited(0));
    assert_dies(String::from_utf8(finished.output).unwrap().trim());
}

#[test]
fn a_missing_program_or_folder_is_named() {
    let mut process_group = process_group();
    let error = process_group.capture(&mut Command::new("no-such-program")).unwrap_err();
    assert_eq!(error.to_string(), "the program \"no-such-program\" was not found");
    let error = process_group.capture(sh("").current_dir("/no/such/folder")).unwrap_err();
    assert!(matches!(error, ChildError::NoFolder { folder, .. } if folder == "/no/such/folder"));
}

#[test]
fn an_interruption_ends_running_and_later_children() {
    let folder = tempfile::tempdir().unwrap();
    let supervisor = Supervisor::start().unwrap();
    let (mut busy, mut idle) =
        (supervisor.process_group().unwrap(), supervisor.process_group().unwrap());
    let mut command = sh("sleep 600 & echo $$ $! > ids; wait");
    command.current_dir(&folder);
    let running = thread::spawn(move || busy.run(&mut command, Limits::default()));
    let ids = wait_for_ids(&folder.path().join("ids"), 2);
    assert!(!supervisor.is_interrupted());

    supervisor.clone().interrupt();
    assert_eq!(running.join().unwrap().unwrap_err().exit(), Exit::Interrupted);
    ids.iter().for_each(|id| assert_dies(id));
    assert!(idle.capture(sh("echo > ran").current_dir(&folder)).unwrap_err().is_interrupted());
    assert!(!fs::exists(folder.path().join("ran")).unwrap());
    assert!(
        supervisor.is_interrupted() && supervisor.process_group().unwrap_err().is_interrupted()
    );
}

#[test]
fn core_dumps_are_off() {
    assert_eq!(run("ulimit -c", Limits::default()).1, "0\n");
}

#[cfg(target_os = "linux")]
mod linux {
    use nix::sys::personality::{self, Persona};

    use super::*;

    #[test]
    fn a_process_group_keeps_its_id() {
        let supervisor = Supervisor::start().unwrap();
        let (mut process_group, other) =
            (supervisor.process_group().unwrap(), supervisor.process_group().unwrap());
        assert_ne!(process_group.group_id(), other.group_id());
        let mut command = sh("cut -d ' ' -f 5 /proc/self/stat");
        for _ in 0..50 {
            let output = process_group.run(&mut command, Limits::default()).unwrap().output;
            assert_eq!(
                String::from_utf8(output).unwrap(),
                format!("{}\n", process_group.group_id())
            );
        }
    }

    #[test]
    fn the_memory_cap_counts_descendants() {
        let limits = Limits { memory_bytes: Some(32 << 20), ..within(60_000) };
        // `tail` holds the one endless line in memory.
        let hog = "(head -c 200000000 /dev/zero; sleep 600) | tail -n 1";
        assert_eq!(run(hog, limits).0, End::OutOfMemory);
        assert_eq!(run("sleep 0.1", limits).0, End::Exited(0));
    }

    #[test]
    fn a_child_that_leaves_the_group_is_killed_with_its_own() {
        let (end, output) = run("exec setsid sh -c 'sleep 600 & echo $!'", Limits::default());
        assert_eq!(end, End::Exited(0));
        assert_dies(output.trim());
    }

    #[test]
    fn addresses_repeat_whichever_thread_runs_the_process_group() {
        let ask = || personality::set(Persona::ADDR_NO_RANDOMIZE).is_ok();
        if !thread::spawn(ask).join().unwrap() {
            return eprintln!("skipped: this kernel does not let a process turn randomisation off");
        }
        let mut process_group = process_group();
        let mut stack =
            move || process_group.capture(&mut sh("grep stack /proc/self/maps")).unwrap().stdout;
        let (first, second) = thread::spawn(move || (stack(), stack())).join().unwrap();
        assert!(!first.is_empty());
        assert_eq!(first, second);
    }
}
