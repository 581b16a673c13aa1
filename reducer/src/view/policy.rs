//! What the policy adds to the terminal's summary and to `report.json`.

use std::io::{self, Write};

use mutare_schema::{
    Demands, Exclusion, MutantId, Ratio, RelPath, Report, SkippedFile, printable_inline,
};
use serde::Serialize;

use super::{BOLD, DIM, YELLOW};
use crate::words::{count, one_line};
use crate::{Applied, Check, Rule, exclusions, judge};

/// Stale exclusions are shown in addition.
const MOST_SHOWN: usize = 20;

pub(super) fn write_exclusions(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let all = exclusions(&report.manifest);
    let stale = all.iter().filter(|it| it.is_stale);
    let active: Vec<_> = all.iter().filter(|it| !it.mutants.is_empty()).collect();
    let shown: Vec<_> = active.iter().copied().take(MOST_SHOWN).chain(stale).collect();
    if !shown.is_empty() {
        writeln!(out, "{BOLD}Exclusions{BOLD:#}{DIM}: these mutants are not measured{DIM:#}\n")?;
        for Applied { rule, mutants, is_stale } in shown {
            let effect = match is_stale {
                true => format!("{YELLOW}stale: it matches no mutant{YELLOW:#}"),
                false => count(mutants.len(), "mutant"),
            };
            let note = rule.note().map(|note| format!("  {DIM}{}{DIM:#}", printable_inline(note)));
            let (target, reason) = (one_line(&rule.to_string()), printable_inline(rule.reason()));
            writeln!(out, "  {target}  {reason}  {effect}{}", note.unwrap_or_default())?;
        }
        if let Some(more @ 1..) = active.len().checked_sub(MOST_SHOWN) {
            writeln!(out, "  {DIM}and {more} more, in report.json{DIM:#}")?;
        }
        writeln!(out)?;
    }
    let skipped = &report.manifest.map.skipped;
    if !skipped.is_empty() {
        writeln!(out, "{BOLD}Skipped{BOLD:#}{DIM}: these files are not measured{DIM:#}\n")?;
        for SkippedFile { file, reason } in skipped {
            writeln!(out, "  {}", printable_inline(&format!("{file} {reason}")))?;
        }
        writeln!(out)?;
    }
    let quarantine = &report.manifest.policy.quarantine;
    if !quarantine.is_empty() {
        writeln!(out, "{BOLD}Quarantine{BOLD:#}{DIM}: these tests do not run{DIM:#}\n")?;
        quarantine.iter().try_for_each(|tests| writeln!(out, "  {}", one_line(&tests.0)))?;
        writeln!(out)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct ExclusionEntry<'a> {
    #[serde(flatten)]
    rule: RuleEntry<'a>,
    stale: bool,
    mutants: Vec<MutantId>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RuleEntry<'a> {
    Policy(&'a Exclusion),
    Inline { file: &'a RelPath, line: u32, note: &'a str, reason: &'a str },
}

#[derive(Serialize)]
struct ThresholdEntry<'a> {
    group: Option<&'a str>,
    measure: &'a str,
    limit: Ratio,
    value: Option<Ratio>,
    outcome: &'a str,
}

/// Whole members of the report's object, each with its comma. Empty members are left out.
pub(super) fn write_members(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (map, policy) = (&report.manifest.map, &report.manifest.policy);
    let list = |name, entries: Vec<String>| {
        let member = format!("  \"{name}\": [\n    {}\n  ],\n", entries.join(",\n    "));
        if entries.is_empty() { "".to_owned() } else { member }
    };
    if policy.is_scoped() {
        let scope = serde_json::json!({"lines": policy.lines, "mutants": policy.only});
        writeln!(out, "  \"scope\": {scope},")?;
    }
    let threshold = |Check { threshold, value, outcome, .. }: &Check| {
        let (group, measure) = (threshold.group.as_deref(), threshold.measure.code());
        let (limit, value, outcome) = (threshold.limit, *value, outcome.into());
        serde_json::to_string(&ThresholdEntry { group, measure, limit, value, outcome })
    };
    let exclusion = |Applied { rule, mutants, is_stale }: &Applied| {
        let rule = match *rule {
            Rule::Policy(exclusion) => RuleEntry::Policy(exclusion),
            Rule::Inline(skip) => {
                let (file, line, note) = (&skip.file, skip.line, &skip.note);
                RuleEntry::Inline { file, line, note, reason: rule.reason() }
            }
        };
        let mutants = mutants.iter().map(|&mutant| map[mutant].id).collect();
        serde_json::to_string(&ExclusionEntry { rule, stale: *is_stale, mutants })
    };
    let members: [(_, Result<_, _>); 4] = [
        ("thresholds", judge(report, Demands::default()).checks.iter().map(threshold).collect()),
        ("exclusions", exclusions(&report.manifest).iter().map(exclusion).collect()),
        ("skipped", map.skipped.iter().map(serde_json::to_string).collect()),
        ("quarantine", policy.quarantine.iter().map(serde_json::to_string).collect()),
    ];
    members
        .into_iter()
        .try_for_each(|(name, entries)| out.write_all(list(name, entries?).as_bytes()))
}
