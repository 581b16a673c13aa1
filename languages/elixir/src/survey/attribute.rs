//! A module attribute with a value that is written out, and where functions read it.

use std::collections::HashMap;
use std::ops::Range;

use mutare_language::span::Span;

use super::edit::Site;
use crate::syntax::quoted;

pub(crate) struct Attribute {
    pub(crate) definition: Span,
    pub(crate) value: Span,
    pub(crate) reads: Vec<Span>,
}

/// What the walk has seen of one module's attributes, by name.
#[derive(Default)]
pub(super) struct ModuleAttributes<'a> {
    /// Those with a value that is written out, each with the positions of its edits.
    pub(super) constants: HashMap<&'a str, (Attribute, Range<usize>)>,
    pub(super) reads: HashMap<&'a str, Vec<Site>>,
}

impl Attribute {
    /// Code that has the value of `text`, as the attribute would. It takes up one line.
    pub(crate) fn read_as(text: &str) -> String {
        format!("(:mutare_switch.value({}))", quoted(text))
    }
}
