//! The sandbox against real files and real processes.

mod checkpoints;
mod children;
mod orphans;
mod project;
mod repositories;
mod sandbox_location;
mod sessions;
mod snapshots;
mod trees;
