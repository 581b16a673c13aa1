//! Text put around and in place of spans, with a record of where each piece came from.

use std::cmp::Reverse;

use mutare_schema::Ordinal;

use crate::syntax::{Change, InsertionPoint, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The file's own text, from this offset.
    Source(usize),
    /// Part of a switch or a counter, added at this offset.
    Scaffold(usize),
    Branch(Ordinal),
    Trial(Ordinal),
    /// The unedited copy of this body.
    Control(usize),
    /// A mutant's version of a macro or of a function. Its errors may come from standing beside others.
    Version(Ordinal),
    /// What the versions that start with this mutant need, other than their edits.
    OriginalVersion(Ordinal),
    /// A marker, which shows that one of the file's `cfg` conditions holds.
    Marker,
}

#[derive(Default)]
pub(crate) struct Text {
    pub(crate) string: String,
    /// Where each piece starts in `string`.
    pieces: Vec<(usize, Origin)>,
}

impl Text {
    pub(super) fn of(origin: Origin, piece: &str) -> Self {
        Self::default().and(origin, piece)
    }

    pub(super) fn and(mut self, origin: Origin, piece: &str) -> Self {
        self.push(origin, piece);
        self
    }

    pub(super) fn push(&mut self, origin: Origin, piece: &str) {
        if !piece.is_empty() {
            self.pieces.push((self.string.len(), origin));
            self.string.push_str(piece);
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        let shift = self.string.len();
        self.pieces.extend(other.pieces.into_iter().map(|(start, origin)| (start + shift, origin)));
        self.string.push_str(&other.string);
    }

    /// Where the byte at `offset` came from.
    pub(crate) fn origin(&self, offset: usize) -> Option<Origin> {
        let index = self.pieces.partition_point(|(start, _)| *start <= offset).checked_sub(1)?;
        Some(match self.pieces[index] {
            (start, Origin::Source(from)) => Origin::Source(from + offset - start),
            (_, origin) => origin,
        })
    }
}

/// The kinds of wrapping. Of two around the same span, the one listed first goes outside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    Kept,
    Counter,
    Version,
    WideSwitch,
    ReachPoint,
    Mark,
    Decision,
    Condition,
    StatementSwitch,
    ExpressionSwitch,
    Comparison,
    Copies,
    Look,
    After,
    Before,
}

/// The order of splices that start at the same offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    ClosingBracket,
    Closing(Reverse<usize>, Reverse<Layer>),
    Opening(Reverse<usize>, Layer),
    /// False for an insertion, which goes before a replacement.
    Replacing(bool),
    Folding,
}

#[derive(Default)]
pub(super) struct Splices {
    pieces: Vec<(Span, Turn, Text)>,
    /// The bodies that a trial has taken the place of. Nothing in them is wrapped.
    pub(super) replaced: Vec<Span>,
}

impl Splices {
    pub(super) fn is_replaced(&self, span: Span) -> bool {
        self.replaced.iter().any(|body| body.contains(span))
    }

    pub(super) fn wrap(&mut self, span: Span, layer: Layer, before: Text, after: Text) {
        if !self.is_replaced(span) {
            let opening = Turn::Opening(Reverse(span.end), layer);
            let closing = Turn::Closing(Reverse(span.start), Reverse(layer));
            self.pieces.push((Span::at(span.start), opening, before));
            self.pieces.push((Span::at(span.end), closing, after));
        }
    }

    /// Wraps `span` in text that holds no edit.
    pub(super) fn scaffold(&mut self, span: Span, layer: Layer, before: &str, after: &str) {
        let text = |offset, piece| Text::of(Origin::Scaffold(offset), piece);
        self.wrap(span, layer, text(span.start, before), text(span.end, after));
    }

    /// Puts `statement` in front of `spot`.
    pub(super) fn precede(&mut self, spot: InsertionPoint, layer: Layer, statement: &str) {
        match spot {
            InsertionPoint::Statements(span) => self.scaffold(span, layer, statement, ""),
            // Brackets, because `{ step(); match x {} - 1 }` would end at the `match`.
            InsertionPoint::Expression(span) => {
                self.scaffold(span, layer, &format!("{{ {statement} ("), ") }")
            }
        }
    }

    pub(super) fn replace(&mut self, span: Span, text: Text) {
        let turn = match text.string.as_str() {
            ")" => Turn::ClosingBracket,
            _ => Turn::Replacing(!span.is_empty()),
        };
        self.pieces.push((span, turn, text));
    }

    pub(super) fn change(&mut self, change: &Change) {
        let text = change.text.trim_end_matches('\n');
        self.replace(change.span, Text::of(Origin::Scaffold(change.span.start), text));
    }

    /// Adds those of a file's `folds` that lie within `span`. They give way to any other change.
    pub(super) fn fold(&mut self, folds: &[Change], span: Span) {
        let from = folds.partition_point(|fold| fold.span.start < span.start);
        for fold in folds[from..].iter().take_while(|fold| fold.span.end <= span.end) {
            let text = Text::of(Origin::Scaffold(fold.span.start), &fold.text);
            self.pieces.push((fold.span, Turn::Folding, text));
        }
    }

    /// The part `span` of `file`. What starts inside replaced text is dropped with it.
    pub(super) fn apply(mut self, file: &str, span: Span) -> Text {
        self.pieces.sort_by(|one, other| (one.0.start, &one.1).cmp(&(other.0.start, &other.1)));
        let (mut text, mut cursor) = (Text::default(), span.start);
        for (place, _, piece) in self.pieces {
            if place.start >= cursor {
                text.push(Origin::Source(cursor), &file[cursor..place.start]);
                text.append(piece);
                cursor = place.end;
            }
        }
        text.and(Origin::Source(cursor), &file[cursor..span.end])
    }
}
