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
