//! The one place where a failure becomes a message, a hint and an exit code.

use std::error::Error;
use std::fmt::Display;
use std::io;

use mutare_checkout::CheckoutError;
use mutare_coordinator::PlanError;
use mutare_reducer::Rejection;
use mutare_sandbox::{ChildError, SnapshotError};
use mutare_schema::{DocumentError, Exit, RelPath};
use mutare_store::StoreError;
use mutare_worker::WorkError;

use crate::diff::DiffError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action} {what}")]
    Io { action: &'static str, what: String, source: io::Error },
    #[error("{file} is rejected")]
    Document { file: String, source: DocumentError },
    #[error("the run needs what neither this checkout's mutare.toml nor the command line asks for:\n  {}\nif you trust that, give the options, or the settings in a file for --config", .0.join("\n  "))]
    Unasked(Vec<String>),
    #[error(
        "{0}\nhint: the inputs may hold only another commit's run; without --source, --run names the one that you mean"
    )]
    OtherCommit(SnapshotError),
    /// With the ignored files that the sandbox lacks, which may be the cause.
    #[error("{error}")]
    Baseline { error: PlanError, ignored: Vec<RelPath>, advice: Option<&'static str> },
    #[error(transparent)]
    Diff(#[from] DiffError),
    #[error(transparent)]
    Checkout(#[from] CheckoutError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Work(#[from] WorkError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Rejected(#[from] Rejection),
    #[error(transparent)]
    Child(#[from] ChildError),
}

impl CliError {
    pub(crate) fn io(action: &'static str, what: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, what: what.to_string(), source }
    }

    pub(crate) fn cause<T: Error + 'static>(&self) -> Option<&T> {
        self.chain().find_map(|error| error.downcast_ref())
    }

    fn chain(&self) -> impl Iterator<Item = &(dyn Error + 'static)> {
        std::iter::successors(Some(self as &dyn Error), |&error| error.source())
    }

    /// Whether a signal or `--max-time` is all that went wrong.
    pub(crate) fn is_an_interruption(&self) -> bool {
        self.exit() == Exit::Interrupted
    }

    fn exit(&self) -> Exit {
        match self {
            Self::OtherCommit(error) => error.exit(),
            Self::Usage(_) | Self::Unasked(_) | Self::Diff(_) => Exit::Usage,
            Self::Io { .. } => Exit::Machine,
            Self::Document { .. } => Exit::Rejected,
            Self::Baseline { error, .. } | Self::Plan(error) => error.exit(),
            Self::Checkout(error) => error.exit(),
            Self::Work(error) => error.exit(),
            Self::Store(error) => error.exit(),
            Self::Rejected(error) => error.exit(),
            Self::Child(error) => error.exit(),
        }
    }

    fn hint(&self, message: &str) -> Option<String> {
        let Self::Baseline { ignored, .. } = self else { return None };
        if [".git/", "git repository"].iter().any(|sign| message.contains(sign)) {
            return Some("the sandbox has a .git only for a project in a repository: one with a test command, or a Cargo project with a build script or a mention of git".to_owned());
        }
        let is_named = |path: &&RelPath| {
            // An import names a module without its extension.
            let name = camino::Utf8Path::new(path.as_str());
            let mut words = message.split(|it: char| !it.is_alphanumeric() && it != '_');
            name.file_name().is_some_and(|name| message.contains(name))
                || words.any(|word| name.extension().is_some() && Some(word) == name.file_stem())
        };
        let mut suspects: Vec<_> = ignored.iter().filter(is_named).collect();
        let lacks_a_file = message.contains("No such file");
        if suspects.is_empty() && lacks_a_file {
            suspects = ignored.iter().collect();
        }
        let listed: Vec<_> = suspects.iter().take(5).map(|path| format!("\"{path}\"")).collect();
        let example = match listed.join(", ") {
            none if none.is_empty() => lacks_a_file.then(|| "\"../path\"".to_owned())?,
            listed => listed,
        };
        Some(format!(
            "the sandbox has no ignored files, and none from outside the project; if some are \
             needed, list them in mutare.toml, as in `include = [{example}]`"
        ))
    }
}

/// Calls `clean_up` unless `start` is a usage error: a mistyped option must not cost the last
/// report.
pub(crate) fn clean_up_unless_usage_error<T>(
    start: Result<T, CliError>,
    clean_up: impl FnOnce() -> Result<(), CliError>,
) -> Result<T, CliError> {
    match &start {
        Err(error) if error.exit() == Exit::Usage => start,
        _ => {
            let cleaned = clean_up();
            start.and_then(|started| cleaned.map(|()| started))
        }
    }
}

/// `signal` is the exit code of the signal that ended the command, if one did.
pub(crate) fn conclude(result: Result<Exit, CliError>, signal: Option<Exit>) -> Exit {
    match (result, signal) {
        (Ok(exit), signal) => signal.unwrap_or(exit),
        (Err(error), Some(exit)) => {
            if let CliError::Work(WorkError::Unpublished { .. }) = error {
                report(&error);
            }
            tracing::error!("interrupted");
            exit
        }
        (Err(error), None) if error.is_an_interruption() => {
            tracing::error!("stopped at --max-time");
            Exit::Incomplete
        }
        (Err(error), None) => {
            report(&error);
            error.exit()
        }
    }
}

fn report(error: &CliError) {
    let message = error.chain().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    let advice = if let CliError::Baseline { advice, .. } = error { *advice } else { None };
    let hints = advice.map(str::to_owned).into_iter().chain(error.hint(&message));
    tracing::error!("{}", hints.fold(message, |all, hint| format!("{all}\nhint: {hint}")));
}
