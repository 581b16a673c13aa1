//! Elixir, through Mix.

mod apps;
mod command;
mod description;
mod metamutant;
mod mix;
mod mix_commands;
mod operators;
mod partition;
mod parts;
mod project;
mod quarantine;
mod suite;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;

use mutare_language::{Bundles, ChosenBy, Language};

use self::project::MixProject;
#[cfg(any(test, fuzzing))]
pub use self::suite::fuzzing;

pub const ELIXIR: Language = Language {
    name: "elixir",
    chosen_by: ChosenBy::File("mix.exs"),
    sources: &[".ex", "_test.exs"],
    operators: || &operators::NAMES,
    open: |dir, options, supervisor| {
        Ok(Box::new(MixProject::read(dir, options, &mut supervisor.process_group()?)?))
    },
    bundles: Some(Bundles { open: project::open_bundle, compiler: None }),
};
