//! End-to-end tests: the real programs, on copies of the projects in `tests/fixtures`.

mod bad_input;
mod commands;
mod distributed;
mod interruption;
mod rust;
mod support;
mod tools;
