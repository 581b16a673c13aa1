//! Stryker's mutation testing report, schema version 2.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mutare_schema::{Mutant, MutantId, RelPath, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use super::ViewInput;

const LIMITS: &str = "Stryker's own score counts uncovered mutants against the suite, and mutare's \
                      does not. Thresholds and coverage dimensions are not expressed.";

/// The names by which the viewer colours source, each with the extensions of its files.
const LANGUAGES: [(&str, &str); 20] = [
    ("bash", "sh bash"),
    ("c", "c h"),
    ("cpp", "cpp cc cxx hpp hh"),
    ("csharp", "cs"),
    ("dart", "dart"),
    ("elixir", "ex exs"),
    ("go", "go"),
    ("groovy", "groovy"),
    ("java", "java"),
    ("javascript", "js mjs cjs jsx"),
    ("kotlin", "kt kts"),
    ("lua", "lua"),
    ("objectivec", "m mm"),
    ("php", "php"),
    ("python", "py"),
    ("ruby", "rb"),
    ("rust", "rs"),
    ("scala", "scala"),
    ("swift", "swift"),
    ("typescript", "ts mts cts tsx"),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Log<'a> {
    schema_version: &'static str,
    framework: Value,
    /// These only colour the viewer, and are its defaults.
    thresholds: Value,
    config: Value,
    files: BTreeMap<&'a RelPath, File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'a str,
    source: &'a str,
    mutants: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: MutantId,
    mutator_name: &'a str,
    replacement: &'a str,
    location: Location,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<String>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

/// From 1. The viewer counts UTF-16 units.
#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let report = input.report;
    let artifact = &report.manifest.artifact;
    let files = input.files().map(|file| {
        let source = input.source(file.path).unwrap_or_default();
        let breaks = source.match_indices('\n').map(|(offset, _)| offset + 1);
        let starts: Vec<_> = [0].into_iter().chain(breaks).collect();
        let position = |offset: u32| {
            let offset = source.floor_char_boundary(offset as usize);
            let line = starts.partition_point(|&start| start <= offset);
            Position { line, column: source[starts[line - 1]..offset].encode_utf16().count() + 1 }
        };
        let mutants = file.mutants().map(|(mutant, verdict)| entry(mutant, verdict, position));
        let language = language_of(file.path).unwrap_or(&artifact.language);
        (file.path, File { language, source, mutants: mutants.collect() })
    });
    let log = Log {
        schema_version: "2",
        framework: json!({"name": "mutare", "version": artifact.mutare}),
        thresholds: json!({"high": 80, "low": 60}),
        config: json!({"complete": report.complete, "limits": input.limits(LIMITS), "run": report.identities.run}),
        files: files.collect(),
    };
    serde_json::to_writer(&mut *out, &log)?;
    writeln!(out)
}

fn language_of(path: &RelPath) -> Option<&'static str> {
    let (_, extension) = path.as_str().rsplit_once('.')?;
    let has_it =
        |extensions: &str| extensions.split(' ').any(|it| it.eq_ignore_ascii_case(extension));
    LANGUAGES.into_iter().find(|(_, extensions)| has_it(extensions)).map(|(name, _)| name)
}

fn entry(mutant: &Mutant, verdict: Verdict, position: impl Fn(u32) -> Position) -> Entry<'_> {
    let (status, status_reason) = match verdict {
        Verdict::Killed => ("Killed", None),
        Verdict::Survived => ("Survived", None),
        Verdict::NoCoverage => ("NoCoverage", None),
        Verdict::Unviable => ("CompileError", None),
        Verdict::Excluded(reason) => ("Ignored", Some(reason.to_string())),
        Verdict::Unmeasured => ("Pending", Some(verdict.to_string())),
    };
    Entry {
        id: mutant.id,
        mutator_name: &mutant.operator,
        replacement: &mutant.replacement,
        location: Location { start: position(mutant.start), end: position(mutant.end) },
        status,
        status_reason,
    }
}
