//! What a run's verdicts depended on, so that a later run can tell which still hold.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Cause, Digest, Document, FieldError, Fixed, Kind, Ordinal, RunId};

/// Each document has all the inputs of its own test runs, so losing one costs only those.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub run: RunId,
    /// Only a planner's document has this.
    pub code: Option<Code>,
    pub runs: Vec<TestRun>,
    pub sets: Vec<Marks>,
    /// The tests that did not do the same each time. None of their runs counts.
    pub flaky: BTreeSet<String>,
    pub tests: Vec<String>,
    pub inputs: Vec<InputUse>,
}

impl Document for Evidence {
    const KIND: Kind = Kind::Evidence;

    fn validate(&self) -> Result<(), FieldError> {
        let is_a_test = |test: &u32| (*test as usize) < self.tests.len();
        let is_a_set = |set: u32| (set as usize) < self.sets.len();
        let known = self.runs.iter().all(|it| is_a_test(&it.test) && it.set.is_none_or(is_a_set));
        FieldError::unless(known, "runs", "names a test outside `tests` or a set outside `sets`")?;
        let known = self.inputs.iter().all(|it| match &it.users {
            Users::Tests(tests) => tests.iter().all(is_a_test),
            Users::Builds | Users::AllTests => true,
        });
        FieldError::unless(known, "inputs", "names a test outside `tests`")?;
        let known = self.code.iter().all(|code| {
            let anchored = code.anchors.iter().flatten().map(|it| it.0);
            let mut parts = code
                .marks
                .iter()
                .map(|it| it.1)
                .chain(anchored)
                .chain(code.counted.iter().copied());
            parts.all(|part| (part as usize) < code.parts.len())
        });
        FieldError::unless(known, "code", "names a part outside `parts`")
    }
}

/// What one test showed of one mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "TestRunFields", into = "TestRunFields")]
pub struct TestRun {
    pub mutant: Ordinal,
    /// A position in [`Evidence::tests`].
    pub test: u32,
    pub shown: Shown,
    pub steps: u64,
    /// A position in [`Evidence::sets`]: the marks that the run passed. `None` if any code may have run.
    pub set: Option<u32>,
}

/// A large run has millions, so they are written without their names.
type TestRunFields = (Ordinal, u32, Shown, u64, Option<u32>);

impl From<TestRunFields> for TestRun {
    fn from((mutant, test, shown, steps, set): TestRunFields) -> Self {
        Self { mutant, test, shown, steps, set }
    }
}

impl From<TestRun> for TestRunFields {
    fn from(TestRun { mutant, test, shown, steps, set }: TestRun) -> Self {
        (mutant, test, shown, steps, set)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    /// The test ran the mutant's code, and passed.
    Pass,
    /// The test passed without running it.
    Miss,
    Kill(Cause),
    Unviable,
    NotLoaded,
}

/// A mark records that a part of the code was entered. The language gives it its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(pub u32);

/// A set of marks, each as its distance from the one before, which mostly takes one byte.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marks(Vec<u32>);

impl Marks {
    pub fn iter(&self) -> impl Iterator<Item = Mark> {
        self.0.iter().scan(Mark(0), |last, gap| {
            last.0 = last.0.wrapping_add(*gap);
            Some(*last)
        })
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut numbers = Vec::from_iter(marks.into_iter().map(|it| it.0));
        numbers.sort();
        numbers.dedup();
        (1..numbers.len()).rev().for_each(|at| numbers[at] -= numbers[at - 1]);
        Self(numbers)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputUse {
    pub input: Input,
    /// `None` if there is no telling whether the input has changed.
    pub state: Option<Digest>,
    pub users: Users,
}

/// A path starts at the project's root, unless it is absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// What a file holds.
    File(String),
    /// Whether a path exists, as what, and how large.
    Presence(String),
    /// As `Presence`, for an entry of a folder that the same run listed.
    Entry(String),
    /// The names in a folder.
    Listing(String),
    /// As `Listing`, less the language's source files.
    DataListing(String),
    Variable(String),
    /// All variables but the secret ones and those that only describe the job.
    Environment,
    Service(String),
    /// Whatever a test wanted while no log was kept.
    Unlogged,
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path)
            | Self::Presence(path)
            | Self::Entry(path)
            | Self::Listing(path)
            | Self::DataListing(path) => Some(Path::new(path)),
            Self::Variable(_) | Self::Environment | Self::Service(_) | Self::Unlogged => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Users {
    /// The build, or a start that all tests share.
    Builds,
    /// Some test, and there is no telling which.
    AllTests,
    /// Positions in [`Evidence::tests`].
    Tests(Vec<u32>),
}

/// The project as it was built and probed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub fits: Vec<(Ordinal, Fit)>,
    /// Each with a position in `parts`.
    pub marks: Vec<(Mark, u32)>,
    pub parts: Vec<PartDigest>,
    /// For each mutant, a position in `parts`, and how many bytes of that part's tokens precede it.
    pub anchors: Vec<Option<(u32, u32)>>,
    /// What else the build holds, such as the output of a build script. Each has a name for people.
    pub context: Vec<(String, Digest)>,
    /// Positions in `parts` of those whose steps were counted.
    pub counted: BTreeSet<u32>,
    /// The files and folders of which `parts` and `context` have all that the build takes.
    pub covered: BTreeSet<String>,
    pub baselines: Vec<Baseline>,
    /// The mutants that the source alone shows to need a build.
    pub unswitched: BTreeSet<Ordinal>,
}

/// A piece of the source that changes as one, such as a function's body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartDigest {
    /// Names the part in any commit, also to people.
    pub key: String,
    pub kind: PartKind,
    pub digest: Digest,
    /// A change of the part is a change of all that mentions one of these, unless it has a mark.
    pub declares: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Code,
    /// Only the tests that mention the part compile it.
    Example,
}

/// What ties parts together: a word of the source, or one that its language has made up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(String);

impl Name {
    pub fn word(word: &str) -> Self {
        Self(word.to_owned())
    }

    /// Differs from every word.
    pub fn within(scope: &str, word: &str) -> Self {
        Self(format!("{scope} {word}"))
    }

    /// Every test mentions this.
    pub fn everything() -> Self {
        Self::within("", "")
    }
}

/// One test, as it ran with no mutant on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// Stays the same when the test moves, which its name need not.
    pub key: String,
    pub name: String,
    pub fixed: Fixed,
    pub marks: Option<Marks>,
}

/// What the search for a layout found out about a mutant, together with the others of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fit {
    /// How many mutants the function had.
    pub among: u32,
    pub switch: Fitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fitted {
    Narrow,
    Wide,
    Unviable,
}
