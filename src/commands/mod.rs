//! One file for each command.

mod audit;
mod audit_points;
pub(crate) mod compare;
pub(crate) mod completions;
mod init;
mod inspect;
mod list;
mod plan;
mod reduce;
mod run;
mod show;
mod status;
mod work;

use mutare_schema::Exit;

use crate::arguments::Command;
use crate::console::Console;
use crate::error::CliError;

pub(crate) fn dispatch(command: Command, console: &Console) -> Result<Exit, CliError> {
    match command {
        Command::Run(arguments) => run::run(&arguments, console),
        Command::List(arguments) => list::list(&arguments),
        Command::Plan(arguments) => plan::plan(&arguments, console),
        Command::Work(arguments) => work::work(&arguments, console),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
        Command::Status(arguments) => status::status(&arguments),
        Command::Show(arguments) => show::show(&arguments),
        Command::Compare(arguments) => compare::compare(&arguments),
        Command::Completions(arguments) => completions::completions(&arguments),
        Command::Init(arguments) => init::init(&arguments),
        Command::Inspect(arguments) => inspect::inspect(&arguments),
        Command::Audit(arguments) => audit::audit(&arguments, console),
    }
}
