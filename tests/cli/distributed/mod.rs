//! Runs that are spread over processes, stores and pipelines, and what can go wrong with them.

mod audit;
mod buckets;
mod coordinated;
mod matrix;
mod pipelines;
mod refusals;
mod resume;
mod rig;
mod services;
