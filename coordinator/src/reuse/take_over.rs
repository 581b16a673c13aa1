//! Finding the test runs of an earlier run that would go the same way now.

use std::collections::{BTreeSet, HashMap, HashSet};

use mutare_language::parts::{Parts, TestRoots};
use mutare_runner::{Footprint, Recorder, User};
use mutare_schema::{
    Baseline, Cause, Code, Evidence, Manifest, Mark, Marks, Ordinal, Shown, TestIndex, TestRun,
    Users,
};

use super::changed_parts::Why;
use super::changes::Changes;

/// This run, as far as it is known once it has been probed.
pub(super) struct Now<'a> {
    pub(super) manifest: &'a Manifest,
    /// Its baselines are in the order of the plan's tests.
    pub(super) code: &'a Code,
    pub(super) parts: Option<&'a Parts>,
    /// The mutants that no build has shown to compile.
    pub(super) edits: &'a BTreeSet<Ordinal>,
    pub(super) recorder: &'a Recorder,
}

impl Now<'_> {
    fn roots(&self, test: TestIndex) -> Option<&TestRoots> {
        self.parts?.tests.get(&self.code.baselines[test.index()].name)
    }
}

#[derive(Default)]
pub(super) struct TakenOver {
    /// Each with its steps, and the position of the run that it came from.
    pub(super) runs: HashMap<(Ordinal, TestIndex), (Shown, u64, usize)>,
    /// Why some run of a mutant was not taken over.
    pub(super) refused: HashMap<Ordinal, Why>,
}

impl TakenOver {
    /// Also gives each run to the recorder, so that this run's evidence needs no other's.
    pub(super) fn add(&mut self, source: usize, changes: &Changes, now: &Now) {
        let (earlier, marks) = (changes.earlier, Renumbering::new(&changes.earlier.code, now.code));
        let tests = tests_now(changes, now, &marks);
        let mut mutants = vec![None; earlier.manifest.map.mutants.len()];
        let ordinals = earlier.ordinals();
        for (ordinal, mutant) in (0..).map(Ordinal).zip(&now.manifest.map.mutants) {
            let Some(&then) = ordinals.get(&mutant.id) else { continue };
            let anchor = now.code.anchors[ordinal.index()];
            let anchor = anchor.map(|(part, at)| (&*now.code.parts[part as usize].key, at));
            let unbuilt =
                || changes.parts.of_any_code.clone().filter(|_| now.edits.contains(&ordinal));
            match changes.of_mutant(then, mutant, anchor).or_else(unbuilt) {
                Some(why) => drop(self.refused.entry(ordinal).or_insert(why)),
                None => mutants[then.index()] = Some(ordinal),
            }
        }
        let (anew, uncounted) = (&changes.counted_anew, no_longer_counted(&earlier.code, now.code));
        let anew_for_tests = (0..now.code.baselines.len() as u32).map(TestIndex);
        let anew_for_tests = Vec::from_iter(anew_for_tests.map(|it| anew.of_test(now.roots(it))));
        for evidence in &earlier.evidence {
            let anew_in_sets =
                Vec::from_iter(evidence.sets.iter().map(|it| anew.of_marks(it.iter())));
            let renumber = |set: &Marks| {
                changes.parts.of_marks(set.iter()).map_or_else(|| Ok(marks.of(set)), Err)
            };
            let sets = Vec::from_iter(evidence.sets.iter().map(renumber));
            for &TestRun { mutant, test, shown, steps, set } in &evidence.runs {
                let Some(mutant) = mutants[mutant.index()] else { continue };
                let Some(test) = tests.get(evidence.tests[test as usize].as_str()) else {
                    continue;
                };
                let entered = match set {
                    Some(set) => sets[set as usize].as_ref().map(Some),
                    None => changes.parts.of_any_code.as_ref().map_or(Ok(None), Err),
                };
                let other_steps = match (shown, test, set) {
                    (Shown::Kill(Cause::Steps), ..) => uncounted.as_ref(),
                    (Shown::Pass, Ok(test), Some(set)) => anew_in_sets[set as usize]
                        .as_ref()
                        .or(anew_for_tests[test.index()].as_ref()),
                    (Shown::Pass, ..) => anew.of_any_code.as_ref(),
                    _ => None,
                };
                match (test, entered, other_steps) {
                    (Err(why), ..) | (_, Err(why), _) | (.., Some(why)) => {
                        _ = self.refused.entry(mutant).or_insert_with(|| why.clone())
                    }
                    (Ok(test), ..) if self.runs.contains_key(&(mutant, *test)) => {}
                    (Ok(test), Ok(entered), None) => {
                        self.runs.insert((mutant, *test), (shown, steps, source));
                        let name = &now.code.baselines[test.index()].name;
                        now.recorder.note(
                            mutant,
                            name,
                            shown,
                            Footprint::new(steps, entered.cloned()),
                        );
                    }
                }
            }
        }
        let keys: HashMap<_, _> =
            earlier.code.baselines.iter().map(|it| (&it.name, &it.key)).collect();
        let names: HashMap<_, _> =
            now.code.baselines.iter().map(|it| (&it.key, &it.name)).collect();
        let is_unchanged = |name: &&String| !changes.of_tests.contains_key(name.as_str());
        let name_now = |then: &String| {
            Some(String::clone(names.get(keys.get(Some(then).filter(is_unchanged)?)?)?))
        };
        earlier.evidence.iter().for_each(|it| take_over_the_inputs(it, name_now, now.recorder));
    }
}

/// A run that was stopped for its steps may end if fewer of them count.
fn no_longer_counted(then: &Code, now: &Code) -> Option<Why> {
    let uncounted = (0..).zip(&now.parts).filter(|(at, _)| !now.counted.contains(at));
    let uncounted: HashSet<_> = uncounted.map(|(_, part)| &part.key).collect();
    let mut counted = then.counted.iter().map(|&it| &then.parts[it as usize].key);
    counted
        .find(|it| uncounted.contains(it))
        .map(|it| format!("the steps of {it} no longer count").into())
}

/// By their names then: the tests that are still there, or else why their runs no longer count.
type TestsNow<'a> = HashMap<&'a str, Result<TestIndex, Why>>;

fn tests_now<'a>(changes: &Changes<'a>, now: &Now, marks: &Renumbering) -> TestsNow<'a> {
    let Changes { earlier, parts, of_tests, .. } = changes;
    let by_key: HashMap<_, _> =
        (0..).map(TestIndex).zip(&now.code.baselines).map(|(at, it)| (&it.key, (at, it))).collect();
    let flaky: HashSet<_> = earlier.evidence.iter().flat_map(|it| &it.flaky).collect();
    let judge = |then: &Baseline| {
        let name = &then.name;
        let Some(&(index, here)) = by_key.get(&then.key) else {
            return Err(format!("`{name}` is gone").into());
        };
        let of_its_code = parts.of_test(now.roots(index));
        // Something that no log shows, such as the machine, makes it take another path.
        let strays = then.marks.as_ref().zip(here.marks.as_ref()).is_some_and(|(then, here)| {
            parts.of_marks(then.iter()).is_none() && !marks.are_alike(then, here)
        });
        match of_its_code.or_else(|| of_tests.get(name.as_str()).cloned()) {
            Some(why) => Err(why),
            None if flaky.contains(name) => Err(format!("`{name}` was flaky").into()),
            None if strays || then.fixed != here.fixed => {
                Err(format!("`{name}` does not do what it did").into())
            }
            None => Ok(index),
        }
    };
    earlier.code.baselines.iter().map(|it| (it.name.as_str(), judge(it))).collect()
}

fn take_over_the_inputs(
    evidence: &Evidence,
    name_now: impl Fn(&String) -> Option<String>,
    recorder: &Recorder,
) {
    for used in &evidence.inputs {
        let add = |user| recorder.add_inputs(user, [used.input.clone()]);
        match &used.users {
            Users::Builds => add(User::Builds),
            Users::AllTests => add(User::AllTests),
            Users::Tests(tests) => {
                tests
                    .iter()
                    .filter_map(|&it| name_now(&evidence.tests[it as usize]))
                    .map(User::Test)
                    .for_each(add);
            }
        }
    }
}

/// From the marks of one build to those of another.
struct Renumbering {
    /// Both lead to one mark of each part that has marks in both builds.
    by_old: HashMap<Mark, Vec<Mark>>,
    by_new: HashMap<Mark, Vec<Mark>>,
    /// Those of the parts that had none, and so may have been entered.
    unknown: Vec<Mark>,
}

impl Renumbering {
    fn new(then: &Code, now: &Code) -> Self {
        fn keyed(code: &Code) -> impl Iterator<Item = (&str, Mark)> {
            code.marks.iter().map(|&(mark, part)| (code.parts[part as usize].key.as_str(), mark))
        }
        let (old, new): (HashMap<_, _>, HashMap<_, _>) =
            (keyed(then).collect(), keyed(now).collect());
        let lead_to_the_new = |code| {
            let mut marks = HashMap::<_, Vec<_>>::new();
            for (key, mark) in keyed(code).filter(|(key, _)| old.contains_key(key)) {
                marks.entry(mark).or_default().extend(new.get(key));
            }
            marks
        };
        let unmarked = then.parts.iter().filter(|it| !old.contains_key(it.key.as_str()));
        let unknown = unmarked.filter_map(|it| new.get(it.key.as_str())).copied().collect();
        Self { by_old: lead_to_the_new(then), by_new: lead_to_the_new(now), unknown }
    }

    fn of(&self, then: &Marks) -> Marks {
        through(&self.by_old, then).chain(self.unknown.iter().copied()).collect()
    }

    fn are_alike(&self, then: &Marks, now: &Marks) -> bool {
        Marks::from_iter(through(&self.by_old, then)) == through(&self.by_new, now).collect()
    }
}

fn through(table: &HashMap<Mark, Vec<Mark>>, marks: &Marks) -> impl Iterator<Item = Mark> {
    marks.iter().filter_map(|mark| table.get(&mark)).flatten().copied()
}
