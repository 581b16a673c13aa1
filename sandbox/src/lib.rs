//! The mirrored project, and the supervised child processes that run in it.
//!
//! A [`Snapshot`] says which files make up the project. A [`Sandbox`] holds one pristine [`Mirror`]
//! of them, and any number of working [`Tree`]s. A [`Supervisor`] hands out [`ProcessGroup`]s, whose
//! children never outlive mutare.

pub mod archive;
mod children;
mod copies;
mod copy_folder;
mod disk;
mod folder_watch;
mod host;
mod job_dir;
mod mirror_error;
mod paths;
mod preload;
mod read_watch;
mod sandbox;
mod sandbox_location;
mod seal;
mod snapshot;
mod spec;
mod tmp_dir;
mod users;

pub use children::{
    Captured, ChildError, Confinement, Deadlocks, End, Finished, ForkServer, Limits, ProcessGroup,
    Received, Session, Supervisor, TestSupervisor,
};
pub use copies::{Checkpoint, Checkpoints, Links, Mirror, Opened, Overlay, Reader, Tree};
pub use copy_folder::copy_folder;
pub use disk::{empty_folder, file_holds, folder_stamp, is_empty};
pub use folder_watch::FolderWatch;
pub use host::spawn_untagged;
pub use job_dir::JobDir;
pub use mirror_error::MirrorError;
pub use paths::{
    normalise as normalise_path, places_of_a_program, relative as relative_path,
    resolve as resolve_path,
};
pub use preload::{Accesses, Conditions, Log, Timer, serve_fixed_ports_at};
pub use read_watch::ReadWatch;
pub use sandbox::{Sandbox, SandboxError};
pub use sandbox_location::SandboxLocation;
pub use seal::fingerprint;
pub use snapshot::{
    DEFAULT_OUT, Difference, GIT_REDIRECTIONS, Snapshot, SnapshotError, SnapshotOptions, Target,
    ask_git, ask_git_with_index, tracked_files,
};
pub use tmp_dir::TmpDir;
pub use users::{LockedOut, UserId};
