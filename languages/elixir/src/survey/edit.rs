//! One edit, and the switches that can stand for it.

use std::cmp::Reverse;

use mutare_language::naming::PlainEdit;
use mutare_language::span::Span;
use mutare_schema::{Layout, Ordinal, Reason};

pub(crate) struct Edit {
    pub(crate) operator: &'static str,
    pub(crate) item: String,
    pub(crate) span: Span,
    pub(crate) replacement: String,
    /// Where the edit takes effect: at its own span, or wherever its attribute is read. Nowhere in
    /// code that the compiler evaluates.
    pub(super) sites: Vec<Site>,
    /// What stands at the sites of an attribute's edit.
    pub(super) edited_value: Option<String>,
    /// Why the edit is measured only if the policy asks.
    pub(crate) left_out: Option<Reason>,
    /// The definition around the edit, if compiling the module may never come to it.
    pub(crate) conditional: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) span: Span,
    pub(super) narrow: SwitchPlacement,
    pub(super) wide: Option<SwitchPlacement>,
    /// Whether a macro is known to read this code.
    pub(super) is_read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Narrow,
    /// The fallback, for when the narrow switch does not compile or is in a macro's way.
    Wide,
}

/// The code that a switch is around. Its mutants are edited copies of all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SwitchPlacement {
    /// An expression that binds no variable which later code can see.
    Expression(Span),
    /// The last statements of a block, whose variables no later code can see.
    Tail(Span),
    Clause(Span),
}

impl Width {
    pub(crate) fn of(layout: &Layout, mutant: Ordinal) -> Self {
        if layout.wide.contains(&mutant) { Self::Wide } else { Self::Narrow }
    }
}

impl SwitchPlacement {
    pub(crate) fn span(self) -> Span {
        let (Self::Expression(span) | Self::Tail(span) | Self::Clause(span)) = self;
        span
    }
}

impl PlainEdit for Edit {
    fn place(&self) -> (&str, &str, Span) {
        (self.operator, &self.item, self.span)
    }

    fn exclude(&mut self, _: Reason) {
        self.sites.clear();
    }

    fn replacement(&self, _: &str) -> String {
        self.replacement.clone()
    }
}

impl Edit {
    /// The switches that together stand for the edit. None if a site has no place of this width.
    pub(crate) fn placements(&self, width: Width) -> Vec<SwitchPlacement> {
        let of_site = |it: &Site| if width == Width::Wide { it.wide } else { Some(it.narrow) };
        let all: Option<Vec<_>> = self.sites.iter().map(of_site).collect();
        let mut placements = all.unwrap_or_default();
        placements.sort_by_key(|it| it.span());
        placements.dedup_by_key(|it| it.span());
        placements
    }

    pub(crate) fn is_of_an_attribute(&self) -> bool {
        self.edited_value.is_some()
    }

    /// Whether a macro may refuse the edited code, and so fail the build at once.
    pub(crate) fn may_be_refused(&self, width: Width) -> bool {
        width == Width::Wide || self.is_of_an_attribute() || self.sites.iter().any(|it| it.is_read)
    }

    /// The part `within` of the file, with the plain edit.
    pub(crate) fn apply(&self, file: &str, within: Span) -> String {
        replaced(file, within, [(self.span, self.replacement.as_str())])
    }

    /// The code that a switch around `within` has for this edit.
    pub(crate) fn copy(&self, file: &str, within: Span) -> String {
        self.copy_with(file, within, &[])
    }

    /// As [`Self::copy`], with more changes. Of two changes, one inside the other, the outer holds.
    pub(crate) fn copy_with(&self, file: &str, within: Span, more: &[(Span, String)]) -> String {
        let text = self.edited_value.as_ref().unwrap_or(&self.replacement);
        let sites = self.sites.iter().map(|site| site.span).filter(|&it| within.contains(it));
        let more = more.iter().map(|(span, text)| (*span, text));
        replaced(file, within, sites.map(|span| (span, text)).chain(more))
    }
}

/// The part `within` of the file, with other text at these spans. One inside another is dropped.
pub(crate) fn replaced(
    file: &str,
    within: Span,
    changes: impl IntoIterator<Item = (Span, impl AsRef<str>)>,
) -> String {
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|(span, _)| (span.start, !span.is_empty(), Reverse(span.end)));
    let (mut text, mut cursor) = (String::new(), within.start);
    for (span, new) in changes {
        if let Some(kept) = file.get(cursor..span.start) {
            text.extend([kept, new.as_ref()]);
            cursor = span.end;
        }
    }
    text + &file[cursor..within.end]
}
