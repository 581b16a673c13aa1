//! SARIF 2.1.0, as code scanning takes it.

use std::io::{self, Write};

use mutare_schema::{Digest, Manifest, Mutant, Ordinal, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::ViewInput;
use super::words::{advice, outcome, score};

/// GitHub keeps no more of a run.
const MOST_RESULTS: usize = 5_000;
const IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const LIMITS: &str = "Only mutants that survived or have no coverage are results. Other verdicts, \
                      thresholds and coverage dimensions are not expressed.";

struct Rule {
    verdict: Verdict,
    level: &'static str,
    title: &'static str,
    help: &'static str,
}

const RULES: [Rule; 2] = [
    Rule {
        verdict: Verdict::Survived,
        level: "warning",
        title: "A mutant survived",
        help: "Tests reach this code and still pass when it is changed. Add an assertion that \
               tells the two apart, and check it with `mutare run --mutant ID`.",
    },
    Rule {
        verdict: Verdict::NoCoverage,
        level: "note",
        title: "No test reaches a mutant",
        help: "No test runs this code, so none can notice a change to it. Add one that does.",
    },
];

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let report = input.report;
    let found = Vec::from_iter(input.findings.ranked.iter().flat_map(|it| &it.mutants));
    let results = found.iter().take(MOST_RESULTS).map(|&&it| result(input, it));

    let note = |level, text: &str| json!({"level": level, "message": {"text": text}});
    let mut notes = vec![note("note", &score(&report.totals)), note("note", &input.limits(LIMITS))];
    if let Some(more @ 1..) = found.len().checked_sub(MOST_RESULTS) {
        notes.push(note("warning", &format!("report.json has {more} more.")));
    }
    let rules = RULES.map(|Rule { verdict, level, title, help }| {
        json!({
            "id": verdict.code(),
            "shortDescription": {"text": title},
            "fullDescription": {"text": help},
            "help": {"text": help},
            "defaultConfiguration": {"level": level},
        })
    });
    let version = &report.manifest.artifact.mutare;
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mutare", "version": version, "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notes}],
            "columnKind": "unicodeCodePoints",
            "properties": {"run": report.identities.run},
            "results": results.collect::<Vec<_>>(),
        }],
    });
    if input.is_partial() {
        log["runs"][0]["automationDetails"] = json!({"id": category(&report.manifest)});
    }
    serde_json::to_writer(&mut *out, &log)?;
    writeln!(out)
}

/// An upload closes the alerts of its category that it does not repeat. So each way to narrow a
/// run has a category of its own, apart from the whole project's.
fn category(Manifest { map, policy, .. }: &Manifest) -> String {
    let kind = match (&policy.only, &policy.lines) {
        (Some(_), _) => "retry",
        (None, Some(_)) => "diff",
        (None, None) => "part",
    };
    let filters = json!([policy.files, policy.exclude, map.unselected, policy.only]).to_string();
    format!("mutare-{kind}-{}/", Digest::of_content(filters.as_bytes()).short())
}

fn result(input: &ViewInput, ordinal: Ordinal) -> Value {
    let (mutant, verdict) =
        (input.findings.mutant(ordinal), input.report.verdicts[ordinal.index()]);
    let rule = &RULES[usize::from(verdict != RULES[0].verdict)];
    let uri = utf8_percent_encode(&input.repository_path(&mutant.file), IN_A_PATH).to_string();
    // In a message, braces make a placeholder, and brackets before a parenthesis a link.
    let text = format!("{}. {}", outcome(mutant, verdict), advice(input.findings, ordinal));
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({
        "ruleId": rule.verdict.code(),
        "level": rule.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region(mutant)}}],
        // GitHub has a fingerprint of its own, and its upload warns of any other under that name.
        "partialFingerprints": {"mutantId/v1": mutant.id},
    })
}

/// An original that is cut short gets no end, so its region runs to the end of the line.
fn region(mutant: &Mutant) -> Value {
    let mut region = json!({"startLine": mutant.line, "startColumn": mutant.column});
    let is_whole = mutant.original.len() == (mutant.end - mutant.start) as usize;
    if is_whole && !mutant.original.ends_with('…') {
        let (start, last) = match mutant.original.rsplit_once('\n') {
            Some((_, last)) => (1, last),
            None => (mutant.column as usize, &*mutant.original),
        };
        region["endLine"] = json!(mutant.line as usize + mutant.original.matches('\n').count());
        region["endColumn"] = json!(start + last.chars().count());
    }
    region
}
