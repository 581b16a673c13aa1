//! Decisions of every small shape, evaluated as a program would.

use mutare_schema::Sighting;

use super::*;

enum Formula {
    Condition(usize),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
    Not(Box<Self>),
}

impl Formula {
    /// Every formula over these conditions, with no `!` on a single one.
    fn all(first: usize, count: usize) -> Vec<Self> {
        let mut all = Vec::from_iter((count == 1).then_some(Self::Condition(first)));
        for split in 1..count {
            let sides = || [Self::all(first, split), Self::all(first + split, count - split)];
            let [lefts, rights] = sides().map(|side| side.len());
            for (left, right, kind) in
                (0..lefts * rights * 4).map(|n| (n / 4 / rights, n / 4 % rights, n % 4))
            {
                let [mut lefts, mut rights] = sides();
                let (left, right) =
                    (lefts.swap_remove(left).into(), rights.swap_remove(right).into());
                let joined =
                    if kind % 2 == 0 { Self::And(left, right) } else { Self::Or(left, right) };
                all.push(if kind < 2 { joined } else { Self::Not(joined.into()) });
            }
        }
        all
    }

    fn logic(&self) -> Option<Logic<&Self>> {
        match self {
            Self::Condition(_) => None,
            Self::And(left, right) => Some(Logic::And(left, right)),
            Self::Or(left, right) => Some(Logic::Or(left, right)),
            Self::Not(inner) => Some(Logic::Not(inner)),
        }
    }

    /// Bit `n` of `input` is condition `n`. Notes each condition that is evaluated.
    fn evaluate(&self, input: u32, values: &mut [Option<bool>]) -> bool {
        match self {
            Self::Condition(n) => *values[*n].insert(input >> n & 1 == 1),
            Self::And(left, right) => left.evaluate(input, values) && right.evaluate(input, values),
            Self::Or(left, right) => left.evaluate(input, values) || right.evaluate(input, values),
            Self::Not(inner) => !inner.evaluate(input, values),
        }
    }
}

fn choice(diagram: Diagram, count: u32) -> DecisionCells {
    let operand = |n| Operand { span: Span::default(), cells: [Cell(2 * n), Cell(2 * n + 1)] };
    let ways = (!diagram.is_a_tree() && diagram.way_count().is_some()).then_some(Cell(2 * count));
    DecisionCells {
        span: Span::default(),
        diagram,
        operands: (0..count).map(operand).collect(),
        ways,
    }
}

#[test]
fn sightings_agree_with_the_definitions_for_every_decision_of_four_conditions() {
    const COUNT: usize = 4;
    for (seed, formula) in (1_u32..).zip(Formula::all(0, COUNT)) {
        let choice = choice(Diagram::of(&formula, &Formula::logic).0, COUNT as u32);
        let chosen = seed.wrapping_mul(0x9e37_79b9) >> 8 & seed.wrapping_mul(0x85eb_ca6b) >> 16;
        let (mut runs, mut cells) = (Vec::new(), Vec::new());
        for input in (0..1 << COUNT).filter(|input| chosen >> input & 1 == 1) {
            let mut values = [None; COUNT];
            runs.push((formula.evaluate(input, &mut values), values));
            let evaluated =
                || values.iter().enumerate().filter_map(|(n, value)| Some((n, (*value)?)));
            cells.extend(
                evaluated().map(|(n, value)| choice.operands[n].cells[usize::from(!value)]),
            );
            let way = evaluated()
                .filter(|(_, value)| *value)
                .map(|(n, _)| choice.diagram.weight(n))
                .sum();
            cells.extend(choice.ways.map(|first| first.plus(way)));
        }

        let mut expected = Vec::from([true, false].map(|it| runs.iter().any(|run| run.0 == it)));
        for n in 0..COUNT {
            let with = |value| runs.iter().filter(move |run| run.1[n] == Some(value));
            let differ = |one: &[Option<bool>], other: &[Option<bool>]| {
                one.iter().zip(other).filter(|(a, b)| a.is_some() && b.is_some() && a != b).count()
            };
            let has_pair = with(true)
                .any(|one| with(false).any(|it| one.0 != it.0 && differ(&one.1, &it.1) == 1));
            expected.extend([with(true).count() > 0, with(false).count() > 0, has_pair]);
        }
        let seen = |cell| if cells.contains(&cell) { Sighting::Hit } else { Sighting::Missed };
        let hits: Vec<_> = choice.sightings(&seen).iter().map(Sighting::is_hit).collect();
        assert_eq!(hits, expected, "formula {seed}");
    }
}

#[test]
fn past_the_limits_only_mcdc_is_left_out() {
    // `(a || b) && (c || d) && ...` has twice the ways for each pair.
    let pair = |_| Formula::Or(Formula::Condition(0).into(), Formula::Condition(0).into());
    for (pairs, mcdc) in
        [(7, Sighting::Missed), (8, Sighting::OverLimit), (40, Sighting::OverLimit)]
    {
        let formula = (0..pairs).map(pair).reduce(|a, b| Formula::And(a.into(), b.into())).unwrap();
        let choice = choice(Diagram::of(&formula, &Formula::logic).0, 2 * pairs);
        let sightings = choice.sightings(&|_| Sighting::Missed);
        assert_eq!(sightings[..5], [&vec![Sighting::Missed; 4][..], &[mcdc]].concat());
    }
}

#[test]
fn a_damaged_record_keeps_the_hits_and_makes_up_no_miss() {
    let statements =
        (0..3).map(|cell| SimplePoint { span: Span::default(), cell: Cell(cell) }).collect();
    let mut point_reader = PointReader::default();
    let wires = vec![CellSource::Recorded(7), CellSource::Recorded(8), CellSource::NotCompiled];
    point_reader.add_file(&[FunctionPoints { statements, ..FunctionPoints::default() }], wires);
    let beside =
        |other: Option<&[u64]>| point_reader.sightings([Some(&[7][..]), other].into_iter());
    let with = |second| [Sighting::Hit, second, Sighting::NotCompiled];
    assert_eq!(beside(Some(&[])), with(Sighting::Missed));
    assert_eq!(beside(Some(&[8])), with(Sighting::Hit));
    assert_eq!(beside(None), with(Sighting::Doubtful));
}
