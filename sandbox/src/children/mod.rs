//! Child processes with a time limit, a memory cap, bounded output and no orphans.

mod error;
mod fork_server;
mod guardian;
mod host;
mod lane;
mod offspring;
mod outcome;
mod running;
mod session;
mod stream;
mod supervisor;

pub use error::ChildError;
pub use fork_server::ForkServer;
pub use lane::Lane;
pub use outcome::{Captured, End, Finished, Limits};
pub use session::{Heard, Session};
pub use supervisor::Supervisor;
