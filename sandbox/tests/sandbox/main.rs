//! The sandbox against real files and real processes.

mod children;
mod orphans;
mod placement;
mod project;
mod repositories;
mod sessions;
mod snapshots;
mod trees;
