//! Runs built Rust tests with a switch on. It knows neither Cargo nor the source.

mod wiring;

pub use wiring::{Separations, Wiring};
