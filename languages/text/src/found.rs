//! What a way of reading finds in a file.

use mutare_language::naming::PlainEdit;
use mutare_language::span::Span;
use mutare_schema::Reason;

use super::operators::Proposal;

#[derive(Default)]
pub(super) struct Found {
    pub(super) edits: Vec<Edit>,
    pub(super) comments: Vec<Span>,
    /// Code that the grammar takes for text, as in `#define`.
    pub(super) unparsed: Vec<Span>,
    /// Where the file could not be read as its language. The reading goes on after each.
    pub(super) faults: Vec<usize>,
    /// Where the reading gave up.
    pub(super) abandoned: Option<usize>,
}

pub(super) struct Edit {
    operator: &'static str,
    item: String,
    pub(super) proposal: Proposal,
    pub(super) may_run: bool,
}

impl Edit {
    pub(super) fn new(operator: &'static str, item: String, proposal: Proposal) -> Self {
        Self { operator, item, proposal, may_run: true }
    }
}

impl PlainEdit for Edit {
    fn place(&self) -> (&str, &str, Span) {
        (self.operator, &self.item, self.proposal.span)
    }

    fn replacement(&self, _: &str) -> String {
        self.proposal.replacement.clone()
    }

    fn exclude(&mut self, _: Reason) {
        self.may_run = false;
    }
}
