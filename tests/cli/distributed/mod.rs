//! Runs that are spread over processes, stores and pipelines, and what can go wrong with them.

mod action;
mod audit;
mod buckets;
mod bundles;
mod coordinated;
mod hosts;
mod matrix;
mod pipelines;
mod refusals;
mod resume;
mod rig;
mod services;
