//! Whether a report meets its thresholds.

use std::fmt;

use mutare_schema::{
    Coverage, Demands, Exit, Measure, Ratio, RelPath, Report, Sighting, SkippedFile, Threshold,
    Totals, printable_inline,
};

/// Displays as one line for each check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub complete: bool,
    /// The whole project's checks come first. Empty when no threshold is set.
    pub checks: Vec<Check>,
}

/// One threshold, and how the report did. Displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub(crate) threshold: Threshold,
    /// `None` when there is nothing to count, or the count is unknown.
    pub(crate) value: Option<Ratio>,
    pub outcome: CheckResult,
    /// Why the check fails whatever its value.
    omission: Option<Omission>,
}

/// Something that a threshold counts, and that no further attempt would measure.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Omission {
    File(SkippedFile),
    /// No point was recorded: none could be instrumented, or the language has none.
    Points,
    /// The mutants of a retry, or some of them, are not there.
    Retried,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CheckResult {
    Met,
    Failed,
    /// The denominator is 0.
    NotApplicable,
    /// Something is unmeasured, so the threshold is not met.
    Incomplete,
}

pub fn judge(report: &Report, extra: Demands) -> Judgement {
    let thresholds = report.manifest.policy.thresholds_with(extra).into_iter();
    let checks = thresholds.map(|threshold| check(report, threshold)).collect();
    Judgement { complete: report.complete, checks }
}

fn check(report: &Report, threshold: Threshold) -> Check {
    let globs = threshold.group.as_ref().and_then(|name| report.manifest.policy.groups.get(name));
    let mut last = None::<(RelPath, bool)>;
    // Files come in order, so each is matched once.
    let mut counts = |file: &RelPath| match (globs, &last) {
        (None, _) => true,
        (_, Some((known, counts))) if known == file => *counts,
        (Some(globs), _) => last.insert((file.clone(), globs.iter().any(|it| it.matches(file)))).1,
    };
    let (map, only) = (&report.manifest.map, &report.manifest.policy.only);
    let lacks_retried = only.as_ref().is_some_and(|ids| ids.len().max(1) > map.mutants.len());
    let mut omission = map.skipped.iter().find(|it| counts(&it.file)).cloned().map(Omission::File);
    omission = omission.or(lacks_retried.then_some(Omission::Retried));
    let (value, is_known) = match threshold.measure {
        Measure::Coverage(dimension) => {
            let coverage: Coverage = report.points().filter(|(it, _)| counts(it.file)).collect();
            let is_unrecorded = !report.manifest.artifact.has_coverage()
                || report.points().any(|(it, seen)| {
                    it.dimension == dimension
                        && *seen == Sighting::NotInstrumented
                        && counts(it.file)
                });
            if is_unrecorded && coverage[dimension].total() == 0 {
                omission = Some(Omission::Points);
            }
            (coverage[dimension].ratio(), coverage[dimension].unknown == 0)
        }
        measure => {
            let mut totals = Totals::default();
            report.mutants().filter(|(it, _)| counts(&it.file)).for_each(|(_, it)| totals.add(it));
            let viable = totals.killed + totals.survived + totals.no_coverage;
            let uncovered = Ratio::new(totals.no_coverage, viable);
            (if measure == Measure::Score { totals.score() } else { uncovered }, true)
        }
    };
    let outcome = match (value, threshold.measure) {
        _ if !report.complete || !is_known => CheckResult::Incomplete,
        _ if omission.is_some() => CheckResult::Failed,
        (None, _) => CheckResult::NotApplicable,
        (Some(share), Measure::NoCoverage) if share > threshold.limit => CheckResult::Failed,
        (Some(_), Measure::NoCoverage) => CheckResult::Met,
        (Some(value), _) if value < threshold.limit => CheckResult::Failed,
        (Some(_), _) => CheckResult::Met,
    };
    let value = value.filter(|_| outcome != CheckResult::Incomplete && omission.is_none());
    Check { threshold, value, outcome, omission }
}

impl Judgement {
    pub fn exit(&self) -> Exit {
        let any = |outcome| self.checks.iter().any(|check| check.outcome == outcome);
        if !self.complete || any(CheckResult::Incomplete) {
            Exit::Incomplete
        } else if any(CheckResult::Failed) {
            Exit::Threshold
        } else {
            Exit::Success
        }
    }
}

impl Check {
    pub(crate) fn passes(&self) -> bool {
        matches!(self.outcome, CheckResult::Met | CheckResult::NotApplicable)
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.checks[..] {
            _ if !self.complete => write!(f, "an incomplete report meets no threshold"),
            [] => write!(f, "no threshold is set"),
            checks => f.write_str(&Vec::from_iter(checks.iter().map(Check::to_string)).join("\n")),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Threshold { group, limit, measure } = &self.threshold;
        if let Some(group) = group {
            write!(f, "in group {}, ", printable_inline(group))?;
        }
        let (what, bound, beyond, why_none) = match measure {
            Measure::Score => {
                ("score".into(), "minimum", "below", "no mutant was killed or survived")
            }
            Measure::NoCoverage => {
                ("share with no coverage".into(), "maximum", "above", "no mutant could be tested")
            }
            Measure::Coverage(it) => {
                (format!("coverage of {}", it.label()), "minimum", "below", "there are none")
            }
        };
        if let Some(omission) = &self.omission {
            return write!(f, "the {bound} {what} of {limit} is not met: {omission}");
        }
        match (self.value.map(|value| beside(value, *limit)), self.outcome) {
            (Some(value), CheckResult::Met) => {
                write!(f, "the {what} of {value} meets the {bound} of {limit}")
            }
            (Some(value), _) => {
                write!(f, "the {what} of {value} is {beyond} the {bound} of {limit}")
            }
            (None, CheckResult::Incomplete) => {
                write!(f, "the {bound} {what} of {limit} is not met: not all is measured")
            }
            (None, _) => write!(f, "the {bound} {what} of {limit} is not applicable: {why_none}"),
        }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(SkippedFile { file, reason }) => {
                f.write_str(&printable_inline(&format!("{file} {reason}")))
            }
            Self::Points => f.write_str("this run cannot measure it"),
            Self::Retried => f.write_str(
                "there is no mutant to retry, or the code of one has changed; measure the project again",
            ),
        }
    }
}

/// With enough decimals that the value, rounded down, is seen on its own side of the limit.
fn beside(value: Ratio, limit: Ratio) -> String {
    let shown = |decimals: usize| format!("{value:.decimals$}");
    let is_fair =
        |text: &String| text.parse().is_ok_and(|it: Ratio| it.cmp(&limit) == value.cmp(&limit));
    let least = limit.to_string().split_once('.').map_or(1, |(_, rest)| rest.len() - "%".len());
    (least..16).map(shown).find(is_fair).unwrap_or_else(|| shown(least))
}
