//! What must hold for any document: if it is accepted, it encodes to the same bytes, and the reducer
//! and the views can take it.

use std::collections::BTreeMap;
use std::io::sink;

use mutare_reducer::{self as reducer, Comparison, Format, Reducer, RunStatus, ViewInput};
use mutare_schema::{
    Bundle, Document, Evidence, Kind, Manifest, Notes, Partial, Plan, RelPath, Report, Shard,
    inspect, samples,
};

const DIGEST_BYTES: usize = 32;
/// With the head of its byte string.
const SEAL_BYTES: usize = DIGEST_BYTES + 2;
/// The most mutants for which a plan is given a manifest.
const MOST_MUTANTS: usize = 64;

pub(crate) fn check(bytes: &[u8]) {
    let bytes = &resealed(bytes);
    let is_accepted = match Kind::of(bytes) {
        Ok(Kind::Manifest) => accepted(bytes).map(with_manifest),
        Ok(Kind::Plan) => accepted(bytes).map(with_plan),
        Ok(Kind::Partial) => accepted::<Partial>(bytes).map(|_| reduce(&[bytes])),
        Ok(Kind::Notes) => accepted::<Notes>(bytes).map(drop),
        Ok(Kind::Evidence) => accepted::<Evidence>(bytes).map(drop),
        Ok(Kind::Bundle) => accepted::<Bundle>(bytes).map(drop),
        Ok(Kind::Report) => accepted(bytes).as_ref().map(render),
        Err(_) => None,
    };
    assert!(inspect(bytes).is_err() || is_accepted.is_some());
}

/// No fuzzer could guess the digest.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let sealed = &bytes[..bytes.len().saturating_sub(SEAL_BYTES)];
    let digest = blake3::Hasher::new_derive_key("mutare 1 document").update(sealed).finalize();
    [sealed, &[0x58, DIGEST_BYTES as u8], digest.as_bytes()].concat()
}

fn accepted<D: Document>(bytes: &[u8]) -> Option<D> {
    D::decode(bytes).ok().inspect(|document| assert_eq!(document.encode(), bytes))
}

fn with_manifest(manifest: Manifest) {
    let whole = Shard::new(1, 1).expect("there is a first shard of one");
    reduce(&[&manifest.encode(), &samples::partial(&manifest, whole).encode()]);
    render(&Report::new(manifest.clone(), manifest.map.ordinals().map(samples::verdict).collect()));
}

fn with_plan(plan: Plan) {
    let sample =
        if plan.points.is_empty() { samples::manifest } else { samples::manifest_with_points };
    let manifest = sample(plan.routes.len().min(MOST_MUTANTS));
    let plan = Plan { run: manifest.identities().run, ..plan };
    reduce(&[&manifest.encode(), &plan.encode()]);
    RunStatus::new(&manifest, &[plan], &[], &BTreeMap::new());
}

fn reduce(documents: &[&[u8]]) {
    let mut reducer = Reducer::default();
    documents.iter().for_each(|bytes| reducer.add("file", bytes));
    match reducer.finish() {
        Ok(reduction) => {
            assert_eq!(accepted(&reduction.report.encode()).as_ref(), Some(&reduction.report));
            assert_eq!(reduction.gaps.is_none(), reduction.report.complete);
            render(&reduction.report);
        }
        Err(rejection) => assert!(!rejection.to_string().is_empty()),
    }
}

fn render(report: &Report) {
    let source = |_: &RelPath| Some(samples::source(report.verdicts.len()));
    let judgement = reducer::judge(report, Default::default());
    let findings = reducer::Findings::new(report, None);
    let mut input = ViewInput::new(&findings, &judgement, None);
    input.read_source(source);
    for format in Format::ALL {
        if !format.shortfall(&input).is_some_and(|it| it.forbids_writing()) {
            format.write(&input, sink()).unwrap();
        }
    }
    reducer::write_json(report, sink()).unwrap();
    reducer::write_terminal(&findings, reducer::Detail::All, source, sink()).unwrap();
    let other = samples::report(&samples::manifest(2));
    reducer::write_comparison(&Comparison::new(&other, report), source, sink()).unwrap();
}
