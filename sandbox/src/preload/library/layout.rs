//! The file that mutare shares with the preloaded library: words of 64 bits, and then a log.
//!
//! An entry of the log is its kind, a process id in decimal, a space, a path or a name, and NUL.

/// The variable that names the file.
pub(crate) const VARIABLE: &str = "MUTARE_PRELOAD";

/// Set for a program that is to be a fork server.
pub(crate) const FORK_SERVER: &str = "MUTARE_FORK_SERVER";

/// The address at which a group serves its fixed ports, if that is not the usual one.
pub(crate) const LOOPBACK: &str = "MUTARE_LOOPBACK";

/// With 0, random bytes are the system's.
pub(crate) const SEED: usize = 0;
/// How many times random bytes were drawn.
pub(crate) const DRAWS: usize = 1;
/// What the first reading of the clock gives, in nanoseconds since 1970. With 0, the clock is real.
pub(crate) const DATE: usize = 2;
/// How far the clock is ahead. 0 until the first reading.
pub(crate) const AHEAD: usize = 3;
/// When the run really started.
pub(crate) const STARTED: usize = 4;
/// How many more entries the log takes.
pub(crate) const LOG_ROOM: usize = 5;
pub(crate) const STACK_FACTOR: usize = 6;
/// Not 0 once the wall clock was read.
pub(crate) const READ_THE_DATE: usize = 7;
/// One of the `TIMER_` values below.
pub(crate) const TIMER: usize = 8;
/// How far the monotonic clock is ahead. 0 until the first reading.
pub(crate) const TIMER_AHEAD: usize = 9;
/// A user that a process became, and who cannot reach this file. 0 if there is none.
pub(crate) const LOCKED_OUT_USER: usize = 10;
/// Not 0 if the log takes variables too.
pub(crate) const LOGS_VARIABLES: usize = 11;
/// The nanoseconds of all long sleeps that were asked for.
pub(crate) const SLEPT: usize = 12;
pub(crate) const WORDS: usize = 13;

pub(crate) const TIMER_REAL: u64 = 0;
pub(crate) const TIMER_FIXED: u64 = 1;
/// The next thread to read the monotonic clock keeps the real one. All others get the fixed one.
pub(crate) const TIMER_AWAITS_THE_HARNESS: u64 = 2;

pub(crate) const REFUSED: u8 = b'r';
pub(crate) const MISSING: u8 = b'm';
pub(crate) const LISTED: u8 = b'l';
pub(crate) const READ_VARIABLE: u8 = b'v';
pub(crate) const UNSET_VARIABLE: u8 = b'u';
pub(crate) const OPENED: u8 = b'o';
/// A path that was found to exist, and was not opened.
pub(crate) const FOUND: u8 = b'e';
/// `CONNECTED` and `LISTENED` entries hold a port, or the name of a Unix socket.
pub(crate) const CONNECTED: u8 = b'c';
pub(crate) const LISTENED: u8 = b's';
/// Where a fork server's tests start. Variables read earlier are dropped, to match unforked tests.
pub(crate) const FORK_POINT: u8 = b'f';
/// A process has waited for a child, which may have kept no log.
pub(crate) const WAITED: u8 = b'w';
/// A program could not be started, as it was not found.
pub(crate) const NO_PROGRAM: u8 = b'p';
