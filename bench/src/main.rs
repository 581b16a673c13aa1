//! Measures mutare from the outside, through its command line and its documents.

mod commands;
mod compile_time;
mod fleet;
mod hanging;
mod likeness;
mod llvm;
mod mutare;
mod outcomes;
mod peak;
mod peer;
mod planned;
mod process;
mod pypi;
mod referee;
mod report;
mod subject;
mod table;
mod temporary;

use std::process::ExitCode;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::{Parser, Subcommand};
use mutare_schema::printable;

use crate::commands::{
    Check, Workload, agree, applications, balance, bundle, corpus, hangs, load, mix, overlap, page,
    python, reach, reduce, replay, scale, simulate, speed, split, warm,
};
use crate::mutare::Mutare;

/// Measures mutare. A SUBJECT is NAME@VERSION from the crate registry, or a local folder.
///
/// Exits 1 when a check fails, and 2 when something could not be measured.
#[derive(Parser)]
struct Cli {
    /// The binary to measure, with mutare-reduce beside it [default: build this workspace's]
    #[arg(long, global = true, value_name = "PATH")]
    mutare: Option<Utf8PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Time a cold run beside a cold `cargo test` and other mutation testers
    Speed(speed::Options),
    /// Time and check whole runs of applications, and of libraries full of macros or tables
    Applications(applications::Options),
    /// Time runs in a kept sandbox beside an incremental `cargo test`
    Warm(warm::Options),
    /// Check and time incremental runs of successive commits against cold ones
    Replay(replay::Options),
    /// Measure time and memory on generated workspaces
    Scale(scale::Options),
    /// Check verdicts by applying each edit to a copy and running `cargo test`
    Agree(agree::Options),
    /// Check that an unconfigured run works on a hundred much-used crates
    Corpus(corpus::Options),
    /// Check that nearly every viable edit of cargo-mutants has an equal or finer mutant
    Overlap(Workload),
    /// Check that any split into jobs and shards gives the same report
    Split(split::Options),
    /// Time the attempts that overran a budget
    Hangs(Workload),
    /// Check that the report is the same with every core kept busy
    Load(Workload),
    /// Time mutare-reduce on large generated stores
    Reduce,
    /// Time how long headless Chromium takes to open a large HTML report
    Page(page::Options),
    /// Compare a plan's slowest shard with its mean, by measured attempt times
    Balance(balance::Options),
    /// Check that workers with a bundle and no compiler give the serial report, and time their start
    Bundle(bundle::Options),
    /// Simulate fleets of workers from measured times, and check that against two real workers
    Simulate(simulate::Options),
    /// Compare the functions that tests reach with `-C instrument-coverage`
    Reach(reach::Options),
    /// Check the text language on a package from PyPI: shards, plain edits and overhead
    Python(python::Options),
    /// Time and check whole runs of Mix projects
    Mix(mix::Options),
    #[command(hide = true)]
    Peak(peak::Options),
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Check::Passed) => ExitCode::SUCCESS,
        Ok(Check::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<Check> {
    let mutare = || Mutare::find_or_build(cli.mutare.as_deref());
    match &cli.command {
        Command::Speed(options) => speed::run(&mutare()?, options),
        Command::Applications(options) => applications::run(&mutare()?, options),
        Command::Warm(options) => warm::run(&mutare()?, options),
        Command::Replay(options) => replay::run(&mutare()?, options),
        Command::Scale(options) => scale::run(&mutare()?, options),
        Command::Agree(options) => agree::run(&mutare()?, options),
        Command::Corpus(options) => corpus::run(&mutare()?, options),
        Command::Overlap(options) => overlap::run(&mutare()?, options),
        Command::Split(options) => split::run(&mutare()?, options),
        Command::Hangs(options) => hangs::run(&mutare()?, options),
        Command::Load(options) => load::run(&mutare()?, options),
        Command::Reduce => reduce::run(&mutare()?),
        Command::Page(options) => page::run(&mutare()?, options),
        Command::Balance(options) => balance::run(&mutare()?, options),
        Command::Bundle(options) => bundle::run(&mutare()?, options),
        Command::Simulate(options) => simulate::run(&mutare()?, options),
        Command::Reach(options) => reach::run(&mutare()?, options),
        Command::Python(options) => python::run(&mutare()?, options),
        Command::Mix(options) => mix::run(&mutare()?, options),
        Command::Peak(options) => peak::run(options).map(|()| Check::Passed),
    }
}
