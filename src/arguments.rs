//! The commands, and what can be typed after each.

use camino::Utf8PathBuf;
use clap::{ArgGroup, Args, Parser, Subcommand};
use mutare_schema::{MAX_SHARDS, Ratio, Shard};

use crate::commands::{compare, completions};
use crate::options::{Machine, Out, RunChoice, Subject, Verbosity};
use crate::shard_choice;
use crate::views::Views;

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
    pub(crate) reduce: Reduce,
    #[command(flatten)]
    pub(crate) verbosity: Verbosity,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Measure a project and write its report, or measure one shard of it
    #[command(
        after_help = "Examples:\n  mutare run --file src/parse.rs\n  mutare run --shard 2/8 --store shards"
    )]
    Run(Run),
    /// Print the mutants, without building anything
    #[command(after_help = "Example:\n  mutare list --json")]
    List(List),
    /// Build and probe once, and publish shards of equal cost for workers
    #[command(after_help = "Example:\n  mutare plan --store s3://bucket/mutare")]
    Plan(Plan),
    /// Take shards of a published plan until none is left
    #[command(after_help = "Example:\n  mutare work --store s3://bucket/mutare")]
    Work(Work),
    /// Check and merge the partials of a run into its report
    #[command(after_help = "Example:\n  mutare reduce shards/ --min-score 80")]
    Reduce(Reduce),
    /// Say how far the runs in a store are
    #[command(after_help = "Example:\n  mutare status --store s3://bucket/mutare")]
    Status(Status),
    /// Print one mutant's diff, verdict and tests
    #[command(after_help = "Example:\n  mutare show 3fa9c2d41b07")]
    Show(Show),
    /// Say which mutants newly survive or are newly killed, from one report to another
    #[command(after_help = "Example:\n  mutare compare main.out mutare.out --deny-new-survivors")]
    Compare(compare::Compare),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(mutare completions bash)")]
    Completions(completions::Completions),
    /// Print any document as JSON
    #[command(after_help = "Example:\n  mutare inspect mutare.out/report.cbor")]
    Inspect(Inspect),
    /// Check a report against its source by measuring again
    #[command(after_help = "Example:\n  mutare audit report.cbor project-1.2.0/ --sample 200")]
    Audit(Audit),
    /// Write a commented mutare.toml, with what .cargo/mutants.toml sets
    #[command(after_help = "Example:\n  mutare init")]
    Init(Init),
}

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) subject: Subject,
    #[command(flatten)]
    pub(crate) machine: Machine,
    #[command(flatten)]
    pub(crate) out: Out,
    #[command(flatten)]
    pub(crate) views: Views,
    /// A folder, or a file://, s3://, gs:// or az:// URL [default: in the sandbox; with --shard, OUT/store]
    #[arg(long, value_name = "URL")]
    pub(crate) store: Option<String>,
    /// Measure only this shard, counting from 1, and publish it; `auto` asks the CI system
    #[arg(long, value_name = "K/N", value_parser = shard_choice::parse, conflicts_with = "format")]
    pub(crate) shard: Option<Shard>,
    /// Measure again only the mutants that survived or had no coverage in the report in OUT
    #[arg(long, conflicts_with = "mutant")]
    pub(crate) only_survivors: bool,
}

#[derive(Args)]
pub(crate) struct Init {
    /// The project, or any folder in it
    #[arg(default_value = ".")]
    pub(crate) dir: Utf8PathBuf,
}

#[derive(Args)]
pub(crate) struct List {
    #[command(flatten)]
    pub(crate) subject: Subject,
    /// Print the `mutants` array of report.json, without verdicts
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    pub(crate) subject: Subject,
    #[command(flatten)]
    pub(crate) machine: Machine,
    /// A folder, or a file://, s3://, gs:// or az:// URL
    #[arg(long, value_name = "URL")]
    pub(crate) store: String,
    /// How many shards [default: by the cost of the run]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    pub(crate) shards: Option<u32>,
    /// Balance the shards by how long each mutant took in the earlier runs of this store
    #[arg(long, value_name = "URL")]
    pub(crate) times_from: Option<String>,
}

#[derive(Args)]
pub(crate) struct Work {
    /// A checkout of the project
    #[arg(default_value = ".")]
    pub(crate) dir: Utf8PathBuf,
    #[command(flatten)]
    pub(crate) machine: Machine,
    /// The store that holds the plan
    #[arg(long, value_name = "URL")]
    pub(crate) store: String,
    /// Measure only this shard, and take on no other; `auto` asks the CI system
    #[arg(long, value_name = "K/N", value_parser = shard_choice::parse)]
    pub(crate) shard: Option<Shard>,
    #[command(flatten)]
    pub(crate) run: RunChoice,
    /// How long to wait for a plan that matches the checkout
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    pub(crate) wait: u32,
}

#[derive(Args)]
pub(crate) struct Reduce {
    /// Stores, folders (searched recursively), files or https:// URLs
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<String>,
    #[command(flatten)]
    pub(crate) out: Out,
    #[command(flatten)]
    pub(crate) views: Views,
    #[command(flatten)]
    pub(crate) run: RunChoice,
    /// The project, which must be what the run measured; survivors are shown among its lines
    #[arg(long, value_name = "DIR")]
    pub(crate) source: Option<Utf8PathBuf>,
    /// Fail below this score, besides any minimum in the run's policy
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub(crate) min_score: Option<Ratio>,
    /// Reject evidence in which anything was measured twice
    #[arg(long)]
    pub(crate) deny_duplicates: bool,
}

#[derive(Args)]
pub(crate) struct Status {
    /// A folder, or a file://, s3://, gs:// or az:// URL
    #[arg(long, value_name = "URL")]
    pub(crate) store: String,
    #[command(flatten)]
    pub(crate) run: RunChoice,
}

#[derive(Args)]
pub(crate) struct Show {
    /// A mutant's id, or the start of it
    pub(crate) id: String,
    #[command(flatten)]
    pub(crate) out: Out,
    /// Where the workers left their notes, if the report came from `mutare-reduce`
    #[arg(long, value_name = "URL")]
    pub(crate) store: Option<String>,
    /// The project [default: where the run found it, or else here]
    #[arg(long, value_name = "DIR")]
    pub(crate) source: Option<Utf8PathBuf>,
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// A manifest, plan, partial, notes or report
    pub(crate) file: Utf8PathBuf,
}

#[derive(Args)]
#[command(group = ArgGroup::new("sampled").args(["sample", "by_edit"]).multiple(true))]
pub(crate) struct Audit {
    /// A report.cbor
    pub(crate) report: Utf8PathBuf,
    /// The source that the report is about
    #[arg(default_value = ".")]
    pub(crate) dir: Utf8PathBuf,
    #[command(flatten)]
    pub(crate) machine: Machine,
    /// Run the tests of only this many mutants, drawn at random
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) sample: Option<u32>,
    /// Draw the sample that an earlier audit drew
    #[arg(long, requires = "sampled")]
    pub(crate) seed: Option<u64>,
    /// Use no switch: make each mutant as a plain edit, build it and run every test [default sample: 50]
    #[arg(long)]
    pub(crate) by_edit: bool,
}
