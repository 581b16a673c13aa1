//! Showing from `/proc` that nothing can wake a process.

use std::fs;

use nix::libc::{
    FUTEX_CMD_MASK, FUTEX_PRIVATE_FLAG, FUTEX_WAIT, FUTEX_WAIT_BITSET, SIGBUS, SIGSEGV, SYS_futex,
};
use rustix::process::Pid;

/// Whether every thread waits with no timeout for another thread of the process. False if the
/// kernel does not tell.
pub(crate) fn is_deadlocked(process: Pid) -> bool {
    // Threads are read one by one, and one may wake another meanwhile. Not so if none has run
    // between two readings.
    waits(process).is_some_and(|first| waits(process) == Some(first))
}

/// Each thread's id and how often it has stopped running, if all are waiting.
fn waits(process: Pid) -> Option<Vec<String>> {
    let of_thread = |thread: fs::DirEntry| {
        let read = |name| fs::read_to_string(thread.path().join(name)).ok();
        waits_for_its_own_process(&read("syscall")?, || {
            fs::read_to_string(format!("/proc/{process}/maps")).ok()
        })?;
        let status = read("status")?;
        let field = |name| status.lines().find_map(|it| Some(it.strip_prefix(name)?.trim()));
        let is_asleep = field("State:")?.starts_with('S') && !has_a_handler(field("SigCgt:")?)?;
        let counts = [field("voluntary_ctxt_switches:")?, field("nonvoluntary_ctxt_switches:")?];
        is_asleep.then(|| format!("{:?} {counts:?}", thread.file_name()))
    };
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?;
    let waits: Vec<_> = threads.map(|it| of_thread(it.ok()?)).collect::<Option<_>>()?;
    (!waits.is_empty()).then_some(waits)
}

/// `call` is the number of a system call, and its arguments in hex.
fn waits_for_its_own_process(call: &str, maps: impl Fn() -> Option<String>) -> Option<()> {
    let (number, arguments) = call.split_once(' ')?;
    let arguments: Vec<u64> = arguments.split(' ').take(4).map(hex).collect::<Option<_>>()?;
    let &[address, operation, _, timeout] = &arguments[..] else { return None };
    let operation = operation as i32;
    let waits = number.parse() == Ok(SYS_futex)
        && [FUTEX_WAIT, FUTEX_WAIT_BITSET].contains(&(operation & FUTEX_CMD_MASK))
        && timeout == 0;
    (waits && (operation & FUTEX_PRIVATE_FLAG != 0 || is_private(address, &maps()?))).then_some(())
}

/// `pthread_join` waits as if another process shared the address.
fn is_private(address: u64, maps: &str) -> bool {
    let holds_it = |line: &str| {
        let (start, rest) = line.split_once('-')?;
        let (end, rights) = rest.split_once(' ')?;
        Some((hex(start)?..hex(end)?).contains(&address) && rights.starts_with("rw-p"))
    };
    maps.lines().any(|line| holds_it(line) == Some(true))
}

/// Whether a timer or another process could make code run. Rust's runtime catches two faults and
/// glibc two signals of its own, and none of those comes to a process that is asleep.
fn has_a_handler(caught: &str) -> Option<bool> {
    let harmless: u64 = [SIGBUS, SIGSEGV, 32, 33].iter().map(|signal| 1 << (signal - 1)).sum();
    Some(hex(caught)? & !harmless != 0)
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits.trim_start_matches("0x"), 16).ok()
}
