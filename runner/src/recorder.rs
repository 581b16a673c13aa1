//! Gathering evidence of what each test's runs depended on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use mutare_language::{Inputs, Outcome, Switch};
use mutare_schema::{Evidence, Input, InputUse, Marks, Ordinal, RunId, Shown, TestRun, Users};
use parking_lot::Mutex;

/// A start reads the machine's settings for the network, which matter only to a call of a service.
const MACHINE_SETTINGS: &str = "/etc/";

pub struct Recorder {
    inputs: Inputs,
    taken: Mutex<HashMap<User, HashSet<Input>>>,
    /// The tests that start a program.
    parents: Mutex<HashSet<String>>,
    unpublished: Mutex<Unpublished>,
}

/// Who took an input.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum User {
    Builds,
    AllTests,
    Test(String),
}

/// What the runs of one test with one mutant on went through.
#[derive(Clone)]
pub struct Footprint {
    pub steps: u64,
    /// `None` if any code may have run.
    pub marks: Option<Marks>,
    /// Whether a run took something that cannot be compared later.
    is_open: bool,
}

/// The runs that no document has yet.
#[derive(Default)]
struct Unpublished {
    runs: Vec<TestRun>,
    tests: HashMap<String, u32>,
    sets: HashMap<Marks, u32>,
}

impl Footprint {
    pub fn new(steps: u64, marks: Option<Marks>) -> Self {
        Self { steps, marks, is_open: false }
    }

    pub fn of(outcome: &Outcome) -> Self {
        let is_open = outcome.accesses.is_partial || !outcome.accesses.services.is_empty();
        Self { steps: outcome.steps, marks: outcome.entered.clone(), is_open }
    }

    pub(crate) fn join(self, other: Self) -> Self {
        let marks = self.marks.zip(other.marks).map(|(one, other)| match one == other {
            true => one,
            false => one.iter().chain(other.iter()).collect(),
        });
        Self { steps: self.steps.max(other.steps), marks, is_open: self.is_open || other.is_open }
    }
}

impl Recorder {
    pub fn new(inputs: Inputs) -> Self {
        let (taken, parents, unpublished) = Default::default();
        Self { inputs, taken, parents, unpublished }
    }

    pub fn add_inputs(&self, user: User, inputs: impl IntoIterator<Item = Input>) {
        self.taken.lock().entry(user).or_default().extend(inputs);
    }

    /// For any run of the test. The inputs of all its runs count for each.
    pub(crate) fn note_inputs(&self, test: &str, switch: Switch, outcome: &Outcome) {
        let is_mutated = matches!(switch, Switch::On(_));
        if outcome.accesses.has_children {
            self.parents.lock().insert(test.to_owned());
        }
        let of_start = outcome.at_start.iter().map(|it| (User::Builds, &**it));
        for (user, accesses) in of_start.chain([(User::Test(test.to_owned()), &outcome.accesses)]) {
            let mut inputs = self.inputs.of(accesses);
            // A mutant's own call of a service spoils only its own footprint.
            if !is_mutated {
                inputs.extend(accesses.services.iter().cloned().map(Input::Service));
                inputs.extend(accesses.is_partial.then_some(Input::Unlogged));
            }
            if user == User::Builds {
                inputs = inputs.into_iter().filter_map(of_a_build).collect();
            }
            if !inputs.is_empty() {
                self.add_inputs(user, inputs);
            }
        }
    }

    pub fn note(&self, mutant: Ordinal, test: &str, shown: Shown, footprint: Footprint) {
        let Footprint { steps, marks, is_open: false } = footprint else { return };
        let Unpublished { runs, tests, sets } = &mut *self.unpublished.lock();
        let test = position(tests, test.to_owned());
        let set = marks.map(|marks| position(sets, marks));
        runs.push(TestRun { mutant, test, shown, steps, set });
    }

    /// Every input so far, each with its user.
    pub fn inputs(&self) -> Vec<(User, Input)> {
        let opened = self.inputs.mirror().opened();
        let by_builds = opened.by_builds.iter().map(|it| self.inputs.of_opened(it));
        self.add_inputs(User::Builds, by_builds.filter_map(of_a_build));
        let taken = self.taken.lock();
        let logged = taken.iter().flat_map(|(user, it)| it.iter().map(move |it| (user, it)));
        let mut all = BTreeSet::from_iter(logged.map(|(user, it)| (user.clone(), it.clone())));
        // A program that does not load glibc keeps no log, so any file may have been opened by it.
        let parents = self.parents.lock();
        for input in opened.by_tests.iter().map(|it| self.inputs.of_opened(it)) {
            let is_logged =
                taken.iter().any(|(user, log)| *user != User::Builds && log.contains(&input));
            match is_logged {
                true => {
                    all.extend(parents.iter().map(|it| (User::Test(it.clone()), input.clone())))
                }
                false => _ = all.insert((User::AllTests, input)),
            }
        }
        all.into_iter().collect()
    }

    /// The runs since the last call. It has the inputs of their tests, and of the tests in `also`.
    pub fn take(&self, run: RunId, flaky: BTreeSet<String>, also: &[&String]) -> Evidence {
        let Unpublished { runs, mut tests, sets } = std::mem::take(&mut *self.unpublished.lock());
        also.iter().for_each(|&test| _ = position(&mut tests, test.clone()));
        // The inputs are read last, so that none of these runs' is missed.
        let mut shared = BTreeSet::new();
        let mut of_tests = BTreeMap::<Input, Vec<u32>>::new();
        for (user, input) in self.inputs() {
            match &user {
                User::Test(name) if let Some(&test) = tests.get(name) => {
                    of_tests.entry(input).or_default().push(test);
                }
                User::Test(_) => {}
                User::Builds | User::AllTests => drop(shared.insert((input, user))),
            }
        }
        let shared = shared.into_iter().map(|(input, user)| match user {
            User::Builds => (input, Users::Builds),
            _ => (input, Users::AllTests),
        });
        let of_tests = of_tests.into_iter().map(|(input, tests)| (input, Users::Tests(tests)));
        let with_state =
            |(input, users)| InputUse { state: self.inputs.state(&input), input, users };
        let inputs = shared.chain(of_tests).map(with_state).collect();
        Evidence { run, code: None, runs, sets: listed(sets), flaky, tests: listed(tests), inputs }
    }
}

/// The parts of the code tell which source files there are.
fn of_a_build(input: Input) -> Option<Input> {
    match input {
        Input::Listing(path) => Some(Input::DataListing(path)),
        Input::File(path) | Input::Presence(path) if path.starts_with(MACHINE_SETTINGS) => None,
        other => Some(other),
    }
}

fn position<T: Eq + std::hash::Hash>(known: &mut HashMap<T, u32>, value: T) -> u32 {
    let next = known.len() as u32;
    *known.entry(value).or_insert(next)
}

fn listed<T>(positions: HashMap<T, u32>) -> Vec<T> {
    let mut all = Vec::from_iter(positions);
    all.sort_by_key(|(_, position)| *position);
    all.into_iter().map(|(value, _)| value).collect()
}
