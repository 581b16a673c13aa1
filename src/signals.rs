//! SIGINT and SIGTERM: the first stops the children, so that verdicts can still be published.

use std::sync::OnceLock;

use mutare_sandbox::Supervisor;
use mutare_schema::Exit;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::error::CliError;

static RECEIVED: OnceLock<Exit> = OnceLock::new();

/// A second signal ends the process at once.
pub(crate) fn supervisor() -> Result<Supervisor, CliError> {
    let supervisor = Supervisor::start()?;
    let mut signals =
        Signals::new([SIGINT, SIGTERM]).map_err(CliError::io("listen for", "signals"))?;
    let to_interrupt = supervisor.clone();
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let exit = if signal == SIGINT { Exit::Interrupted } else { Exit::Terminated };
            if RECEIVED.set(exit).is_err() {
                std::process::exit(exit.code().into());
            }
            to_interrupt.interrupt();
        }
    });
    Ok(supervisor)
}

pub(crate) fn received() -> Option<Exit> {
    RECEIVED.get().copied()
}
