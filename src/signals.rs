//! What ends a command early: SIGINT, SIGTERM and `--max-time`. The first of them only stops the
//! children, so that verdicts can still be published and reported.

use std::sync::OnceLock;
use std::time::Duration;

use mutare_sandbox::Supervisor;
use mutare_schema::Exit;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::error::CliError;

static SUPERVISOR: OnceLock<Supervisor> = OnceLock::new();
static RECEIVED: OnceLock<Exit> = OnceLock::new();

/// The one of this process. A second signal ends the process at once.
pub(crate) fn supervisor() -> Result<Supervisor, CliError> {
    if let Some(supervisor) = SUPERVISOR.get() {
        return Ok(supervisor.clone());
    }
    let started = Supervisor::start()?;
    let supervisor = SUPERVISOR.get_or_init(|| started);
    let mut signals =
        Signals::new([SIGINT, SIGTERM]).map_err(CliError::io("listen for", "signals"))?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let exit = if signal == SIGINT { Exit::Interrupted } else { Exit::Terminated };
            if RECEIVED.set(exit).is_err() {
                std::process::exit(exit.code().into());
            }
            supervisor.interrupt();
        }
    });
    Ok(supervisor.clone())
}

pub(crate) fn interrupt_after(time: Duration) -> Result<(), CliError> {
    let supervisor = supervisor()?;
    std::thread::spawn(move || {
        std::thread::sleep(time);
        supervisor.interrupt();
    });
    Ok(())
}

/// For work that has no child to stop and nothing to save: the first signal ends the process.
pub(crate) fn exit_on_the_first() -> Result<(), CliError> {
    for (signal, exit) in [(SIGINT, Exit::Interrupted), (SIGTERM, Exit::Terminated)] {
        let always = std::sync::Arc::new(true.into());
        signal_hook::flag::register_conditional_shutdown(signal, exit.code().into(), always)
            .map_err(CliError::io("listen for", "signals"))?;
    }
    Ok(())
}

pub(crate) fn received() -> Option<Exit> {
    RECEIVED.get().copied()
}
