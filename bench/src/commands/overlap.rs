//! Which of cargo-mutants' edits have an equal or finer mutant.

use std::fs;

use anyhow::{Context, Result};
use mutare_sandbox::Limits;
use serde::Deserialize;

use super::{Check, Workload};
use crate::likeness::{Edit, Likeness, likeness};
use crate::mutare::Mutare;
use crate::process;
use crate::report::{Mutant, Report, Verdict};
use crate::subject::{Checkout, Subject};
use crate::table::Table;

const LEAST_PERCENT: usize = 95;

/// An entry of `cargo mutants --list --json`.
#[derive(Deserialize)]
struct Listed {
    name: String,
    file: String,
    span: Span,
    replacement: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
    end: Position,
}

/// Both count from 1, and the column is in characters.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    NotCompiled,
    Unviable,
    Measured(Likeness),
    /// mutare has the mutant, and measures it only if a setting asks.
    Excluded,
    Lacking,
}

pub(crate) fn run(mutare: &Mutare, workload: &Workload) -> Result<Check> {
    let table = Table::start([
        "Subject",
        "Listed",
        "Not compiled",
        "Viable",
        "Equal",
        "Finer",
        "Bracketed",
        "Excluded here",
        "Lacking",
        "Matched",
    ]);
    let (mut check, mut lacking) = (Check::Passed, Vec::new());
    for name in &workload.subjects {
        let subject = Subject::obtain(name)?;
        let report = mutare.run(&subject, workload.jobs, &[])?.report;
        let checkout = subject.checkout()?;
        let mut list = process::cargo(checkout.root(), &["mutants", "--list", "--json"]);
        let listed: Vec<Listed> = serde_json::from_slice(&process::stdout(&mut list)?)
            .context("cannot read the list of mutants from cargo-mutants")?;
        process::time(&mut cargo_check(&checkout))?;
        let findings = listed.iter().map(|theirs| find(theirs, &report, &checkout));
        let findings = findings.collect::<Result<Vec<_>>>()?;

        let count = |wanted| findings.iter().filter(|finding| **finding == wanted).count();
        let viable = listed.len() - count(Finding::NotCompiled) - count(Finding::Unviable);
        let matched = viable - count(Finding::Lacking);
        let [equal, finer, bracketed] = [Likeness::Equal, Likeness::Finer, Likeness::Bracketed]
            .map(|likeness| count(Finding::Measured(likeness)));
        table.row([
            &subject,
            &listed.len(),
            &count(Finding::NotCompiled),
            &viable,
            &equal,
            &finer,
            &bracketed,
            &count(Finding::Excluded),
            &count(Finding::Lacking),
            &format!("{:.1}%", 100.0 * matched as f64 / viable as f64),
        ]);
        if viable == 0 || matched * 100 < viable * LEAST_PERCENT {
            check = Check::Failed;
        }
        let found = listed.into_iter().zip(findings).filter(|(_, it)| *it == Finding::Lacking);
        lacking.extend(found.map(|(theirs, _)| (name, theirs.name)));
    }
    let table = Table::start(["Subject", "Lacking"]);
    lacking.iter().for_each(|(subject, edit)| table.row([subject, edit]));
    Ok(check)
}

/// A match that mutare measured compiles as mutare's does. The compiler is asked about the rest.
fn find(theirs: &Listed, report: &Report, checkout: &Checkout) -> Result<Finding> {
    let path = checkout.root().join(&theirs.file);
    let source = fs::read_to_string(&path)?;
    let [start, end] = [&theirs.span.start, &theirs.span.end].map(|it| it.offset_in(&source));
    let span = start.zip(end).map(|(start, end)| start..end);
    let span = span.with_context(|| format!("{} lies outside its file", theirs.name))?;
    let edit = Edit { span: span.clone(), text: &theirs.replacement };

    let is_near =
        |it: &&Mutant| it.file == theirs.file && it.start <= span.end && span.start <= it.end;
    let near = || report.mutants.iter().filter(is_near);
    let matches = near().filter_map(|ours| {
        let our_edit = Edit { span: ours.start..ours.end, text: &ours.replacement };
        Some((likeness(&source, &edit, &our_edit)?, ours.verdict))
    });
    let is_not_compiled = |ours: &Mutant| {
        ours.reason.as_deref() == Some("not_compiled")
            && ours.start <= span.start
            && span.end <= ours.end
    };
    let if_viable = match matches.min_by_key(|(likeness, _)| *likeness) {
        _ if near().any(is_not_compiled) => return Ok(Finding::NotCompiled),
        Some((Likeness::Equal, Verdict::Unviable)) => return Ok(Finding::Unviable),
        Some((_, Verdict::Unviable)) | None => Finding::Lacking,
        Some((_, Verdict::Excluded)) => Finding::Excluded,
        Some((likeness, _)) => return Ok(Finding::Measured(likeness)),
    };

    fs::write(&path, [&source[..span.start], edit.text, &source[span.end..]].join(" "))?;
    let checked = process::process_group()?.run(&mut cargo_check(checkout), Limits::default())?;
    fs::write(&path, source)?;
    Ok(if checked.end.is_success() { if_viable } else { Finding::Unviable })
}

fn cargo_check(checkout: &Checkout) -> std::process::Command {
    let mut command = process::cargo(checkout.root(), &["check"]);
    command.env("RUSTFLAGS", "--cap-lints=allow");
    command
}

impl Position {
    fn offset_in(&self, source: &str) -> Option<usize> {
        let earlier = source.split_inclusive('\n').take(self.line.checked_sub(1)?);
        let start: usize = earlier.map(str::len).sum();
        let offsets = source[start..].char_indices().map(|(offset, _)| start + offset);
        offsets.chain([source.len()]).nth(self.column.checked_sub(1)?)
    }
}
