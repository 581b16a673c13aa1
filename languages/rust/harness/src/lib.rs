//! Runs built Rust tests with a switch on. It knows neither Cargo nor the source.

mod build_record;
mod contact_check;
mod control;
mod executables;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod harness;
mod launcher;
mod runner;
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
mod script_runner;
mod start_runner;
mod wiring;

pub use build_record::{BuildCall, BuildRecord};
pub use contact_check::ContactCheck;
pub use executables::{Call, Executables, Expectation, Test, WorkingDir};
pub use harness::{BUILD_TREE, Harness, control_folder, doctest_folder, job_tree_name};
pub use runner::SwitchRunner;
pub use script_runner::{ScriptEffect, ScriptRunner};
pub use start_runner::{BuildEffects, StartRunner, computed_mark};
pub use wiring::{Separations, Wiring};

/// The source of the library that a metamutant calls, by file name, with the root first.
pub const RUNTIME: [(&str, &str); 8] = [
    ("runtime.rs", include_str!("injected/runtime.rs")),
    ("connection.rs", include_str!("injected/connection.rs")),
    ("constants.rs", include_str!("injected/constants.rs")),
    ("either.rs", include_str!("injected/either.rs")),
    ("fork_server.rs", include_str!("injected/fork_server.rs")),
    ("order.rs", include_str!("injected/order.rs")),
    ("tables.rs", include_str!("injected/tables.rs")),
    ("traps.rs", include_str!("injected/traps.rs")),
];
