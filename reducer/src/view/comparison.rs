//! A comparison, for a person and for a script.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use mutare_schema::{RelPath, Verdict};
use serde_json::json;

use super::diff::{Extent, checked_source, diff};
use super::terminal::{MOST_SHOWN, title};
use super::{BOLD, DIM, GREEN, RED, YELLOW, clip};
use crate::compare::{Change, Comparison, Differences, Lineage, Pair};
use crate::words::{LISTED, count, one_line};

const SETTING_WIDTH: usize = 1000;

/// `source` gives a file's text as it is on disk. Unless that is the new artifact's own, diffs show
/// only the mutated spans.
pub fn write_comparison(
    comparison: &Comparison,
    source: impl Fn(&RelPath) -> Option<String>,
    mut out: impl Write,
) -> io::Result<()> {
    let sections = [
        (Change::NewlySurviving, "Newly surviving", RED),
        (Change::NewlyUncovered, "Newly uncovered", YELLOW),
        (Change::NewlyKilled, "Newly killed", GREEN),
        (Change::Other, "Other changes", BOLD),
    ]
    .map(|(change, name, style)| (comparison.with(change), name, style.bold()));
    for (pairs, name, style) in sections.iter().filter(|(pairs, ..)| !pairs.is_empty()) {
        writeln!(out, "{style}{name} ({}){style:#}\n", pairs.len())?;
        let (shown, rest) = pairs.split_at(pairs.len().min(MOST_SHOWN));
        for in_file in shown.chunk_by(|a, b| a.mutant.file == b.mutant.file) {
            let artifact = &comparison.new.manifest.artifact;
            let text = checked_source(artifact, &in_file[0].mutant.file, &source);
            for pair in in_file {
                let diff = diff(pair.mutant, text.as_deref(), Extent::SHORT);
                write!(out, "{}  {}\n{diff}", title(pair.mutant), history(pair))?;
            }
        }
        if !rest.is_empty() {
            writeln!(out, "  {DIM}and {} more, with --json{DIM:#}", rest.len())?;
        }
        writeln!(out)?;
    }

    write_differences("Changed policy", &comparison.policy, &mut out)?;
    write_differences("Changed tools", &comparison.tools, &mut out)?;
    write_lineage(comparison, &mut out)?;
    let counts = sections[..3].iter().map(|(pairs, name, _)| format!("{} {name}", pairs.len()));
    writeln!(out, "{BOLD}{}{BOLD:#}", counts.collect::<Vec<_>>().join(", ").to_lowercase())
}

fn history(pair: &Pair) -> String {
    let now = pair.verdict.map(Verdict::in_full).unwrap_or_default();
    match pair.old {
        None => format!("new, {now}"),
        Some((_, was)) if pair.lineage == Lineage::SameId => format!("{} -> {now}", was.in_full()),
        Some((old, was)) => {
            let (id, file) = (old.id.short(), one_line(old.file.as_str()));
            format!("{} -> {now}, moved from {id} in {file}", was.in_full())
        }
    }
}

fn write_differences(name: &str, changed: &Differences, out: &mut impl Write) -> io::Result<()> {
    if changed.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}{name}{BOLD:#}")?;
    for (sign, style, settings) in [('-', RED, &changed.removed), ('+', GREEN, &changed.added)] {
        for (name, value) in settings {
            let setting = one_line(&clip(&format!("{name}: {value}"), SETTING_WIDTH));
            writeln!(out, "  {style}{sign} {setting}{style:#}")?;
        }
    }
    writeln!(out)
}

fn write_lineage(comparison: &Comparison, out: &mut impl Write) -> io::Result<()> {
    let [old, new] = [comparison.old, comparison.new].map(|report| report.identities.run.short());
    writeln!(out, "{BOLD}Lineage{BOLD:#} {DIM}from run {old} to run {new}{DIM:#}")?;
    for (name, report) in [("Old", comparison.old), ("New", comparison.new)] {
        let scope = crate::scope(&report.manifest.policy);
        scope
            .iter()
            .try_for_each(|scope| writeln!(out, "  {name} run: {}", scope.to_lowercase()))?;
    }
    let width = comparison.pairs.len().to_string().len();
    let kinds = [
        (Lineage::SameId, "same id"),
        (Lineage::MovedFile, "moved file"),
        (Lineage::New, "new"),
        (Lineage::Gone, "gone"),
        (Lineage::OutOfScope, "not compared, being outside the new run"),
    ];
    for (lineage, name) in kinds {
        let mut files = BTreeMap::<_, usize>::new();
        for pair in comparison.pairs.iter().filter(|pair| pair.lineage == lineage) {
            let from = pair.old.map(|(old, _)| &old.file).filter(|&from| *from != pair.mutant.file);
            *files.entry((from, &pair.mutant.file)).or_default() += 1;
        }
        if lineage != Lineage::OutOfScope || !files.is_empty() {
            writeln!(out, "  {:>width$} {name}", files.values().sum::<usize>())?;
        }
        let shown = match lineage {
            Lineage::SameId | Lineage::OutOfScope => continue,
            Lineage::MovedFile => files.len(),
            Lineage::New | Lineage::Gone => LISTED,
        };
        for ((from, to), &number) in files.iter().take(shown) {
            let from = from.map(|from| format!("{from} -> ")).unwrap_or_default();
            let (path, mutants) = (one_line(&format!("{from}{to}")), count(number, "mutant"));
            writeln!(out, "  {:width$}   {path}  {DIM}{mutants}{DIM:#}", "")?;
        }
        if let Some(more @ 1..) = files.len().checked_sub(shown) {
            writeln!(out, "  {:width$}   {DIM}and {}{DIM:#}", "", count(more, "more file"))?;
        }
    }
    Ok(())
}

/// Every pair, one a line. Buffers and flushes by itself.
pub fn write_comparison_json(comparison: &Comparison, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let [old, new] = [comparison.old, comparison.new].map(|report| report.identities.run);
    writeln!(out, "{{\n  \"old\": \"{old}\",\n  \"new\": \"{new}\",")?;
    write!(out, "  \"policy_changed\": {},\n  \"mutants\": [", !comparison.policy.is_empty())?;
    for (number, pair) in comparison.pairs.iter().enumerate() {
        let [old, new] = [pair.old, pair.verdict.map(|verdict| (pair.mutant, verdict))].map(|side| {
            let (it, verdict) = side?;
            Some(json!({"id": it.id, "file": it.file, "line": it.line, "verdict": verdict.code()}))
        });
        let entry =
            json!({"lineage": pair.lineage, "change": pair.change(), "old": old, "new": new});
        write!(out, "{}\n    {entry}", if number == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n  ]\n}}")?;
    out.flush()
}
