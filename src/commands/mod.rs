//! What can be typed after the name of each program. Each command has a file, with its arguments.

mod audit;
mod compare;
mod completions;
mod equivalent;
mod init;
mod inspect;
mod list;
mod plan;
mod prune;
mod reduce;
mod run;
mod show;
mod status;
#[cfg(test)]
mod tests;
mod work;

use clap::{Parser, Subcommand};
use mutare_schema::Exit;

use crate::console::Console;
use crate::error::CliError;
use crate::options::Verbosity;

/// Breaks a program one small change at a time, and reports the changes that no test notices.
#[derive(Parser)]
#[command(
    name = "mutare",
    version,
    after_help = "`cargo mutare` takes the same commands, and without one it is `mutare run`.\n\n\
                  Example:\n  mutare run --min-score 80"
)]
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

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Measure a project and write its report, or measure one shard of it
    #[command(
        after_help = "Examples:\n  mutare run --file src/parse.rs\n  mutare run --shard 2/8 --store shards"
    )]
    Run(run::Arguments),
    /// Print the mutants, without building anything
    #[command(after_help = "Example:\n  mutare list --json")]
    List(list::Arguments),
    /// Build and probe once, and publish shards of equal cost for workers
    #[command(after_help = "Example:\n  mutare plan --store s3://bucket/mutare")]
    Plan(plan::Arguments),
    /// Take shards of a published plan until none is left
    #[command(after_help = "Example:\n  mutare work --store s3://bucket/mutare")]
    Work(work::Arguments),
    /// Check and merge the partials of a run into its report
    #[command(after_help = "Example:\n  mutare reduce shards/ --min-score 80")]
    Reduce(reduce::Arguments),
    /// Say how far the last run is, or the runs in a store
    #[command(after_help = "Example:\n  mutare status --store s3://bucket/mutare")]
    Status(status::Arguments),
    /// Remove old runs from a store
    #[command(after_help = "Example:\n  mutare prune --store s3://bucket/mutare --older-than 30d")]
    Prune(prune::Arguments),
    /// Print a mutant's diff, verdict and tests, and which test is missing
    #[command(
        after_help = "Examples:\n  mutare show 3fa9c2d41b07\n  mutare show src/parse.rs:106 --json"
    )]
    Show(show::Arguments),
    /// Record in mutare.toml that a survivor does the same as the original, and why
    #[command(
        after_help = "Example:\n  mutare equivalent 3fa9c2d41b07 'The list is never empty here.'"
    )]
    Equivalent(equivalent::Arguments),
    /// Say which mutants newly survive or are newly killed, from one report to another
    #[command(after_help = "Example:\n  mutare compare main.out mutare.out --deny-new-survivors")]
    Compare(compare::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(mutare completions bash)")]
    Completions(completions::Arguments),
    /// Print any document as JSON
    #[command(after_help = "Example:\n  mutare inspect mutare.out/report.cbor")]
    Inspect(inspect::Arguments),
    /// Check a report against its source by measuring again
    #[command(after_help = "Example:\n  mutare audit report.cbor project-1.2.0/ --sample 200")]
    Audit(audit::Arguments),
    /// Write a commented mutare.toml, with what .cargo/mutants.toml sets
    #[command(after_help = "Example:\n  mutare init")]
    Init(init::Arguments),
}

pub(crate) fn dispatch(command: Command, console: &Console) -> Result<Exit, CliError> {
    match command {
        Command::Run(arguments) => run::run(&arguments, console),
        Command::List(arguments) => list::list(&arguments),
        Command::Plan(arguments) => plan::plan(&arguments, console),
        Command::Work(arguments) => work::work(&arguments, console),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
        Command::Status(arguments) => status::status(&arguments),
        Command::Prune(arguments) => prune::prune(&arguments),
        Command::Show(arguments) => show::show(&arguments),
        Command::Equivalent(arguments) => equivalent::equivalent(&arguments),
        Command::Compare(arguments) => compare::compare(&arguments),
        Command::Completions(arguments) => completions::completions(&arguments),
        Command::Init(arguments) => init::init(&arguments),
        Command::Inspect(arguments) => inspect::inspect(&arguments),
        Command::Audit(arguments) => audit::audit(&arguments, console),
    }
}
