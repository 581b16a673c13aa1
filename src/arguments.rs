//! What can be typed after the name of each program.

use clap::Parser;

use crate::commands::{Command, reduce};
use crate::options::Verbosity;

/// Breaks a program one small change at a time, and reports the changes that no test notices.
#[derive(Parser)]
#[command(name = "mutare", version, after_help = "Example:\n  mutare run --min-score 80")]
pub(crate) struct Mutare {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) verbosity: Verbosity,
}

/// Checks and merges the partials of a run into its report.
#[derive(Parser)]
#[command(
    name = "mutare-reduce",
    version,
    after_help = "Example:\n  mutare-reduce shards/ --out mutare.out"
)]
pub(crate) struct MutareReduce {
    #[command(flatten)]
    pub(crate) reduce: reduce::Arguments,
    #[command(flatten)]
    pub(crate) verbosity: Verbosity,
}
