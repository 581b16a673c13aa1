//! `mutare show`.

use std::io::{self, Write};

use mutare_reducer::{Applied, exclusions, one_line};
use mutare_schema::{
    AttemptId, Exit, Manifest, Mutant, Note, Report, Verdict, printable, printable_inline,
};
use mutare_store::Store;

use super::run::gather_notes;
use crate::arguments::Show;
use crate::error::CliError;
use crate::output::{self, OutFolder, reader};
use crate::reproduce::{self, Whereabouts};
use crate::retry::KEPT;

pub(super) fn show(arguments: &Show) -> Result<Exit, CliError> {
    let (folder, id) = (&arguments.out.folder, arguments.id.to_lowercase());
    let kept = folder.join(KEPT);
    let (mut out, kept) = (OutFolder(folder), OutFolder(&kept));
    let root = out.source(arguments.source.as_deref());
    let mut report = out.report()?;
    if kept.has_report() && !report.mutants().any(|(mutant, _)| mutant.id.starts_with(&id)) {
        tracing::info!("the last run retried other mutants, so this is from {}", kept.0);
        (report, out) = (kept.report()?, kept);
    }
    let (mutant, verdict) = find(&report, &id)?;
    let run = report.identities.run;
    let notes = match &arguments.store {
        Some(location) => Some(gather_notes(&Store::open(location)?, run)?),
        None => out.notes()?,
    };
    let attempt = AttemptId::new(run, mutant.id);
    let note = notes.iter().flat_map(|notes| &notes.attempts).find(|note| note.attempt == attempt);
    let config = out.config();
    let whereabouts = Whereabouts { root: &root, config: config.as_deref(), out: folder };
    let command = reproduce::command(mutant.id, &report.manifest, &whereabouts);

    output::print(|stdout| {
        let place = format!("{}:{}:{} in {}", mutant.file, mutant.line, mutant.column, mutant.item);
        writeln!(
            stdout,
            "{} ({})\nmutant {}\n",
            one_line(&place),
            printable_inline(&mutant.operator),
            mutant.id
        )?;
        mutare_reducer::write_diff(mutant, &report.manifest.artifact, reader(&root), &mut *stdout)?;
        writeln!(stdout, "\nverdict: {}", explain(verdict))?;
        write_exclusions(&report.manifest, mutant, stdout)?;
        match (note, verdict) {
            (Some(note), _) => write_note(note, stdout)?,
            (None, Verdict::Killed | Verdict::Survived) => {
                writeln!(stdout, "its tests are in the workers' notes; give --store to see them")?
            }
            (None, _) => {}
        }
        writeln!(stdout, "\nTo try it again:\n  {}", printable(&command))
    })?;
    Ok(Exit::Success)
}

fn find<'a>(report: &'a Report, id: &str) -> Result<(&'a Mutant, Verdict), CliError> {
    let found: Vec<_> = report.mutants().filter(|(mutant, _)| mutant.id.starts_with(id)).collect();
    match found[..] {
        [only] => Ok(only),
        [] => Err(CliError::Usage(format!("the report has no mutant {id}"))),
        _ => Err(CliError::Usage(format!(
            "{} mutants start with `{id}`; give more of the id",
            found.len()
        ))),
    }
}

fn explain(verdict: Verdict) -> String {
    match verdict {
        Verdict::Killed | Verdict::Unmeasured => verdict.to_string(),
        Verdict::Survived => format!("{verdict}: tests reach it, and all pass"),
        Verdict::NoCoverage => format!("{verdict}: no test reaches it"),
        Verdict::Unviable => format!("{verdict}: the edit does not compile"),
        Verdict::Excluded(reason) => format!("{}: {reason}", verdict.code()),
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
