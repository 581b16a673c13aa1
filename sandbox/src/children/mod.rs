//! Child processes with a time limit, a memory cap, bounded output and no orphans.

mod confinement;
mod credentials;
mod descendants;
mod error;
mod fork_server;
mod guardian;
mod host;
mod lane;

mod outcome;
mod running;
mod session;
mod stream;
mod supervisor;
mod test_lanes;

pub use confinement::Confinement;
pub use error::ChildError;
pub use fork_server::ForkServer;
pub(crate) use host::spawn_tagged;
pub use lane::Lane;
pub use outcome::{Captured, End, Finished, Limits};
pub use session::{Heard, Session};
pub use supervisor::Supervisor;
pub use test_lanes::TestLanes;
