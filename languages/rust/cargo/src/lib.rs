//! Rust, through Cargo on the stable toolchain.

mod build_scripts;
mod builder;
mod cargo_commands;
mod computed_constants;
mod config;
mod linked_code;
mod manifests;
mod outer_config;
mod parts;
mod plain_cargo;
mod program;
mod project;
mod resolved;
mod runner_check;
mod runtime;
mod suite;
mod toml_file;
mod tools;
mod units;
mod workspace;
mod wrappers;

use mutare_language::{Bundles, ChosenBy, Language};

#[cfg(any(test, fuzzing))]
pub use self::suite::fuzzing;
use self::workspace::Workspace;
pub use self::wrappers::run_as_a_wrapper;

pub const RUST: Language = Language {
    name: "rust",
    chosen_by: ChosenBy::File("Cargo.toml"),
    sources: &[".rs"],
    operators: || &mutare_rust_instrument::OPERATORS,
    open: |dir, options, supervisor| {
        Ok(Box::new(Workspace::read(dir, options, &mut supervisor.process_group()?)?))
    },
    bundles: Some(Bundles { open: suite::open_bundle, compiler: Some("cargo") }),
};
