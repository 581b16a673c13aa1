//! One subcommand a file.

pub(crate) mod agree;
pub(crate) mod balance;
pub(crate) mod hangs;
pub(crate) mod load;
pub(crate) mod overlap;
pub(crate) mod page;
pub(crate) mod python;
pub(crate) mod reach;
pub(crate) mod reduce;
pub(crate) mod scale;
pub(crate) mod speed;
pub(crate) mod split;
pub(crate) mod warm;

/// A subcommand that only measures always passes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    Passed,
    Failed,
}
