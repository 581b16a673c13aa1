//! One subcommand a file.

pub(crate) mod agree;
pub(crate) mod applications;
pub(crate) mod balance;
pub(crate) mod bundle;
pub(crate) mod corpus;
pub(crate) mod hangs;
pub(crate) mod load;
pub(crate) mod mix;
pub(crate) mod overlap;
pub(crate) mod page;
pub(crate) mod python;
pub(crate) mod reach;
pub(crate) mod reduce;
pub(crate) mod replay;
pub(crate) mod scale;
pub(crate) mod simulate;
pub(crate) mod speed;
pub(crate) mod split;
pub(crate) mod warm;

use std::num::NonZero;

/// What most subcommands measure.
#[derive(clap::Args)]
pub(crate) struct Workload {
    #[arg(required = true, value_name = "SUBJECT")]
    subjects: Vec<String>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
}

const ONE_JOB: NonZero<u32> = NonZero::new(1).unwrap();
const TWO_JOBS: NonZero<u32> = NonZero::new(2).unwrap();

/// A subcommand that only measures always passes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    Passed,
    Failed,
}
