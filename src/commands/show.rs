//! `mutare show`.

use std::io::{self, Write};

use mutare_schema::{AttemptId, Exit, Mutant, Note, Report, Verdict, printable, printable_inline};
use mutare_store::Store;

use super::run::gather_notes;
use crate::arguments::Show;
use crate::error::CliError;
use crate::output::{self, OutFolder, reader};

pub(super) fn show(arguments: &Show) -> Result<Exit, CliError> {
    let out = OutFolder(&arguments.out.folder);
    let report = out.report()?;
    let (mutant, verdict) = find(&report, &arguments.id.to_lowercase())?;
    let run = report.identities.run;
    let notes = match &arguments.store {
        Some(location) => Some(gather_notes(&Store::open(location)?, run)?),
        None => out.notes()?,
    };
    let attempt = AttemptId::new(run, mutant.id);
    let note = notes.iter().flat_map(|notes| &notes.attempts).find(|note| note.attempt == attempt);
    let root = out.source(arguments.source.as_deref());

    output::print(|stdout| {
        let place = format!("{}:{}:{} in {}", mutant.file, mutant.line, mutant.column, mutant.item);
        writeln!(
            stdout,
            "{} ({})\nmutant {}\n",
            printable_inline(&place),
            printable_inline(&mutant.operator),
            mutant.id
        )?;
        mutare_reducer::write_diff(mutant, &report.manifest.artifact, reader(&root), &mut *stdout)?;
        writeln!(stdout, "\nverdict: {}", explain(verdict))?;
        match (note, verdict) {
            (Some(note), _) => write_note(note, stdout)?,
            (None, Verdict::Killed | Verdict::Survived) => {
                writeln!(stdout, "its tests are in the workers' notes; give --store to see them")?
            }
            (None, _) => {}
        }
        writeln!(
            stdout,
            "\nTo reproduce it, make the edit above (bytes {}..{} of the file) and run the project's tests.",
            mutant.start, mutant.end
        )
    })?;
    Ok(Exit::Success)
}

fn find<'a>(report: &'a Report, id: &str) -> Result<(&'a Mutant, Verdict), CliError> {
    let found: Vec<_> =
        report.mutants().filter(|(mutant, _)| mutant.id.to_string().starts_with(id)).collect();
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

fn write_note(note: &Note, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "tests run: {}", note.test_count)?;
    note.tests.iter().try_for_each(|test| writeln!(out, "  {}", printable_inline(test)))?;
    if let Some(more @ 1..) = (note.test_count as usize).checked_sub(note.tests.len()) {
        writeln!(out, "  and {more} more")?;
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
