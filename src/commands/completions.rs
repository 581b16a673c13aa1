//! `mutare completions`.

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use mutare_schema::Exit;

use super::{Mutare, MutareReduce};
use crate::error::CliError;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    shell: Shell,
    /// Complete mutare-reduce instead
    #[arg(long)]
    reduce: bool,
}

pub(super) fn completions(arguments: &Arguments) -> Result<Exit, CliError> {
    let command = if arguments.reduce { MutareReduce::command() } else { Mutare::command() };
    let name = command.get_name().to_owned();
    let mut command = command.bin_name(name);
    command.build();
    output::print(|stdout| arguments.shell.try_generate(&command, stdout))?;
    Ok(Exit::Success)
}
