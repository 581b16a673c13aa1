//! `mutare show`.

use std::io::{self, Write};

use camino::Utf8PathBuf;
use clap::builder::NonEmptyStringValueParser;
use mutare_reducer::{Applied, exclusions, merge_notes, one_line};
use mutare_schema::{
    AttemptId, Exit, Manifest, Mutant, Note, Notes, Ordinal, Report, Verdict, printable,
    printable_inline,
};
use mutare_store::Store;

use crate::error::CliError;
use crate::options::{Out, path};
use crate::out_folder::OutFolder;
use crate::output::{self, reader};
use crate::reproduce::{self, RunLocation};
use crate::retry::starting_with;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A mutant's id, or the start of it
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    id: String,
    #[command(flatten)]
    out: Out,
    /// Where the workers left their notes, if the report came from `mutare-reduce`
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// The project [default: where the run found it, or else here]
    #[arg(long, value_name = "DIR", value_parser = path)]
    source: Option<Utf8PathBuf>,
}

pub(super) fn show(arguments: &Arguments) -> Result<Exit, CliError> {
    let folder = &arguments.out.folder;
    let out = OutFolder::at(folder)?;
    let root = out.source(arguments.source.as_deref());
    let (out, report, ordinal) = find(&arguments.id, out)?;
    let (mutant, verdict) = (&report.manifest.map[ordinal], report.verdicts[ordinal.index()]);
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
    let attempt = AttemptId::new(run, mutant.id);
    let note = notes.iter().flat_map(|notes| &notes.attempts).find(|note| note.attempt == attempt);
    let config = out.config();
    let location = RunLocation { root: &root, config: config.as_deref(), out: folder };
    let command = reproduce::command(mutant.id, &report.manifest, &location);

    output::print(|stdout| {
        let place = format!("{}:{}:{} in {}", mutant.file, mutant.line, mutant.column, mutant.item);
        let (place, operator) = (one_line(&place), printable_inline(&mutant.operator));
        writeln!(stdout, "{place} ({operator})\nmutant {}\n", mutant.id)?;
        mutare_reducer::write_diff(mutant, &report.manifest.artifact, reader(&root), &mut *stdout)?;
        writeln!(stdout, "\nverdict: {}", explain(verdict))?;
        write_exclusions(&report.manifest, mutant, stdout)?;
        match (note, verdict) {
            (Some(note), _) => write_note(note, stdout)?,
            (None, Verdict::Killed | Verdict::Survived) if arguments.store.is_none() => {
                writeln!(stdout, "its tests are in the workers' notes; give --store to see them")?
            }
            (None, _) => {}
        }
        notes.iter().try_for_each(|notes| write_reuse(notes, ordinal, stdout))?;
        writeln!(stdout, "\nTo try it again:\n  {}", printable(&command))
    })?;
    Ok(Exit::Success)
}

/// In the folder's report, or else in the one that a retry keeps, even if that retry failed.
fn find(id: &str, out: OutFolder) -> Result<(OutFolder, Report, Ordinal), CliError> {
    let kept = Some(out.kept()).filter(OutFolder::has_report);
    let last = Some(out).filter(|out| out.has_report() || kept.is_none());
    for (out, is_kept) in last.map(|it| (it, false)).into_iter().chain(kept.map(|it| (it, true))) {
        let report = out.report()?;
        if let Some(mutant) = starting_with(id, &report.manifest.map)? {
            if is_kept {
                tracing::info!("the last run was a retry, so this is from {}", out.path());
            }
            return Ok((out, report, mutant));
        }
    }
    Err(CliError::Usage(format!("the report has no mutant {id}")))
}

fn explain(verdict: Verdict) -> String {
    match verdict {
        Verdict::Killed | Verdict::Unmeasured => verdict.to_string(),
        Verdict::Survived => format!("{verdict}: tests reach it, and all pass"),
        Verdict::NoCoverage => format!("{verdict}: no test reaches it"),
        Verdict::Unviable => format!("{verdict}: the edit does not compile"),
        Verdict::Excluded(reason) => format!("{verdict}: {reason}"),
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
