//! Being a container's first process, which inherits every orphan and must reap it.

use std::process::{Command, ExitCode};
use std::{env, io, thread};

use mutare_schema::Exit;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// `None` unless this is process 1. That one starts the same command as its child, and only reaps.
/// A reaper beside the real work would take the ends of children that the work is waiting for.
pub(crate) fn reap_for_a_child() -> Option<ExitCode> {
    (std::process::id() == 1).then(|| {
        reap().unwrap_or_else(|error| {
            eprintln!("error: cannot start mutare under process 1: {error}");
            Exit::Machine.code().into()
        })
    })
}

fn reap() -> io::Result<ExitCode> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let mut command = Command::new(env::current_exe()?);
    // In a group of its own, the child gets a terminal's Ctrl-C once, from here.
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let child = Pid::from_child(&command.args(env::args_os().skip(1)).spawn()?);
    thread::spawn(move || {
        signals
            .forever()
            .filter_map(Signal::from_named_raw)
            .for_each(|it| _ = kill_process(child, it))
    });
    loop {
        if let Some((_, end)) =
            rustix::io::retry_on_intr(|| wait(WaitOptions::empty()))?.filter(|it| it.0 == child)
        {
            let code = end.exit_status().or(end.terminating_signal().map(|it| 128 + it));
            return Ok(ExitCode::from(code.unwrap_or_default() as u8));
        }
    }
}
