//! Where each condition of a decision leads, and the ways through it.

use mutare_schema::{Evaluation, Next};

/// MC/DC is measured only for decisions within both limits.
const MAX_CONDITIONS: usize = 32;
const MAX_WAYS: u32 = 256;

/// How a language's node combines others.
pub enum Logic<N> {
    And(N, N),
    Or(N, N),
    Not(N),
    Group(N),
}

/// For each condition, what follows if it is true and if it is false.
#[derive(Clone)]
pub struct Diagram {
    pub(super) links: Vec<[Next; 2]>,
    /// For each condition, the number of ways from it to an outcome.
    ways: Vec<u32>,
}

impl Diagram {
    /// Also gives the conditions, in the order in which they are evaluated.
    pub fn of<N: Copy>(root: N, logic: &impl Fn(N) -> Option<Logic<N>>) -> (Self, Vec<N>) {
        let mut found = Vec::new();
        add_backwards(root, [true, false].map(Next::Outcome), logic, &mut found);
        let last = found.len() as u32 - 1;
        let forwards = |next| match next {
            Next::Condition(position) => Next::Condition(last - position),
            outcome => outcome,
        };
        let (conditions, links): (Vec<_>, Vec<_>) =
            found.into_iter().rev().map(|(node, links)| (node, links.map(forwards))).unzip();
        let mut diagram = Self { ways: vec![0; links.len()], links };
        for position in (0..conditions.len()).rev() {
            let [if_true, if_false] = diagram.links[position].map(|next| diagram.ways_from(next));
            diagram.ways[position] = if_true.saturating_add(if_false);
        }
        (diagram, conditions)
    }

    fn ways_from(&self, next: Next) -> u32 {
        match next {
            Next::Outcome(_) => 1,
            Next::Condition(position) => self.ways[position as usize],
        }
    }

    /// `None` if the decision is too large for MC/DC.
    pub fn way_count(&self) -> Option<u32> {
        Some(self.ways[0]).filter(|&ways| ways <= MAX_WAYS && self.links.len() <= MAX_CONDITIONS)
    }

    /// Whether there is one way to each condition, so that the last outcome tells the whole way.
    pub fn is_a_tree(&self) -> bool {
        self.ways[0] as usize == self.links.len() + 1
    }

    /// A way's number is the sum of the weights of its true conditions.
    pub fn weight(&self, position: usize) -> u32 {
        self.ways_from(self.links[position][1])
    }

    pub(super) fn way(&self, mut number: u32) -> Evaluation {
        let (mut values, mut next) = (vec![None; self.links.len()], Next::Condition(0));
        while let Next::Condition(position) = next {
            let rest = number.checked_sub(self.weight(position as usize));
            values[position as usize] = Some(rest.is_some());
            next = self.links[position as usize][usize::from(rest.is_none())];
            number = rest.unwrap_or(number);
        }
        Evaluation(values)
    }
}

/// The last condition comes first, so that what each leads to is known.
fn add_backwards<N: Copy>(
    node: N,
    [if_true, if_false]: [Next; 2],
    logic: &impl Fn(N) -> Option<Logic<N>>,
    found: &mut Vec<(N, [Next; 2])>,
) {
    let mut add = |node, links| {
        add_backwards(node, links, logic, found);
        Next::Condition(found.len() as u32 - 1)
    };
    match logic(node) {
        Some(Logic::And(left, right)) => {
            let right = add(right, [if_true, if_false]);
            add(left, [right, if_false]);
        }
        Some(Logic::Or(left, right)) => {
            let right = add(right, [if_true, if_false]);
            add(left, [if_true, right]);
        }
        Some(Logic::Group(inner)) => _ = add(inner, [if_true, if_false]),
        Some(Logic::Not(inner)) if is_compound(inner, logic) => {
            _ = add(inner, [if_false, if_true]);
        }
        Some(Logic::Not(_)) | None => found.push((node, [if_true, if_false])),
    }
}

fn is_compound<N: Copy>(node: N, logic: &impl Fn(N) -> Option<Logic<N>>) -> bool {
    match logic(node) {
        Some(Logic::Not(inner) | Logic::Group(inner)) => is_compound(inner, logic),
        combined => combined.is_some(),
    }
}
