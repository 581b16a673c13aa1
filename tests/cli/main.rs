//! End-to-end tests: the real programs, on copies of the projects in `tests/fixtures`.

mod bad_input;
mod commands;
mod compatibility;
mod coverage;
mod distributed;
mod elixir;
mod fuzzing;
mod interruption;
mod layout;
mod policy;
mod release;
mod reuse;
mod rust;
mod support;
mod text;
mod tools;
mod trust;
mod views;
