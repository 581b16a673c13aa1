//! From the cells of a decision to its outcomes and its witnesses.

use mutare_schema::{Condition, Decision, Evaluation, Next, Place, Sighting, Witness};

use super::{Cell, Diagram};
use crate::span::Span;

/// A decision, and where a probe records it.
#[derive(Clone)]
pub struct DecisionCells {
    pub span: Span,
    pub diagram: Diagram,
    pub operands: Vec<Operand>,
    /// The first of one cell for each way, if ways are recorded as such.
    pub ways: Option<Cell>,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub span: Span,
    /// For true and for false.
    pub cells: [Cell; 2],
}

impl DecisionCells {
    /// A decision whose cells start at `first`: two for each condition, and then any for the ways.
    pub fn consecutive(
        span: Span,
        diagram: Diagram,
        conditions: &[Span],
        first: Cell,
        has_ways: bool,
    ) -> Self {
        let operand = |(at, &span)| Operand { span, cells: [first.plus(at), first.plus(at + 1)] };
        let operands = (0..).step_by(2).zip(conditions).map(operand).collect();
        let ways = has_ways.then(|| first.plus(2 * conditions.len() as u32));
        Self { span, diagram, operands, ways }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.operands.iter().flat_map(|operand| operand.cells).chain(self.ways)
    }

    pub(super) fn decision(&self, place: impl Fn(Span) -> Place) -> Decision {
        let condition = |(operand, &[if_true, if_false]): (&Operand, &[Next; 2])| Condition {
            place: place(operand.span),
            if_true,
            if_false,
        };
        let conditions = self.operands.iter().zip(&self.diagram.links).map(condition).collect();
        Decision { place: place(self.span), conditions }
    }

    pub(super) fn sightings(&self, seen: &impl Fn(Cell) -> Sighting) -> Vec<Sighting> {
        // Only the decision's shape matters here, and not its places.
        let decision = self.decision(|_| Place::from([0; 4]));
        if let Some(excluded) = self.cells().map(seen).filter(Sighting::is_excluded).min() {
            return vec![excluded; decision.point_count()];
        }
        let is_hit = |cell| seen(cell).is_hit();
        let mut values: Vec<_> = self.operands.iter().map(|it| it.cells.map(is_hit)).collect();
        let ways = self.ways_seen(&values, is_hit);
        for way in ways.iter().flatten() {
            for (seen, value) in values.iter_mut().zip(&way.0) {
                value.iter().for_each(|value| seen[usize::from(!value)] = true);
            }
        }

        let sighting = |is_hit| if is_hit { Sighting::Hit } else { Sighting::Missed };
        let outcome = |value| {
            let mut links = self.diagram.links.iter().flatten().zip(values.iter().flatten());
            sighting(links.any(|(&next, &is_hit)| is_hit && next == Next::Outcome(value)))
        };
        let mut sightings = vec![outcome(true), outcome(false)];
        for (position, both) in values.iter().enumerate() {
            sightings.extend(both.map(sighting));
            sightings.push(match &ways {
                Some(ways) => witness(&decision, position, ways),
                None => Sighting::OverLimit,
            });
        }
        sightings
    }

    /// `None` if the decision is too large for MC/DC.
    fn ways_seen(
        &self,
        values: &[[bool; 2]],
        is_hit: impl Fn(Cell) -> bool,
    ) -> Option<Vec<Evaluation>> {
        let all = (0..self.diagram.way_count()?).map(|number| (number, self.diagram.way(number)));
        let seen = all.filter(|(number, way)| match self.ways {
            Some(first) => is_hit(first.plus(*number)),
            // In a tree, no other way ends as this one does.
            None => {
                let mut backwards = values.iter().zip(&way.0).rev();
                backwards.find_map(|(seen, value)| Some(seen[usize::from(!(*value)?)]))
                    == Some(true)
            }
        });
        Some(seen.map(|(_, way)| way).collect())
    }
}

/// The first pair in the order of the ways, so that it does not depend on the order of the tests.
fn witness(decision: &Decision, position: usize, ways: &[Evaluation]) -> Sighting {
    let with = |value| ways.iter().filter(move |way| way.0[position] == Some(value));
    let mut pairs = with(true).flat_map(|one| with(false).map(move |other| (one, other)));
    match pairs.find(|(one, other)| decision.shows_effect(position, one, other)) {
        Some((one, other)) => Sighting::Witnessed(Box::new(Witness(one.clone(), other.clone()))),
        None => Sighting::Missed,
    }
}
