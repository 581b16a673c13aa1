//! Validates evidence, merges it into a report, judges the report and renders it.
//!
//! Knows no language, opens no file and starts no process. Nothing here depends on the order or
//! the names of the inputs: where a choice must be made, the content's digest makes it.

mod audit;
mod compare;
mod duplicate;
mod evidence;
mod exclusions;
mod findings;
mod gaps;
mod judge;
mod merge;
mod named;
mod notes;
mod points;
mod probes;
mod progress;
mod rejection;
mod settings;
mod status;
mod view;
mod words;

pub use audit::Audit;
pub use compare::{Comparison, Gates};
pub use duplicate::Duplicate;
pub use evidence::{Options, Reducer};
pub use exclusions::{Applied, Rule, exclusions, scope};
pub use findings::{Explanation, Finding, FindingKind, Findings};
pub use gaps::Gaps;
pub use judge::{Check, CheckResult, Judgement, judge};
pub use merge::Reduction;
pub use notes::merge_notes;
pub use rejection::{Conflict, Fault, Rejection, RunSummary};
pub use status::RunStatus;
pub use view::{
    Detail, FindingEntry, FindingsFile, Format, ListMarks, MutantEntry, Shortfall, ViewInput,
    list_line, write_comparison, write_comparison_json, write_diff, write_findings_json,
    write_json, write_list, write_list_json, write_terminal,
};
pub use words::{count, one_line};
