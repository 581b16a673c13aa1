//! Why there is no report.

use std::fmt;

use mutare_schema::{DocumentError, Exit, Mutant, RunId, Verdict};

use crate::Duplicate;
use crate::words::{count, list, position};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("rejected {}:{}", count(.0.len(), "file"), list(.0))]
    Faults(Vec<Fault>),
    #[error("the inputs hold {} runs; pick one with --run:{}", .0.len(), list(.0))]
    SeveralRuns(Vec<RunSummary>),
    #[error("no run among the inputs starts with {prefix:?}; they hold:{}", list(.runs))]
    NoSuchRun { prefix: String, runs: Vec<RunSummary> },
    #[error("{0}")]
    Conflict(Box<Conflict>),
    #[error("`{test}` did not do the same, with no mutant on, in the jobs that wrote:{}\ngive every job the same variables and services, or put the test in quarantine", list(.files))]
    UnlikeJobs { test: String, files: [String; 2] },
    #[error("duplicates are denied:{}", list(.0))]
    Duplicates(Vec<Duplicate>),
    #[error("the inputs hold no partial, plan or manifest of the run: every shard is missing")]
    NoEvidence,
    #[error("the inputs lack the manifest of run {short}; add manifests/{0}.manifest.cbor from its store", short = .0.short())]
    NoManifest(RunId),
}

impl Rejection {
    pub fn exit(&self) -> Exit {
        match self {
            Self::NoSuchRun { .. } => Exit::Usage,
            Self::NoEvidence | Self::NoManifest(_) => Exit::Incomplete,
            Self::Faults(_)
            | Self::SeveralRuns(_)
            | Self::Conflict(_)
            | Self::UnlikeJobs { .. }
            | Self::Duplicates(_) => Exit::Rejected,
        }
    }
}

/// One file that cannot be evidence.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {why}")]
pub struct Fault {
    pub(crate) file: String,
    pub(crate) why: DocumentError,
}

/// One attempt with two different verdicts.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    pub(crate) mutant: Mutant,
    /// Each with the file that gives it.
    pub(crate) verdicts: [(Verdict, String); 2],
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides =
            self.verdicts.each_ref().map(|(it, file)| format!("{} in {file}", it.in_full()));
        write!(
            f,
            "mutant {} at {} has two different verdicts:{}\na test that reaches it is probably \
             not deterministic; fix that test, or delete both files and run their shards again",
            self.mutant.id.short(),
            position(&self.mutant),
            list(&sides),
        )
    }
}

/// One of the runs among the inputs.
#[derive(Debug, PartialEq, Eq)]
pub struct RunSummary {
    pub(crate) run: RunId,
    /// How many different documents the run has.
    pub(crate) documents: usize,
    /// The name of one of those documents.
    pub(crate) file: String,
    /// Which of artifact, map and policy differ from those of the first run.
    pub(crate) differences: Vec<&'static str>,
    /// A file or a setting in which the artifacts differ.
    pub(crate) detail: Option<String>,
}

impl fmt::Display for RunSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.run.short(), count(self.documents, "document"))?;
        if !self.differences.is_empty() {
            write!(f, " with another {}", self.differences.join(" and "))?;
        }
        if let Some(detail) = &self.detail {
            write!(f, " ({detail} differs)")?;
        }
        write!(f, ", such as {}", self.file)
    }
}
