//! The views behind `--format`, read by the programs that they are for, and `compare` and `show`.

mod browser;
mod compare;
mod findings;
mod readers;
mod terminal;
mod writing;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use mutare_schema::{
    Digest, Document, Exclusion, FileEntry, FileKind, Manifest, Map, Measure, Mutant, MutantId,
    Ordinal, Ratio, Shard, Threshold, Verdict, Wildcard, samples,
};

use crate::support::{Ran, Scratch, copy_folder};

const EVERY_FORMAT: &str = "--format html,stryker,sarif,junit,lcov,cobertura,markdown,github";

/// What one format or another would obey, if it were let through.
const HOSTILE: &str =
    "</script><img src=x onerror=alert(1)>]]>&amp;\"\u{1b}[2J\n::error::`|%0A,\u{ffff}[a](1)";
const HOSTILE_PATH: &str = "src/<b>a, b: `c`|[d](e)%0A&\n::error::é.rs";

/// Puts the source of `manifest` in `project` and its evidence in `store`, with no build.
fn publish(
    scratch: &Scratch,
    mut manifest: Manifest,
    files: &[(&str, String)],
    unmeasured: &[u32],
) {
    let entry = |(path, text): &(&str, String)| {
        scratch.write(&format!("project/{path}"), text);
        let kind = FileKind::Plain(Digest::of_content(text.as_bytes()));
        (samples::path(path), kind)
    };
    let entries: BTreeMap<_, _> = files.iter().map(entry).collect();
    manifest.artifact.files =
        entries.into_iter().map(|(path, kind)| FileEntry { kind, path }).collect();
    let mut partial = samples::partial(&manifest, Shard::WHOLE);
    for (Ordinal(ordinal), verdict) in &mut partial.verdicts {
        if unmeasured.contains(ordinal) {
            *verdict = Verdict::Unmeasured;
        }
    }
    scratch.write("store/all.manifest.cbor", manifest.encode());
    scratch.write("store/all.partial.cbor", partial.encode());
}

/// A run of twelve mutants with every measured verdict and with points. The first ten are the
/// samples'. The last two, one killed and one surviving, are as awkward as a file can make them.
fn awkward(unmeasured: &[u32]) -> Scratch {
    let (scratch, mut manifest) = (Scratch::empty(), samples::manifest_with_points(10));
    let path = format!("z{HOSTILE_PATH}");
    let text = format!("\u{feff}// {HOSTILE}\r\n\t\"😀é\" < a <\r\n  b\r\n");
    let file = samples::path(&path);
    let mutant = |original: &str, column| {
        let start = text.rfind(original).unwrap() as u32;
        Mutant {
            id: MutantId::new(&file, HOSTILE, "relational", original, HOSTILE, 0),
            end: start + original.len() as u32,
            file: file.clone(),
            item: HOSTILE.into(),
            line: 3,
            start,
            column,
            operator: "relational".into(),
            original: original.into(),
            replacement: HOSTILE.into(),
        }
    };
    let mutants = [manifest.map.mutants.clone(), vec![mutant("< a", 7), mutant("<\r\n  b", 11)]];
    manifest.map.mutants = Map::new(mutants.concat()).mutants;
    let exclusion = |item: &str| Exclusion {
        item: Some(Wildcard(item.into())),
        note: Some(HOSTILE.into()),
        reason: HOSTILE.into(),
        ..Exclusion::default()
    };
    (manifest.policy.files, manifest.policy.exclude) = Default::default();
    manifest.policy.exclusions = vec![exclusion("below_0000009"), exclusion("<b>gone")];
    manifest.policy.groups =
        [(HOSTILE.into(), vec!["src/**".to_owned().try_into().unwrap()])].into();
    let (group, limit) = (Some(HOSTILE.into()), Ratio::new(1, 2).unwrap());
    manifest.policy.thresholds = vec![Threshold { group, limit, measure: Measure::Score }];
    manifest.map.points[0].item = HOSTILE.into();
    manifest.map.points[2].item = manifest.map.points[1].item.clone();
    publish(&scratch, manifest, &[(samples::FILE, samples::source(10)), (&path, text)], unmeasured);
    scratch
}

/// Every view of a store that version 0.1.0 wrote, in `out`.
fn views_of_the_first_release() -> Scratch {
    let scratch = Scratch::empty();
    scratch.copy_fixture("compatibility/0.1.0", ".");
    scratch.reduce(&format!("store --source project --out out {EVERY_FORMAT}")).exits(0);
    scratch
}

/// Every view of [`awkward`], in `out`.
fn awkward_views() -> Scratch {
    let scratch = awkward(&[]);
    scratch.reduce(&format!("store --source project --out out {EVERY_FORMAT}")).exits(0);
    scratch
}

fn example() -> Scratch {
    let scratch = Scratch::empty();
    copy_folder(&repository("examples/shipping"), &scratch.path("project"));
    scratch
}

fn repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn text(scratch: &Scratch, path: &str) -> String {
    String::from_utf8(scratch.read(path)).unwrap()
}

fn finish(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}
