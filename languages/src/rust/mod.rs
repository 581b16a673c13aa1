//! Rust, through Cargo on the stable toolchain.

mod builder;
mod compiler;
mod metamutant;
mod operators;
mod outer_config;
mod paths;
mod points;
mod profiles;
mod program;
mod project;
#[cfg(test)]
#[expect(
    unsafe_code,
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "it is compiled on its own, as a library"
)]
#[path = "injected/runtime.rs"]
mod runtime;
mod suite;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod tool;
mod workspace;

use camino::Utf8Path;
use mutare_sandbox::Supervisor;
use mutare_schema::BuildOptions;

#[cfg(any(test, fuzzing))]
pub(crate) use self::suite::fuzzing;
use crate::{Language, LanguageError, Project};

pub(crate) struct Rust;

impl Language for Rust {
    fn name(&self) -> &'static str {
        "rust"
    }

    fn marker(&self) -> &'static str {
        "Cargo.toml"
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
        Ok(Box::new(workspace::Workspace::read(dir, options, &mut supervisor.process_group()?)?))
    }
}
