//! Elixir, through Mix.

mod apps;
mod command;
mod description;
mod metamutant;
mod mix;
mod mix_commands;
mod operators;
mod project;
mod quarantine;
mod stamp;
mod suite;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;

use camino::Utf8Path;
use mutare_language::{Language, LanguageError, Project};
use mutare_sandbox::Supervisor;
use mutare_schema::BuildOptions;

#[cfg(any(test, fuzzing))]
pub use self::suite::fuzzing;

pub struct Elixir;

impl Language for Elixir {
    fn name(&self) -> &'static str {
        "elixir"
    }

    fn marker(&self) -> Option<&'static str> {
        Some("mix.exs")
    }

    fn operators(&self) -> &'static [&'static str] {
        &operators::NAMES
    }

    fn open(
        &self,
        dir: &Utf8Path,
        options: &BuildOptions,
        supervisor: &Supervisor,
    ) -> Result<Box<dyn Project>, LanguageError> {
        Ok(Box::new(project::MixProject::read(dir, options, &mut supervisor.process_group()?)?))
    }
}
