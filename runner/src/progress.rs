//! Telling the user how far a long job is.

use std::time::Duration;

use mutare_schema::{Mutant, Verdict};

pub trait Progress: Sync {
    /// Ends the phase before. `total` is how many steps this one has, if that is known.
    fn phase(&self, name: &str, total: Option<usize>);

    /// Lengthens this phase, once it shows that there is more to do.
    fn add_steps(&self, steps: usize);

    /// This many of the phase's steps will each [build](Work::Build).
    fn expect_builds(&self, _: usize) {}

    /// One of a phase's steps, which all take about as long.
    fn step(&self);

    /// A step that gave a verdict.
    fn attempted(&self, _: &Mutant, _: Verdict, _: Work) {}
}

/// What an attempt did, and how long that took its job.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Nothing,
    Tests(Duration),
    /// A build, and then tests.
    Build(Duration),
}
