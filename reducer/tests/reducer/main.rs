mod auditing;
mod comparing;
mod exports;
mod findings;
mod gaps;
mod judging;
mod merging;
mod notes;
mod omissions;
mod pictures;
mod points;
mod probes;
mod properties;
mod showcase;
mod views;

use std::io;

use mutare_reducer::{
    Detail, Findings, Format, Options, Reducer, Reduction, Rejection, ViewInput, judge,
};
use mutare_schema::{
    Document, Manifest, Ordinal, Partial, RelPath, Report, Shard, Split, Verdict, samples,
};

/// Reduces documents named `a`, `b`, `c` and so on.
fn reduce_with(options: Options, documents: &[Vec<u8>]) -> Result<Reduction, Rejection> {
    let mut reducer = Reducer::new(options);
    for (name, bytes) in ('a'..).zip(documents) {
        reducer.add(&name.to_string(), bytes);
    }
    reducer.finish()
}

fn reduce(documents: &[Vec<u8>]) -> Result<Reduction, Rejection> {
    reduce_with(Options::default(), documents)
}

/// A whole shard of a matrix.
fn shard(manifest: &Manifest, shard: &str) -> Vec<u8> {
    samples::partial(manifest, shard.parse().unwrap()).encode()
}

fn partial(
    manifest: &Manifest,
    split: Split,
    shard: Shard,
    verdicts: &[(u32, Verdict)],
) -> Partial {
    let verdicts = verdicts.iter().map(|&(attempt, verdict)| (Ordinal(attempt), verdict)).collect();
    Partial::new(manifest.identities(), shard, split, verdicts, &manifest.encode())
}

/// Some verdicts of an unsharded run.
fn some(manifest: &Manifest, verdicts: &[(u32, Verdict)]) -> Vec<u8> {
    partial(manifest, Split::Matrix, Shard::WHOLE, verdicts).encode()
}

/// A report whose mutants all have one verdict.
fn all(mutants: usize, verdict: Verdict) -> Report {
    Report::new(samples::manifest(mutants), vec![verdict; mutants])
}

fn raw(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn plain(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    anstream::adapter::strip_str(&raw(write)).to_string()
}

/// With each colour code spelt out, for a snapshot.
fn coloured(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let names =
        [(0, "/"), (1, "b"), (2, "dim"), (31, "red"), (32, "green"), (33, "yellow"), (36, "cyan")];
    let spell =
        |text: String, (code, name)| text.replace(&format!("\x1b[{code}m"), &format!("‹{name}›"));
    names.into_iter().fold(raw(write), spell)
}

fn view(
    format: Format,
    report: &Report,
    source: impl Fn(&RelPath) -> Option<String>,
    prefix: Option<&str>,
) -> String {
    let (judgement, prefix) = (judge(report, Default::default()), prefix.map(samples::path));
    let plan = showcase::plan(report);
    let findings = Findings::new(report, plan.as_ref());
    let mut input = ViewInput::new(&findings, &judgement, prefix.as_ref());
    input.read_source(source);
    raw(|out| format.write(&input, out))
}

fn write_terminal(
    report: &Report,
    source: impl Fn(&RelPath) -> Option<String>,
    out: impl io::Write,
) -> io::Result<()> {
    mutare_reducer::write_terminal(
        &Findings::new(report, showcase::plan(report).as_ref()),
        Detail::All,
        source,
        out,
    )
}
