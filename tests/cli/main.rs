//! End-to-end tests: the real programs, on copies of the projects in `tests/fixtures`.

mod distributed;
mod support;
mod tools;
