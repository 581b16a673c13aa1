//! The other users that a test of root's may become.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UserId(pub(crate) u32);

/// Such a process could neither start the project's programs nor see which mutant is on.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("a test becomes user {}, who cannot reach the sandbox", .0.0)]
pub struct LockedOut(pub UserId);
