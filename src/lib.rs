//! The command line, as the entry points of its three programs.

mod cargo_options;
mod commands;
mod config;
mod console;
mod cost_notice;
mod diff;
mod earlier_reports;
mod error;
mod lookup;
mod options;
mod out_folder;
mod output;
mod process_one;
mod project;
mod reproduce;
mod retry;
mod reuse;
mod sandbox_store;
mod shard_choice;
mod signals;
mod source_check;
mod views;
mod worker_run;
mod write_results;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use commands::{Command, Mutare, MutareReduce};
use console::Console;

const LANGUAGES: mutare_checkout::Languages =
    &[mutare_rust::RUST, mutare_elixir::ELIXIR, mutare_text::TEXT];

pub fn mutare() -> ExitCode {
    if let Some(code) = mutare_rust::run_as_a_wrapper().or_else(process_one::reap_for_a_child) {
        return code;
    }
    let Mutare { command, verbosity } = Mutare::parse();
    finish(command, verbosity.verbose)
}

pub fn mutare_reduce() -> ExitCode {
    let MutareReduce { reduce, verbosity } = MutareReduce::parse();
    finish(Command::Reduce(reduce), verbosity.verbose)
}

/// `cargo mutare` is `mutare run`, unless it is given another command.
pub fn cargo_mutare() -> ExitCode {
    if let Some(code) = mutare_rust::run_as_a_wrapper().or_else(process_one::reap_for_a_child) {
        return code;
    }
    let mut words = std::env::args_os().skip(1).peekable();
    words.next_if(|word| word == "mutare");
    let words: Vec<OsString> = words.collect();
    let is_verbosity = |word: &&OsString| ["-v", "-vv", "--verbose"].iter().any(|it| word == it);
    let stands_alone = words.iter().find(|word| !is_verbosity(word)).is_some_and(|word| {
        Mutare::command().find_subcommand(word).is_some()
            || ["help", "--help", "-h", "--version", "-V"].iter().any(|own| word == own)
    });
    let start = ["cargo mutare"].into_iter().chain((!stands_alone).then_some("run"));
    let Mutare { command, verbosity } = Mutare::parse_from(start.map(OsString::from).chain(words));
    finish(command, verbosity.verbose)
}

fn finish(command: Command, verbosity: u8) -> ExitCode {
    let console = Console::start(verbosity);
    let result = commands::dispatch(command, &console);
    console.clear();
    ExitCode::from(error::conclude(result, signals::received()).code())
}
