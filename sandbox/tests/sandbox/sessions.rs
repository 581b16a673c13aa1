use std::time::{Duration, Instant};

use mutare_sandbox::{End, Finished, Limits, Received, Session, Supervisor};

use crate::children::sh;
use crate::orphans::assert_dies;

fn session(script: &str) -> Session {
    Supervisor::start().unwrap().process_group().unwrap().spawn_session(sh(script)).unwrap()
}

fn read_line(session: &mut Session, limits: Limits) -> Received {
    session.read_line(limits, Instant::now()).unwrap()
}

#[test]
fn a_session_answers_until_it_exits() {
    let mut echo =
        session(r#"read -r a; echo noise; echo "$a!" >&0; read -r b; echo "$b" >&0; exit 3"#);
    echo.write_line("one");
    assert_eq!(read_line(&mut echo, Limits::default()), Received::Line("one!".into()));
    assert_eq!(echo.take_output().unwrap(), b"noise\n");
    echo.write_line("two");
    assert_eq!(read_line(&mut echo, Limits::default()), Received::Line("two".into()));
    assert_eq!(read_line(&mut echo, Limits::default()), Received::End(End::Exited(3)));
}

#[test]
fn a_session_that_prints_without_end_runs_out_of_time_in_bounded_memory() {
    let mut flood = session("yes");
    let limits = Limits { time: Some(Duration::from_millis(300)), memory_bytes: None };
    assert_eq!(read_line(&mut flood, limits), Received::End(End::OutOfTime));
    assert!((1..=Finished::OUTPUT_BYTES).contains(&flood.take_output().unwrap().len()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_has_a_memory_cap() {
    let mut hog = session("yes | tr -d '\\n' | head -c 500000000 | sort; sleep 600");
    let limits = Limits { time: Some(Duration::from_secs(60)), memory_bytes: Some(30 << 20) };
    assert_eq!(read_line(&mut hog, limits), Received::End(End::OutOfMemory));
}

#[test]
#[cfg(target_os = "linux")]
fn a_descendant_in_a_group_of_its_own_ends_with_the_session() {
    let mut parent = session("exec 3>&0; setsid sh -c 'echo $$ >&3; exec sleep 600' & wait");
    let Received::Line(id) = read_line(&mut parent, Limits::default()) else { panic!("no id") };
    assert_eq!(parent.count_groups(), 2);
    drop(parent);
    assert_dies(&id);
}

#[test]
fn a_line_that_came_before_the_deadline_is_delivered_after_it() {
    let mut slow = session("echo early >&0; echo sent; exec sleep 600");
    let since = Instant::now();
    while slow.take_output().unwrap().is_empty() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let limits = Limits { time: Some(since.elapsed()), memory_bytes: None };
    assert_eq!(slow.read_line(limits, since).unwrap(), Received::Line("early".into()));
    assert_eq!(slow.read_line(limits, since).unwrap(), Received::End(End::OutOfTime));
}

#[test]
fn a_session_that_exits_with_a_request_unread_gives_its_lines_and_its_status() {
    let mut parting = session(r"read -r a; printf 'one\ntwo\nhalf' >&0; exit 4");
    parting.write_line("read\nunread");
    let received = [(); 3].map(|()| read_line(&mut parting, Limits::default()));
    let [one, two] = ["one", "two"].map(|line| Received::Line(line.into()));
    assert_eq!(received, [one, two, Received::End(End::Exited(4))]);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_inspected_between_quick_lines() {
    let mut ticking = session("for _ in $(seq 500); do echo tick >&0; sleep 0.02; done");
    let limits = Limits { time: None, memory_bytes: Some(1) };
    let mut received = std::iter::repeat_with(|| read_line(&mut ticking, limits));
    let end = received.find(|it| matches!(it, Received::End(_)));
    assert_eq!(end, Some(Received::End(End::OutOfMemory)));
}
