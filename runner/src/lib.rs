//! Running tests, for the coordinator and the worker alike: the job pool, the order of tests, and
//! the checks that make a failure a kill.

mod in_parallel;
mod job_pool;
mod kill_check;
mod machine_check;
mod progress;
mod ranking;
mod recorder;
mod trust;

pub use in_parallel::in_parallel;
pub use job_pool::JobPool;
pub use kill_check::{Judgement, KillCheck, ProbeOrigin, SupportingTest};
pub use progress::{Progress, Work};
pub use ranking::Ranking;
pub use recorder::{Footprint, Recorder, User};
pub use trust::TrustLevel;
