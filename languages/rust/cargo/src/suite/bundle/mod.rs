//! Built tests, made ready for a machine that has no Cargo.

mod description;
mod left_out;
mod libraries;
mod packer;
mod variables;

pub(super) use self::description::Description;
pub(super) use self::left_out::LeftOut;
pub(super) use self::packer::Packer;
