//! Rust, through Cargo on the stable toolchain.

mod builder;
mod cargo_commands;
mod outer_config;
mod profiles;
mod program;
mod project;
mod suite;
mod tools;
mod workspace;

use camino::Utf8Path;
use mutare_language::{Language, LanguageError, Project};
use mutare_sandbox::Supervisor;
use mutare_schema::BuildOptions;

#[cfg(any(test, fuzzing))]
pub use self::suite::fuzzing;

pub struct Rust;

impl Language for Rust {
    fn name(&self) -> &'static str {
        "rust"
    }

    fn marker(&self) -> Option<&'static str> {
        Some("Cargo.toml")
    }

    fn operators(&self) -> &'static [&'static str] {
        &mutare_rust_instrument::OPERATORS
    }

    fn open(
        &self,
        dir: &Utf8Path,
        options: &BuildOptions,
        supervisor: &Supervisor,
    ) -> Result<Box<dyn Project>, LanguageError> {
        Ok(Box::new(workspace::Workspace::read(dir, options, &mut supervisor.process_group()?)?))
    }
}
