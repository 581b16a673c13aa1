//! Child processes with a time limit, a memory cap, bounded output and no orphans.

mod confinement;
mod credentials;
mod descendants;
mod error;
mod fork_server;
mod guardian;
mod one_shot;
mod outcome;
mod process_group;
mod running;
mod session;
mod stream;
mod supervisor;
mod test_supervisor;

pub use confinement::Confinement;
pub use error::ChildError;
pub use fork_server::ForkServer;
pub use outcome::{Captured, Deadlocks, End, Finished, Limits};
pub use process_group::ProcessGroup;
pub use session::{Received, Session};
pub use supervisor::Supervisor;
pub use test_supervisor::TestSupervisor;
