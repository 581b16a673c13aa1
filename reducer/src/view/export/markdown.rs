//! A summary for a pull request's comment or a job's page.

use std::cmp::Reverse;
use std::io::{self, Write};

use mutare_schema::{Mutant, Report, Totals, printable_inline};

use super::ViewInput;
use super::words::{percentage, score};
use crate::view::clip;
use crate::view::coverage::traps_apart;
use crate::view::diff::plain_diff;
use crate::words::count;
use crate::{Applied, Check, CheckResult, Finding, FindingKind, exclusions};

// Together, these limits stay under the 65,536 characters of a comment.
const SURVIVOR_BYTES: usize = 30_000;
const LIST_BYTES: usize = 6_000;
const NAME_WIDTH: usize = 200;

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let report = input.report;
    let Totals { killed, survived, no_coverage, unviable, excluded, unmeasured } = report.totals;
    writeln!(out, "## Mutation testing\n\n**{}**\n", score(&report.totals))?;
    input.scope().iter().try_for_each(|scope| writeln!(out, "{scope}\n"))?;
    if !report.complete {
        writeln!(out, "❌ The report is incomplete, so it meets no threshold.\n")?;
    }
    if !input.checks().is_empty() {
        writeln!(out, "{}", as_many_as_fit(input.checks().iter().map(threshold), LIST_BYTES))?;
    }
    writeln!(out, "| Killed | Survived | No coverage | Unviable | Excluded | Unmeasured |")?;
    writeln!(out, "|--:|--:|--:|--:|--:|--:|")?;
    writeln!(
        out,
        "| {killed} | {survived} | {no_coverage} | {unviable} | {excluded} | {unmeasured} |\n"
    )?;

    dimensions(report, out)?;

    let findings = input.findings;
    let (unreached, survivors): (Vec<_>, Vec<_>) =
        findings.ranked.iter().partition(|it| it.kind == FindingKind::Unreached);
    if !survivors.is_empty() {
        writeln!(
            out,
            "### Survived\n\nEach of these asks for one more test. The worst come first.\n"
        )?;
        let diffs = survivors.iter().map(|finding| survivor(input, finding));
        write!(out, "{}", as_many_as_fit(diffs, SURVIVOR_BYTES))?;
    }
    let line = |it: &&Finding| {
        format!("- {}: {}\n", place(findings.mutant(it.lead())), count(it.mutants.len(), "mutant"))
    };
    fold("No coverage", "", unreached.iter().map(line), out)?;

    let mut files: Vec<_> = input.files().map(|file| (file.path, file.totals())).collect();
    files.sort_by_key(|(_, totals)| Reverse((totals.survived, totals.no_coverage)));
    let rows = files.iter().map(|(path, totals)| {
        let Totals { killed, survived, no_coverage, .. } = totals;
        let (path, score) = (cell(path.as_str()), percentage(totals));
        format!("| {path} | {score} | {killed} | {survived} | {no_coverage} |\n")
    });
    let heading = "| File | Score | Killed | Survived | No coverage |\n|---|--:|--:|--:|--:|\n";
    fold("Files", heading, rows, out)?;

    let mut applied = exclusions(&report.manifest);
    applied.sort_by_key(|exclusion| !exclusion.is_stale);
    let title = match applied.iter().filter(|exclusion| exclusion.is_stale).count() {
        0 => "Exclusions".to_owned(),
        stale => format!("Exclusions ({stale} stale)"),
    };
    fold(&title, "", applied.iter().map(exclusion), out)?;

    let lack = match input.missing_source() {
        Some(_) => " Some source was not at hand, so its diffs show only the mutated spans.",
        None => "",
    };
    let run = report.identities.run.short();
    writeln!(out, "Run `{run}`. This is a summary; `report.json` lists every mutant.{lack}")
}

fn threshold(check: &Check) -> String {
    let sign = match check.outcome {
        CheckResult::Met => '✅',
        CheckResult::NotApplicable => '➖',
        CheckResult::Failed | CheckResult::Incomplete => '❌',
    };
    // The sentence is written without the group's name, which is users' text.
    let mut nameless = check.clone();
    let group = nameless.threshold.group.take().map(|name| format!("in group {}, ", code(&name)));
    format!("- {sign} {}{nameless}\n", group.unwrap_or_default())
}

fn exclusion(Applied { rule, mutants, is_stale }: &Applied) -> String {
    let effect =
        if *is_stale { "**matches no mutant**".into() } else { count(mutants.len(), "mutant") };
    format!("- {} as {}: {effect}\n", code(&rule.to_string()), code(rule.reason()))
}

fn dimensions(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let coverage = report.coverage();
    if coverage.is_empty() {
        return writeln!(out, "Coverage dimensions: not applicable.\n");
    }
    writeln!(out, "| Coverage | Reached | Of | |\n|---|--:|--:|--:|")?;
    for (dimension, tally) in coverage.iter() {
        let figure = match tally.ratio() {
            Some(ratio) => format!("{ratio:.1}"),
            None if tally.unknown > 0 => format!("{} unknown", tally.unknown),
            None => "not applicable".to_owned(),
        };
        writeln!(out, "| {} | {} | {} | {figure} |", dimension.label(), tally.hit, tally.total())?;
    }
    traps_apart(report).iter().try_for_each(|it| writeln!(out, "\nTraps: {it}."))?;
    writeln!(out)
}

fn survivor(input @ ViewInput { findings, .. }: &ViewInput, finding: &Finding) -> String {
    let mutant = findings.mutant(finding.lead());
    // No line of a diff can close the fence, since each starts with its sign.
    let diff = plain_diff(mutant, input.source(&mutant.file));
    let (operator, id) = (code(&mutant.operator), mutant.id.short());
    let others =
        Some(finding.mutants.len() - 1).filter(|it| *it > 0).map(|it| format!(" and {it} more"));
    let tests = Vec::from_iter(findings.nearest_tests(finding.lead()).into_iter().map(code));
    let tests = (!tests.is_empty()).then(|| format!(" Nearest tests: {}.", tests.join(", ")));
    let why = format!("Why: {}.{}", findings.explain(finding.lead()), tests.unwrap_or_default());
    format!(
        "{} · {operator} · `{id}`{}\n```diff\n{diff}```\n{why}\n\n",
        place(mutant),
        others.unwrap_or_default()
    )
}

fn place(mutant: &Mutant) -> String {
    let line = code(&format!("{}:{}", mutant.file, mutant.line));
    match mutant.item.as_str() {
        Mutant::TOP_LEVEL => line,
        item => format!("{line} in {}", code(item)),
    }
}

/// A section that starts closed, if it has any entry.
fn fold(
    title: &str,
    heading: &str,
    entries: impl ExactSizeIterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    if entries.len() == 0 {
        return Ok(());
    }
    let entries = as_many_as_fit(entries, LIST_BYTES);
    writeln!(out, "<details><summary>{title}</summary>\n\n{heading}{entries}\n</details>\n")
}

fn as_many_as_fit(entries: impl ExactSizeIterator<Item = String>, bytes: usize) -> String {
    let (mut text, all) = (String::new(), entries.len());
    for (shown, entry) in entries.enumerate() {
        if text.len() + entry.len() > bytes {
            return format!("{text}\nAnd {} more.\n\n", all - shown);
        }
        text += &entry;
    }
    text
}

/// Users' text. Only in a code span does it make no link, mention or markup.
fn code(text: &str) -> String {
    let text = printable_inline(&clip(text, NAME_WIDTH));
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}
