//! A report, its source, and nothing else.

use mutare_schema::{Document, Report, Verdict};

use super::rig::{Rig, finish, mutants, serial};

const SOURCE: &str = "elsewhere/postage-1.0.0";

/// The serial run's report in `report.cbor`, and a tarball of the source unpacked in [`SOURCE`].
fn release() -> Rig {
    let rig = Rig::new();
    rig.scratch.write("report.cbor", &serial()[0]);
    std::fs::create_dir_all(rig.scratch.path(SOURCE)).unwrap();
    finish(&mut rig.program("tar", "-czf source.tar.gz -C project .")).exits(0);
    finish(&mut rig.program("tar", &format!("-xzf source.tar.gz -C {SOURCE}"))).exits(0);
    std::fs::remove_dir_all(rig.scratch.path("project")).unwrap();
    rig
}

/// Changes one verdict, and recomputes the totals and every digest. Returns the mutant's place.
fn forge(rig: &Rig, from: Verdict, to: Verdict) -> String {
    let Report { manifest, mut verdicts, points, .. } = Report::decode(&serial()[0]).unwrap();
    let index = verdicts.iter().position(|verdict| *verdict == from).unwrap();
    verdicts[index] = to;
    let mutant = manifest.map.mutants[index].clone();
    rig.scratch.write("report.cbor", Report::new(manifest, verdicts).with_points(points).encode());
    format!("{}:{}:{} {}", mutant.file, mutant.line, mutant.column, mutant.id.short())
}

fn audit(rig: &Rig, options: &str) -> crate::support::Ran {
    rig.mutare(&format!("audit report.cbor {SOURCE} {options}"))
}

#[test]
fn a_report_made_in_a_repository_is_identical_from_its_archive_until_a_test_is_weakened() {
    let rig = Rig::new();
    let git = |arguments: &str| {
        let settings = "-C project -c user.name=test -c user.email=test@example.invalid";
        finish(&mut rig.program("git", &format!("{settings} {arguments}"))).exits(0)
    };
    for step in ["init", "add .", "commit --no-gpg-sign -m release"] {
        git(step);
    }
    git(&format!("archive --prefix={SOURCE}/ -o ../source.tar.gz HEAD"));
    rig.mutare("run project --out .").exits(0);
    finish(&mut rig.program("tar", "-xzf source.tar.gz")).exits(0);
    for gone in ["project", "cache"] {
        std::fs::remove_dir_all(rig.scratch.path(gone)).unwrap();
    }

    let before = rig.scratch.files(SOURCE);
    audit(&rig, "").exits(0).prints(&format!("identical: all {} verdicts", mutants()));
    assert!(before == rig.scratch.files(SOURCE));

    let path = format!("{SOURCE}/tests/checks/main.rs");
    let tests = String::from_utf8(rig.scratch.read(&path)).unwrap();
    rig.scratch.write(&path, tests.replace("assert!(!postage::fits(70, 5, 5));", ""));
    let refused = audit(&rig, "").exits(5).says("tests/checks/main.rs has other content");
    assert!(!refused.stderr.contains("Building"));
}

#[test]
fn an_altered_verdict_is_caught_though_its_digests_were_recomputed() {
    let rig = release();
    let lies = [
        (Verdict::Survived, Verdict::Killed),
        (Verdict::Survived, Verdict::Unviable),
        (Verdict::NoCoverage, Verdict::Killed),
    ];
    for (truth, lie) in lies {
        let place = forge(&rig, truth, lie);
        rig.mutare("inspect report.cbor").exits(0);
        let caught = audit(&rig, "").exits(1).prints("different: 1 of all");
        caught.prints(&format!("{place}: the report says {lie}, the audit {truth}"));
    }
    // What needs no test is checked whatever the sample.
    audit(&rig, "--sample 1").exits(1).prints("the audit no_coverage");
}

#[test]
fn a_report_that_leaves_out_its_survivors_is_caught() {
    let rig = release();
    let Report { mut manifest, verdicts, points, .. } = Report::decode(&serial()[0]).unwrap();
    let all = std::mem::take(&mut manifest.map.mutants).into_iter().zip(verdicts);
    let (kept, verdicts) = all.filter(|(_, verdict)| *verdict != Verdict::Survived).unzip();
    manifest.map.mutants = kept;
    rig.scratch.write("report.cbor", Report::new(manifest, verdicts).with_points(points).encode());
    audit(&rig, "").exits(5).says(&format!("are not the {} that this source has", mutants()));
}

#[test]
fn a_report_that_is_damaged_inconsistent_or_incomplete_is_refused() {
    let rig = release();
    let mut damaged = serial()[0].clone();
    damaged[1000] ^= 1;
    rig.scratch.write("report.cbor", damaged);
    audit(&rig, "").exits(5).says("the digest does not match");

    let mut flattering = Report::decode(&serial()[0]).unwrap();
    flattering.totals.survived = 0;
    rig.scratch.write("report.cbor", flattering.encode());
    audit(&rig, "").exits(5).says("field `totals` does not agree");

    forge(&rig, Verdict::Survived, Verdict::Unmeasured);
    audit(&rig, "").exits(4).says("the report is incomplete");

    rig.scratch.write("report.json", &serial()[1]);
    rig.mutare(&format!("audit report.json {SOURCE}")).exits(2).says("give the report.cbor");
}

#[test]
fn an_audit_whose_machine_breaks_neither_confirms_nor_accuses() {
    let rig = release();
    let gate = rig.gate("audit").closing_after(60);
    let mut audit = rig.start(&format!("audit report.cbor {SOURCE}"), &gate);
    gate.wait_for([&mut audit]);
    gate.wreck();
    audit.finish().exits(4).prints("inconclusive: could not measure");
}

#[test]
fn a_sample_prints_the_seed_that_draws_it_again() {
    let rig = release();
    let gate = rig.gate("sample");
    let sample = rig.start(&format!("audit report.cbor {SOURCE} --sample 3"), &gate);
    sample.finish().exits(0).prints("identical: ").prints("(--sample 3 --seed ");
    assert!(gate.runs() < 70, "{} runs of tests", gate.runs());

    // With every verdict false, an audit lists just what it drew.
    let Report { manifest, verdicts, points, .. } = Report::decode(&serial()[0]).unwrap();
    let lies = vec![Verdict::Unviable; verdicts.len()];
    rig.scratch.write("report.cbor", Report::new(manifest, lies).with_points(points).encode());
    let first = audit(&rig, "--sample 5").exits(1).stdout;
    let (_, options) = first.trim_end().trim_end_matches(')').rsplit_once('(').unwrap();
    assert_eq!(audit(&rig, options).exits(1).stdout, first);
    let drawn = |seed| {
        let listing = audit(&rig, &format!("--sample 5 --seed {seed}")).exits(1).stdout;
        listing.split_once("different:").unwrap().0.to_owned()
    };
    assert_ne!(drawn(1), drawn(2));
}
