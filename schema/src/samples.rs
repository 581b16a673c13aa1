//! Small documents that use every field, for tests. The golden bytes are made from them.

use std::collections::{BTreeMap, BTreeSet};

use crate::*;

pub const FILE: &str = "src/lib.rs";

/// Three lines for each mutant.
pub fn source(mutants: usize) -> String {
    (0..mutants).map(function).collect()
}

fn function(number: usize) -> String {
    format!("fn below_{number:07}(a: u8) -> bool {{\n    a < 10\n}}\n")
}

pub fn path(text: &str) -> RelPath {
    RelPath::new(text).expect("a sample's path is valid")
}

/// The manifest of [`source`].
pub fn manifest(mutants: usize) -> Manifest {
    let first = function(0);
    let offset = first.find('<').expect("the function compares");
    let mutant = |number: usize| {
        let (file, item) = (path(FILE), format!("below_{number:07}"));
        let start = (number * first.len() + offset) as u32;
        Mutant {
            id: MutantId::new(&file, &item, "relational", "<", "<=", 0),
            end: start + 1,
            file,
            item,
            line: 3 * number as u32 + 2,
            start,
            column: 7,
            operator: "relational".into(),
            original: "<".into(),
            replacement: "<=".into(),
        }
    };
    let policy = Policy {
        files: ["src/**".into()].into(),
        mutate: [Reason::Unsafe, Reason::PanicText].into(),
        budgets: Budgets {
            min_steps: 1 << 20,
            memory_mib: 2048,
            min_seconds: 10,
            step_factor: 32,
            time_factor: 30,
        },
        exclude: ["src/generated.rs".into()].into(),
        min_score: Ratio::new(1, 2),
        ..Policy::default()
    };
    let map = Map::new((0..mutants).map(mutant).collect());
    Manifest { map, policy, artifact: artifact(&source(mutants)) }
}

/// As [`manifest`], and each function has eight points: itself, a statement, an arm, and a
/// decision with one condition. [`report`], [`plan`] and [`partial`] then hold [`sightings`].
pub fn manifest_with_points(mutants: usize) -> Manifest {
    let mut manifest = manifest(mutants);
    let length = function(0).len() as u32;
    let routine = |(number, mutant): (u32, &Mutant)| {
        let (line, start) = (mutant.line, number * length);
        let whole = Place { line: line - 1, column: 1, start, end: start + length - 1 };
        let place = Place { line, column: 5, start: mutant.start - 2, end: mutant.end + 3 };
        let [if_true, if_false] = [true, false].map(Next::Outcome);
        Routine {
            function: Some(whole),
            statements: vec![place],
            arms: vec![place],
            decisions: vec![Decision {
                place,
                conditions: vec![Condition { place, if_true, if_false }],
            }],
            ..Routine::new(mutant.file.clone(), mutant.item.clone())
        }
    };
    manifest.map.points = (0..).zip(&manifest.map.mutants).map(routine).collect();
    manifest
}

/// For [`manifest_with_points`]. The functions take turns: all is hit, only true outcomes are,
/// nothing is, and it is not compiled.
pub fn sightings(map: &Map) -> Vec<Sighting> {
    let way = |value| Evaluation(vec![Some(value)]);
    let sighting = |turn, point: Point| match (turn, point.dimension, point.outcome) {
        (0, Dimension::Mcdc, _) => Sighting::Witnessed(Box::new(Witness(way(true), way(false)))),
        (1, Dimension::Mcdc, _) | (1, _, Some(false)) | (2, ..) => Sighting::Missed,
        (0 | 1, ..) => Sighting::Hit,
        _ => Sighting::NotCompiled,
    };
    let turns = (0..4).cycle().zip(&map.points);
    turns.flat_map(|(turn, routine)| routine.points().map(move |it| sighting(turn, it))).collect()
}

fn artifact(source: &str) -> Artifact {
    let entry = |name, kind| FileEntry { kind, path: path(name) };
    Artifact {
        lock: Some(LockFile { path: path("Cargo.lock"), text: "version = 4\n".into() }),
        files: vec![
            entry("../tools/gen.sh", FileKind::Executable(Digest::of_content(b"#!/bin/sh\n"))),
            entry("README", FileKind::Link("README.md".into())),
            entry(FILE, FileKind::Plain(Digest::of_content(source.as_bytes()))),
        ],
        mutare: "0.1.0".into(),
        options: [("features".into(), vec!["std".into()]), ("tests".into(), vec![])].into(),
        language: "rust".into(),
        toolchain: [("compiler".into(), "1.95.0".into()), ("target".into(), "x86_64".into())]
            .into(),
    }
}

/// Takes turns through every verdict that is measured.
pub fn verdict(attempt: Ordinal) -> Verdict {
    let excluded = [
        Reason::Unsafe,
        Reason::PanicText,
        Reason::CapacityHint,
        Reason::NotCompiled,
        Reason::NoSwitch,
    ];
    let others = [
        Verdict::Killed,
        Verdict::Survived,
        Verdict::NoCoverage,
        Verdict::Unviable,
        Verdict::Killed,
    ];
    match attempt.index() % 10 {
        turn @ 0..5 => others[turn],
        turn => Verdict::Excluded(excluded[turn - 5]),
    }
}

/// A whole shard of a matrix.
pub fn partial(manifest: &Manifest, shard: Shard) -> Partial {
    let attempts = shard.matrix_attempts(manifest.map.mutants.len());
    let verdicts: BTreeMap<_, _> = attempts.map(|attempt| (attempt, verdict(attempt))).collect();
    let all = sightings(&manifest.map);
    Partial {
        points: manifest.map.point_index().of_shard(shard).map(|at| all[at].clone()).collect(),
        ..Partial::new(manifest.identities(), shard, Split::Matrix, verdicts, &manifest.encode())
    }
}

/// Cuts the map into runs of `shard_size` neighbours.
pub fn plan(manifest: &Manifest, shard_size: usize) -> Plan {
    let attempts: Vec<_> = manifest.map.ordinals().collect();
    let test = |name: &str, concurrency| ProbedTest {
        name: name.into(),
        steps: 300,
        micros: 70_000,
        concurrency,
        ..ProbedTest::default()
    };
    let route = |attempt| match verdict(attempt) {
        Verdict::Killed => Route::KillOnly(ReachIndex(0)),
        Verdict::Survived => Route::Tests(ReachIndex(0)),
        settled => Route::Settled(settled),
    };
    Plan {
        run: manifest.identities().run,
        alike: Vec::new(),
        nearest: Vec::new(),
        build: None,
        leads: Vec::new(),
        reach: vec![vec![TestIndex(0), TestIndex(1)]],
        tests: vec![test("small", Concurrency::Any), test("port", Concurrency::Alone)],
        layout: Layout { wide: BTreeSet::from([Ordinal(0)]), ..Layout::default() },
        points: sightings(&manifest.map),
        routes: attempts.iter().copied().map(route).collect(),
        shards: attempts.chunks(shard_size).map(<[_]>::to_vec).collect(),
    }
}

pub fn notes(manifest: &Manifest) -> Notes {
    let run = manifest.identities().run;
    let note = |(mutant, cause): (&Mutant, Cause)| Note {
        kill: Some(Kill { test: "small".into(), cause, output: "assertion failed\n".into() }),
        alike: None,
        doubt: (cause == Cause::Time).then(|| "slow with the mutant off too".into()),
        flaky: vec!["port".into()],
        tests: vec!["small".into(), "port".into()],
        micros: 4000,
        attempt: AttemptId::new(run, mutant.id),
        test_count: 2,
    };
    let causes = [Cause::Failed, Cause::Crashed, Cause::Steps, Cause::Memory, Cause::Time];
    let attempts = manifest.map.mutants.iter().zip(causes).map(note).collect();
    Notes::new(run, "runner-1".into(), attempts)
}

pub fn evidence(manifest: &Manifest) -> Evidence {
    let (digest, marks) = (Digest::of_content(b""), Marks::from_iter([Mark(3), Mark(7)]));
    let (key, declares) = (format!("`below` in {FILE}"), vec![Name::word("below")]);
    let baseline = Baseline {
        key: "it".into(),
        name: "it".into(),
        fixed: Fixed::All,
        marks: Some(marks.clone()),
    };
    let code = Code {
        fits: vec![(Ordinal(0), Fit { among: 1, switch: Fitted::Narrow })],
        marks: vec![(Mark(3), 0)],
        parts: vec![PartDigest { key, kind: PartKind::Code, digest, declares }],
        anchors: vec![Some((0, 2))],
        context: vec![("a script".into(), digest)],
        counted: [0].into(),
        covered: [FILE.into()].into(),
        baselines: vec![baseline],
        unswitched: [Ordinal(0)].into(),
    };
    let shown = Shown::Kill(Cause::Failed);
    let used = |input, users| InputUse { input, state: Some(digest), users };
    Evidence {
        run: manifest.identities().run,
        code: Some(code),
        runs: vec![TestRun { mutant: Ordinal(0), test: 0, shown, steps: 9, set: Some(0) }],
        sets: vec![marks],
        flaky: ["other".into()].into(),
        tests: vec!["it".into()],
        inputs: vec![
            used(Input::File(FILE.into()), Users::Builds),
            used(Input::Environment, Users::AllTests),
            used(Input::Variable("A".into()), Users::Tests(vec![0])),
        ],
    }
}

pub fn report(manifest: &Manifest) -> Report {
    Report::new(manifest.clone(), manifest.map.ordinals().map(verdict).collect())
        .with_points(sightings(&manifest.map))
}

pub fn bundle(plan: &Plan) -> Bundle {
    let archive =
        |name: &str| Archive { path: path(name), blobs: vec![Digest::of_content(name.as_bytes())] };
    let archives = ["target/a", "target/a-b", "target/b/out"].map(archive).into();
    Bundle {
        git: GitUse::None,
        run: plan.run,
        nest: path("project"),
        layout: plan.layout.digest(),
        archives,
    }
}
