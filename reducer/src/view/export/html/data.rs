//! What the page's script reads. `script/data.js` declares the same types.

use std::collections::{BTreeMap, HashMap};

use mutare_schema::{Coverage, Dimension, Point, Reason, RelPath, Sighting, Totals};
use serde::Serialize;
use strum::VariantArray;

use crate::settings::{self, Setting};
use crate::view::clip;
use crate::view::export::ViewInput;
use crate::{Applied, Check, Explanation, exclusions};

const CODE_WIDTH: usize = 60;

#[derive(Serialize)]
pub(super) struct Measurement<'a> {
    complete: bool,
    scope: Option<String>,
    totals: Totals,
    thresholds: Vec<Threshold>,
    dimensions: Vec<Figure>,
    explanations: BTreeMap<Explanation, String>,
    reasons: BTreeMap<Reason, &'static str>,
    retry: &'a str,
    exclusions: Vec<Exclusion<'a>>,
    facts: [(&'static str, Vec<Setting>); 3],
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct Threshold {
    outcome: &'static str,
    text: String,
}

#[derive(Serialize)]
struct Figure {
    code: Dimension,
    name: &'static str,
    hit: u64,
    all: u64,
    unknown: u64,
}

#[derive(Serialize)]
struct Exclusion<'a> {
    target: String,
    reason: &'a str,
    note: Option<&'a str>,
    mutants: usize,
    stale: bool,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a RelPath,
    source: Option<&'a str>,
    totals: Totals,
    dimensions: Vec<Figure>,
    mutants: Vec<Entry<'a>>,
    points: Vec<PointEntry>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    operator: &'a str,
    item: &'a str,
    line: u32,
    start: u32,
    end: u32,
    original: &'a str,
    replacement: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    finding: Option<Advice<'a>>,
}

#[derive(Serialize)]
struct Advice<'a> {
    rank: usize,
    why: Explanation,
    tests: Vec<&'a str>,
}

/// A point's line, sighting, description and the position of its dimension. Field names would bloat a large report.
#[derive(Serialize)]
struct PointEntry(u32, &'static str, String, u8);

pub(super) fn measurement<'a>(input: &'a ViewInput) -> Measurement<'a> {
    let report = input.report;
    let (ids, artifact) = (report.identities, &report.manifest.artifact);
    let identities = [
        ("run", ids.run.to_string()),
        ("artifact", ids.artifact.to_string()),
        ("map", ids.map.to_string()),
        ("policy", ids.policy.to_string()),
    ];
    let threshold =
        |check: &Check| Threshold { outcome: check.outcome.into(), text: check.to_string() };
    let exclusion = |Applied { rule, mutants, is_stale }: Applied<'a>| Exclusion {
        target: rule.to_string(),
        reason: rule.reason(),
        note: rule.note(),
        mutants: mutants.len(),
        stale: is_stale,
    };
    Measurement {
        complete: report.complete,
        scope: input.scope(),
        totals: report.totals,
        thresholds: input.checks().iter().map(threshold).collect(),
        dimensions: figures(&report.coverage()),
        explanations: Explanation::VARIANTS.iter().map(|it| (*it, it.to_string())).collect(),
        reasons: report
            .verdicts
            .iter()
            .filter_map(|it| it.reason())
            .map(|it| (it, it.meaning()))
            .collect(),
        retry: &input.retry,
        exclusions: exclusions(&report.manifest).into_iter().map(exclusion).collect(),
        facts: [
            ("Identities", identities.map(|(name, id)| (name.to_owned(), id)).into()),
            ("Build", [settings::of_build(artifact), settings::of_tools(artifact)].concat()),
            ("Policy", settings::of_policy(&report.manifest.policy)),
        ],
        files: files(input),
    }
}

fn files<'a>(input: &'a ViewInput) -> Vec<File<'a>> {
    let mut mutated: BTreeMap<_, _> = input.files().map(|file| (file.path, file)).collect();
    let mut points = input.report.points().peekable();
    let (findings, mut advice) = (input.findings, HashMap::new());
    for (rank, finding) in findings.ranked.iter().enumerate() {
        let of = |&it| {
            (
                findings.mutant(it).id,
                Advice { rank, why: findings.explain(it), tests: findings.nearest_tests(it) },
            )
        };
        advice.extend(finding.mutants.iter().map(of));
    }
    let file = |path| {
        let (source, mutated) = (input.source(path), mutated.remove(path));
        let own = std::iter::from_fn(|| points.next_if(|(point, _)| point.file == path));
        let own: Vec<_> = own.collect();
        let entries =
            mutated.iter().flat_map(|file| file.mutants()).map(|(mutant, verdict)| Entry {
                id: mutant.id.short(),
                verdict: verdict.code(),
                reason: verdict.reason(),
                operator: &mutant.operator,
                item: &mutant.item,
                line: mutant.line,
                start: mutant.start,
                end: mutant.end,
                original: &mutant.original,
                replacement: &mutant.replacement,
                finding: advice.remove(&mutant.id),
            });
        File {
            path,
            source,
            totals: mutated.as_ref().map(|file| file.totals()).unwrap_or_default(),
            dimensions: figures(&own.iter().copied().collect()),
            mutants: entries.collect(),
            points: source
                .iter()
                .flat_map(|text| own.iter().map(|it| point_entry(*it, text)))
                .collect(),
        }
    };
    input.paths().into_iter().map(file).collect()
}

fn figures(coverage: &Coverage) -> Vec<Figure> {
    let figures = coverage.iter().map(|(dimension, tally)| Figure {
        code: dimension,
        name: dimension.label(),
        hit: tally.hit,
        all: tally.total(),
        unknown: tally.unknown,
    });
    figures.collect()
}

fn point_entry((point, sighting): (Point, &Sighting), source: &str) -> PointEntry {
    let span = source.get(point.place.start as usize..point.place.end as usize);
    let code = clip(span.and_then(|span| span.lines().next()).unwrap_or_default(), CODE_WIDTH);
    let outcome = point.outcome.unwrap_or_default();
    let what = match (point.dimension, sighting) {
        (Dimension::Functions, _) => format!("function {}", point.item),
        (Dimension::Statements, _) => format!("statement `{code}`"),
        (Dimension::Arms, _) => format!("arm `{code}`"),
        (Dimension::Decisions, _) => format!("decision `{code}` is {outcome}"),
        (Dimension::Conditions, _) => format!("condition `{code}` is {outcome}"),
        (Dimension::Mcdc, Sighting::Witnessed(_)) => format!("MC/DC `{code}`, {sighting}"),
        (Dimension::Mcdc, _) => format!("MC/DC `{code}`"),
        (Dimension::Calls, _) => format!("call `{code}`"),
        (Dimension::Traps, _) => {
            format!("trap `{code}` {}", if outcome { "passes" } else { "fails" })
        }
    };
    PointEntry(
        point.place.line,
        if sighting.is_hit() { "reached" } else { sighting.into() },
        what,
        point.dimension as u8,
    )
}
