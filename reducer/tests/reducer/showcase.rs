//! A small project whose report holds something of everything that a view can show.

use mutare_schema::Verdict::{Excluded, Killed, NoCoverage, Survived, Unmeasured, Unviable};
use mutare_schema::samples::{self, path};
use mutare_schema::{
    ChangedLines, Condition, Decision, Digest, Dimension, Evaluation, Exclusion, FileEntry,
    FileKind, Glob, InlineSkip, Manifest, Map, Measure, Mutant, MutantId, Next, Place, Policy,
    Reason, RelPath, Report, Routine, Sighting, Threshold, Trap, Verdict, Wildcard, Witness,
};

const PRICE: &str = "src/price.rs";
const TOOLS: &str = "src/to|ols, <50%:é>.rs";
const UNMUTATED: &str = "src/zero.rs";

const FILES: [(&str, &str); 3] = [
    (
        PRICE,
        "fn price(cents: u32, member: bool) -> u32 {
    if cents >= 5_000 && member {
        return 0;
    }
    note(\"€𝄞\", cents + 1);
    match cents {
        0 => 1,
        _ => 2, // mutare:ignore a guess
    }
}
fn refund(cents: u32) -> u32 {
    if cents < 9 { table[0](cents) } else { cents - 9 }
}
",
    ),
    (
        TOOLS,
        "impl<A, B> Pair<A, B> { fn get(&self) -> u8 { 1 } }
impl<A, B> Pair<A, B> { fn get(&self) -> u8 { `2` } }
fn pause() { unsafe { wait(3) } }
",
    ),
    (UNMUTATED, "fn nothing() {}\n"),
];

pub(crate) fn source(file: &RelPath) -> Option<String> {
    FILES.iter().find(|(name, _)| *name == file.as_str()).map(|(_, text)| (*text).to_owned())
}

/// The span between `«` and `»`, where the file holds the text around them too.
fn place(file: &str, marked: &str) -> Place {
    let text = source(&path(file)).unwrap();
    let (before, rest) = marked.split_once('«').unwrap();
    let start = text.find(&marked.replace(['«', '»'], "")).unwrap() + before.len();
    let lines: Vec<_> = text[..start].split('\n').collect();
    let column = lines.last().unwrap().chars().count() + 1;
    [lines.len(), column, start, start + rest.find('»').unwrap()].map(|it| it as u32).into()
}

fn mutants() -> Vec<(Mutant, Verdict)> {
    let (get, body) = ("Pair<A, B>::get", "«match cents {\n        0 => 1,»");
    let mutant =
        |(file, item, operator, marked, replacement, verdict): (_, &str, &str, _, &str, _)| {
            let (Place { line, column, start, end }, file) = (place(file, marked), path(file));
            let original = source(&file).unwrap()[start as usize..end as usize].to_owned();
            let id = MutantId::new(&file, item, operator, &original, replacement, 0);
            let [item, operator, replacement] = [item, operator, replacement].map(str::to_owned);
            (
                Mutant {
                    id,
                    end,
                    file,
                    item,
                    line,
                    start,
                    column,
                    operator,
                    original,
                    replacement,
                },
                verdict,
            )
        };
    [
        (PRICE, "price", "relational", "«>=»", ">", Survived),
        (PRICE, "price", "logical", "«&&»", "||", Survived),
        (PRICE, "price", "statement", "«return 0;»", "", Killed),
        (PRICE, "price", "arithmetic", "«+» 1", "-", Survived),
        (PRICE, "price", "match_arm", body, "match cents {", Survived),
        (PRICE, "price", "integer", "=> «1»", "-1", Unviable),
        (PRICE, "price", "integer", "=> «2»", "3", Excluded(Reason::InlineSkip)),
        (PRICE, "refund", "call", "«table[0](cents)»", "{ r\"\\\" }", NoCoverage),
        (PRICE, "refund", "unary", "«»cents - 9", "!", NoCoverage),
        (TOOLS, get, "integer", "{ «1» }", "0", Killed),
        (TOOLS, get, "integer", "«`2`»", "``", Survived),
        (TOOLS, "pause", "statement", "«wait(3)»", "", Excluded(Reason::Policy)),
        (TOOLS, "pause", "integer", "(«3»)", "4", Excluded(Reason::Unsafe)),
    ]
    .map(mutant)
    .into()
}

/// Each routine with a letter for each of its points: hit, missed, witnessed or not compiled.
fn routines() -> [(Routine, &'static str); 6] {
    let at = |marked| place(PRICE, marked);
    let [yes, no] = [true, false].map(Next::Outcome);
    let condition = |marked, if_true| Condition { place: at(marked), if_true, if_false: no };
    let function = |file, item: &str, marked| Routine {
        function: Some(place(file, marked)),
        ..Routine::new(path(file), item.into())
    };
    let price = Routine {
        statements: vec![at("«return 0;»"), at("«match cents {\n        0 => 1,»")],
        arms: vec![at("«0 => 1»"), at("«_ => 2»")],
        calls: vec![at("«note(\"€𝄞\", cents + 1)»")],
        traps: vec![(at("«cents + 1»"), Trap::Check), (at("«return 0»"), Trap::Raise)],
        decisions: vec![Decision {
            place: at("«cents >= 5_000 && member»"),
            conditions: vec![
                condition("«cents >= 5_000»", Next::Condition(1)),
                condition("«member» {", yes),
            ],
        }],
        ..function(PRICE, "price", "«fn price»")
    };
    let refund = Routine {
        decisions: vec![Decision {
            place: at("«cents < 9»"),
            conditions: vec![condition("«cents < 9»", yes)],
        }],
        ..function(PRICE, "refund", "«fn refund»")
    };
    let second = Routine {
        statements: vec![place(TOOLS, "«`2`»")],
        ..function(TOOLS, "Pair<A, B>::get", "«fn get»(&self) -> u8 { `")
    };
    [
        (price, "hhhmh h hmh hh hhw hmm"),
        (refund, "m mm mmm"),
        (function(TOOLS, "Pair<A, B>::get", "«fn get»"), "h"),
        (second, "hm"),
        (function(TOOLS, "pause", "«fn pause»"), "n"),
        (function(UNMUTATED, "nothing", "«fn nothing»"), "h"),
    ]
}

fn sighting(letter: char) -> Option<Sighting> {
    let way = |text: &str| Evaluation::try_from(text.to_owned()).unwrap();
    match letter {
        'h' => Some(Sighting::Hit),
        'm' => Some(Sighting::Missed),
        'n' => Some(Sighting::NotCompiled),
        'w' => Some(Sighting::Witnessed(Box::new(Witness(way("TT"), way("F-"))))),
        _ => None,
    }
}

pub(crate) fn glob(text: &str) -> Glob {
    Glob::try_from(text.to_owned()).unwrap()
}

pub(crate) fn threshold(group: Option<&str>, measure: Measure, limit: &str) -> Threshold {
    Threshold { group: group.map(str::to_owned), limit: limit.parse().unwrap(), measure }
}

fn policy() -> Policy {
    let exclusion = |reason: &str| Exclusion { reason: reason.into(), ..Exclusion::default() };
    let (item, operator) = (Some(Wildcard("pa*".into())), Some("statement".into()));
    Policy {
        groups: [("*money*".into(), vec![glob(PRICE)]), ("zero".into(), vec![glob("zero.rs")])]
            .into(),
        min_score: "25".parse().ok(),
        exclusions: vec![
            Exclusion { item, operator, note: Some("Only slower.".into()), ..exclusion("timing") },
            Exclusion {
                id: Some("0123abcd".into()),
                path: Some(glob("gone.rs")),
                ..exclusion("old")
            },
        ],
        quarantine: [Wildcard("net::*".into()), Wildcard("slow".into())].into(),
        thresholds: vec![
            threshold(None, Measure::Coverage(Dimension::Mcdc), "50"),
            threshold(Some("*money*"), Measure::NoCoverage, "25"),
            threshold(Some("zero"), Measure::Score, "90"),
        ],
        inline_skips: true,
        ..Policy::default()
    }
}

pub(crate) fn complete() -> Report {
    let (mutants, verdicts): (Vec<_>, Vec<_>) = mutants().into_iter().unzip();
    let (points, letters): (Vec<_>, String) = routines().into_iter().unzip();
    let Place { line, start, end, .. } = place(PRICE, "«_ => 2»");
    let skips = vec![InlineSkip { end, file: path(PRICE), line, note: "a guess".into(), start }];
    let mut artifact = samples::manifest(0).artifact;
    let entry = |(name, text): (_, &str)| FileEntry {
        kind: FileKind::Plain(Digest::of_content(text.as_bytes())),
        path: path(name),
    };
    artifact.files = FILES.map(entry).into();
    artifact.toolchain.insert("flags".into(), String::new());
    let manifest = Manifest {
        map: Map { skips, points, mutants, ..Map::default() },
        policy: policy(),
        artifact,
    };
    let report =
        Report::new(manifest, verdicts).with_points(letters.chars().filter_map(sighting).collect());
    mutare_schema::Document::validate(&report).unwrap();
    report
}

/// A diff's run of the same project, which lacks a verdict and a point.
pub(crate) fn incomplete() -> Report {
    let Report { mut manifest, mut verdicts, mut points, .. } = complete();
    manifest.policy.lines = Some(ChangedLines::new([(path(PRICE), [2, 3, 5].into())].into()));
    (verdicts[2], points[0]) = (Unmeasured, Sighting::Unmeasured);
    Report::new(manifest, verdicts).with_points(points)
}

/// Only for the complete showcase. No input tells its first mutant apart.
pub(crate) fn plan(report: &Report) -> Option<mutare_schema::Plan> {
    use mutare_schema::{NearestTests, Ordinal, Plan, TestIndex};
    let of = |mutant, tests: &[u32]| NearestTests {
        alike: mutant == 0,
        tests: tests.iter().copied().map(TestIndex).collect(),
        mutant: Ordinal(mutant),
    };
    let nearest = vec![of(0, &[1, 0]), of(1, &[0]), of(3, &[1]), of(10, &[0])];
    (*report == complete())
        .then(|| Plan { nearest, ..mutare_schema::samples::plan(&report.manifest, 1) })
}
