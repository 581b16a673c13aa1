//! `mutare show`.

use std::io::{self, Write};

use camino::Utf8PathBuf;
use clap::builder::NonEmptyStringValueParser;
use mutare_reducer::{Applied, Explanation, exclusions, list_line, merge_notes, one_line};
use mutare_schema::{
    AttemptId, Exit, Manifest, Mutant, Note, Notes, Ordinal, Reason, Verdict, printable,
    printable_inline,
};
use mutare_store::Store;
use serde::Serialize;

use crate::error::CliError;
use crate::lookup::{self, Found};
use crate::options::{Out, path};
use crate::out_folder::OutFolder;
use crate::output::{self, reader};
use crate::reproduce::{self, RunLocation};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A mutant's id, or the start of it; or a function, FILE:LINE or FILE:FIRST-LAST for all the mutants there
    #[arg(value_name = "MUTANT", value_parser = NonEmptyStringValueParser::new())]
    id: String,
    #[command(flatten)]
    out: Out,
    /// Where the workers left their notes, if the report came from `mutare-reduce`
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// The project [default: where the run found it, or else here]
    #[arg(long, value_name = "DIR", value_parser = path)]
    source: Option<Utf8PathBuf>,
    /// Print an array of the mutants as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn show(arguments: &Arguments) -> Result<Exit, CliError> {
    let folder = &arguments.out.folder;
    let out = OutFolder::at(folder)?;
    let root = out.source(arguments.source.as_deref());
    let Found { folder: out, report, mutants } = lookup::find(&arguments.id, &out)?;
    let run = report.identities.run;
    let notes = match &arguments.store {
        Some(location) => {
            let store = Store::open(location)?;
            let notes = merge_notes(run, store.notes(run)?);
            if notes.attempts.is_empty() {
                tracing::warn!("{store} holds no notes of run {}", run.short());
            }
            Some(notes)
        }
        None => out.notes()?,
    };
    let (config, findings) = (out.config(), out.findings(&report));
    let location = RunLocation { root: Some(&root), config: config.as_deref(), out: Some(folder) };
    let shown = |ordinal: Ordinal| {
        let mutant = &report.manifest.map[ordinal];
        let (id, attempt) = (mutant.id.short(), AttemptId::new(run, mutant.id));
        let finding = findings.iter().find(|it| it.mutants.iter().any(|it| it.id == id));
        let entries = || finding.into_iter().flat_map(|it| &it.mutants);
        let (own, verdict) = (entries().find(|it| it.id == id), report.verdicts[ordinal.index()]);
        Shown {
            ordinal,
            mutant,
            verdict: verdict.code(),
            reason: verdict.reason(),
            explanation: own.map(|it| it.explanation),
            nearest_tests: own.map_or(&[], |it| &it.nearest_tests),
            same_finding: entries().map(|it| &*it.id).filter(|it| *it != id).collect(),
            attempt: notes
                .iter()
                .flat_map(|notes| &notes.attempts)
                .find(|note| note.attempt == attempt),
            retry: reproduce::command(&id, &report.manifest, &location),
        }
    };
    let all = Vec::from_iter(mutants.into_iter().map(shown));
    output::print(|stdout| {
        if arguments.json {
            return writeln!(stdout, "{}", serde_json::to_string_pretty(&all)?);
        }
        let verdict = |it: &Shown| report.verdicts[it.ordinal.index()];
        let is_settled = |it: &&Shown| {
            all.len() > 1 && matches!(verdict(it), Verdict::Killed | Verdict::Unviable)
        };
        let (settled, open): (Vec<_>, Vec<_>) = all.iter().partition(is_settled);
        for shown in &settled {
            writeln!(stdout, "{}: {}", list_line(shown.mutant), verdict(shown))?;
        }
        for (position, shown @ Shown { ordinal, mutant, .. }) in (settled.len()..).zip(open) {
            let place =
                format!("{}:{}:{} in {}", mutant.file, mutant.line, mutant.column, mutant.item);
            let (place, operator) = (one_line(&place), printable_inline(&mutant.operator));
            writeln!(
                stdout,
                "{}{place} ({operator})\nmutant {}\n",
                if position > 0 { "\n" } else { "" },
                mutant.id
            )?;
            mutare_reducer::write_diff(
                mutant,
                &report.manifest.artifact,
                reader(&root),
                &mut *stdout,
            )?;
            let verdict = report.verdicts[ordinal.index()];
            writeln!(stdout, "\nverdict: {}", explain(verdict))?;
            write_exclusions(&report.manifest, mutant, stdout)?;
            write_advice(shown, stdout)?;
            match (shown.attempt, verdict) {
                (Some(note), _) => write_note(note, stdout)?,
                (None, Verdict::Killed | Verdict::Survived) if arguments.store.is_none() => {
                    writeln!(
                        stdout,
                        "its tests are in the workers' notes; give --store to see them"
                    )?
                }
                (None, _) => {}
            }
            notes.iter().try_for_each(|notes| write_reuse(notes, *ordinal, stdout))?;
            writeln!(stdout, "\nTo try it again:\n  {}", printable(&shown.retry))?;
        }
        Ok(())
    })?;
    Ok(Exit::Success)
}

/// All that is known of one mutant.
#[derive(Serialize)]
struct Shown<'a> {
    #[serde(skip)]
    ordinal: Ordinal,
    #[serde(flatten)]
    mutant: &'a Mutant,
    verdict: &'static str,
    reason: Option<Reason>,
    explanation: Option<Explanation>,
    nearest_tests: &'a [String],
    same_finding: Vec<&'a str>,
    attempt: Option<&'a Note>,
    retry: String,
}

fn write_advice(shown: &Shown, out: &mut dyn Write) -> io::Result<()> {
    shown.explanation.iter().try_for_each(|it| writeln!(out, "why: {it}"))?;
    shown
        .nearest_tests
        .iter()
        .try_for_each(|it| writeln!(out, "nearest test: {}", printable_inline(it)))?;
    if shown.explanation.is_some() {
        writeln!(out, "if no test can kill it: give its id and a note to `mutare equivalent`")?;
    }
    match &shown.same_finding[..] {
        [] => Ok(()),
        others => writeln!(out, "one test may also kill: {}", printable_inline(&others.join(" "))),
    }
}

fn explain(verdict: Verdict) -> String {
    match verdict {
        Verdict::Killed | Verdict::Unmeasured => verdict.to_string(),
        Verdict::Survived => format!("{verdict}: tests reach it, and all pass"),
        Verdict::NoCoverage => format!("{verdict}: no test reaches it"),
        Verdict::Unviable => format!("{verdict}: the edit does not compile"),
        Verdict::Excluded(reason) => format!("{verdict}: {reason}\n{}", reason.meaning()),
    }
}

fn write_exclusions(manifest: &Manifest, mutant: &Mutant, out: &mut dyn Write) -> io::Result<()> {
    for Applied { rule, mutants, .. } in exclusions(manifest) {
        if mutants.iter().any(|&ordinal| manifest.map[ordinal].id == mutant.id) {
            let note = rule.note().map(|note| format!(": {note}")).unwrap_or_default();
            let about = format!("{rule} ({}{note})", rule.reason());
            writeln!(out, "excluded by: {}", printable_inline(&about))?;
        }
    }
    Ok(())
}

fn write_reuse(notes: &Notes, mutant: Ordinal, out: &mut dyn Write) -> io::Result<()> {
    match notes.again.iter().find(|(_, mutants)| mutants.contains(&mutant)) {
        Some((why, _)) => writeln!(out, "measured again: {}", one_line(why)),
        None if notes.reused.contains(&mutant) => {
            writeln!(out, "reused: nothing that it depends on has changed")
        }
        None => Ok(()),
    }
}

fn write_note(note: &Note, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "tests run: {}", note.test_count)?;
    note.tests.iter().try_for_each(|test| writeln!(out, "  {}", one_line(test)))?;
    if let Some(more @ 1..) = (note.test_count as usize).checked_sub(note.tests.len()) {
        writeln!(out, "  and {more} more")?;
    }
    match (note.alike, note.test_count, &note.kill) {
        (Some(alike), 0, _) => writeln!(
            out,
            "no test has an input that separates it from the original: it computes the same values in all {alike} that reach it"
        )?,
        (Some(alike), _, None) => writeln!(
            out,
            "none of those asserts on the difference, and {alike} more reach it with no input that makes one"
        )?,
        _ => {}
    }
    note.flaky.iter().try_for_each(|test| writeln!(out, "flaky: {}", printable_inline(test)))?;
    note.doubt
        .iter()
        .try_for_each(|doubt| writeln!(out, "in doubt: {}", printable_inline(doubt)))?;
    if let Some(kill) = &note.kill {
        writeln!(out, "killed by: {} ({})", printable_inline(&kill.test), kill.cause)?;
        printable(kill.output.trim()).lines().try_for_each(|line| writeln!(out, "  | {line}"))?;
    }
    Ok(())
}
