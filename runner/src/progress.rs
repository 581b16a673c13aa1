//! Telling the user how far a long job is.

use mutare_schema::Verdict;

pub trait Progress: Sync {
    /// Ends the phase before. `total` is how many steps this one has, if that is known.
    fn phase(&self, name: &str, total: Option<usize>);

    /// Lengthens this phase, once it shows that there is more to do.
    fn add_steps(&self, steps: usize);

    fn step(&self, verdict: Option<Verdict>);

    /// The steps so far say nothing of how long the others will take.
    fn forget_pace(&self) {}
}
