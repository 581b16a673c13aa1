//! Text put around and in place of spans, with a record of where each piece came from.

use std::cmp::Reverse;

use mutare_schema::Ordinal;

use crate::survey::Spot;
use crate::syntax::{Change, Span};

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
    /// What shows that one of the file's conditions holds.
    Marker,
}

#[derive(Default)]
pub(crate) struct Text {
    pub(crate) string: String,
    /// Where each piece starts in `string`.
    pieces: Vec<(usize, Origin)>,
}

impl Text {
    pub(crate) fn of(origin: Origin, piece: &str) -> Self {
        Self::default().and(origin, piece)
    }

    pub(crate) fn and(mut self, origin: Origin, piece: &str) -> Self {
        self.push(origin, piece);
        self
    }

    pub(crate) fn push(&mut self, origin: Origin, piece: &str) {
        if !piece.is_empty() {
            self.pieces.push((self.string.len(), origin));
            self.string.push_str(piece);
        }
    }

    fn append(&mut self, other: Self) {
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

/// Of wrappings around the same span, the earlier is the outer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Counter,
    WideSwitch,
    ReachPoint,
    Mark,
    Decision,
    Condition,
    StatementSwitch,
    ExpressionSwitch,
    Comparison,
    Copies,
}

/// What comes first among things that start at the same offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    ClosingBracket,
    Closing(Reverse<usize>, Reverse<Layer>),
    Opening(Reverse<usize>, Layer),
    Replacing(bool),
    Folding,
}

#[derive(Default)]
pub(crate) struct Splices(Vec<(Span, Turn, Text)>);

impl Splices {
    pub(crate) fn wrap(&mut self, span: Span, layer: Layer, before: Text, after: Text) {
        self.0.push((Span::at(span.start), Turn::Opening(Reverse(span.end), layer), before));
        self.0.push((
            Span::at(span.end),
            Turn::Closing(Reverse(span.start), Reverse(layer)),
            after,
        ));
    }

    pub(crate) fn replace(&mut self, span: Span, text: Text) {
        let turn = if text.string == ")" {
            Turn::ClosingBracket
        } else {
            Turn::Replacing(!span.is_empty())
        };
        self.0.push((span, turn, text));
    }

    pub(crate) fn change(&mut self, change: &Change) {
        self.replace(
            change.span,
            Text::of(Origin::Scaffold(change.span.start), change.text.trim_end_matches('\n')),
        );
    }

    /// Adds those of a file's folds that lie within `span`.
    pub(crate) fn fold(&mut self, folds: &[Change], span: Span) {
        let from = folds.partition_point(|fold| fold.span.start < span.start);
        for fold in folds[from..].iter().take_while(|fold| fold.span.end <= span.end) {
            self.0.push((
                fold.span,
                Turn::Folding,
                Text::of(Origin::Scaffold(fold.span.start), &fold.text),
            ));
        }
    }

    /// The part `span` of `file`. What starts inside replaced text is dropped with it.
    pub(crate) fn apply(mut self, file: &str, span: Span) -> Text {
        self.0.sort_by(|one, other| (one.0.start, &one.1).cmp(&(other.0.start, &other.1)));
        let (mut text, mut cursor) = (Text::default(), span.start);
        for (place, _, piece) in self.0 {
            if place.start >= cursor {
                text.push(Origin::Source(cursor), &file[cursor..place.start]);
                text.append(piece);
                cursor = place.end;
            }
        }
        text.and(Origin::Source(cursor), &file[cursor..span.end])
    }
}

/// What goes before and after `spot` to put `statement` in front of it.
pub(crate) fn preceding(spot: Spot, statement: &str) -> (Text, Text) {
    let (start, end) = (Origin::Scaffold(spot.span().start), Origin::Scaffold(spot.span().end));
    match spot {
        Spot::Statements(_) => (Text::of(start, statement), Text::default()),
        // Brackets, because `{ step(); match x {} - 1 }` would end at the `match`.
        Spot::Expression(_) => {
            (Text::of(start, &format!("{{ {statement} (")), Text::of(end, ") }"))
        }
    }
}
