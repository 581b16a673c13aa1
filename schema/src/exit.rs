//! How a command ends.

/// The exit codes, which scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Complete, and every threshold met.
    Success = 0,
    /// A threshold failed, or an audit or comparison found a difference.
    Threshold = 1,
    /// Bad usage or configuration.
    Usage = 2,
    /// The unmutated project does not build, or its tests fail.
    Baseline = 3,
    /// Shards are missing or mutants unmeasured.
    Incomplete = 4,
    /// Evidence was rejected, or the checkout does not match the plan.
    Rejected = 5,
    /// The store or the machine failed.
    Machine = 6,
    /// SIGINT.
    Interrupted = 130,
    /// SIGTERM.
    Terminated = 143,
}

impl Exit {
    pub fn code(self) -> u8 {
        self as u8
    }
}
