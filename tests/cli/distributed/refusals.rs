//! Documents and disks that are not what they should be.

use std::fs::File;

use mutare_schema::{Document, Verdict};

use super::rig::{Rig, finish, serial};
use crate::support::MUTARE;
use crate::tools;

/// A document with a true header and digest around any content, as `docs/formats.md` describes it.
fn sealed(kind: &str, content: &[u8]) -> Vec<u8> {
    let kind = [&[0x60 + kind.len() as u8], kind.as_bytes()].concat();
    let bytes = [b"\x86\x66mutare", &kind[..], b"\x01\x80", content].concat();
    let digest = blake3::Hasher::new_derive_key("mutare 1 document").update(&bytes).finalize();
    [&bytes[..], b"\x58\x20", digest.as_bytes()].concat()
}

#[test]
fn an_oversized_or_deeply_nested_document_is_named_by_every_reader() {
    let rig = Rig::new();
    rig.mutare("run project --store store --out out").exits(0);
    let bad = rig.partials("store")[0].0.with_file_name("bad.partial.cbor");
    let inspect = format!("inspect {}", bad.display());
    let readers =
        ["reduce store --out out", "status --store store", "work project --store store", &inspect];
    let all_say = |why: &str| {
        for reader in readers {
            rig.mutare(reader).exits(5).says("bad.partial.cbor").says(why);
        }
        assert!(!rig.scratch.path("out/report.cbor").exists());
    };

    File::create(&bad).unwrap().set_len(100 << 30).unwrap();
    all_say("larger than the limit of 256 MiB");
    let nested = [vec![0x81; 1_000_000], vec![0]].concat();
    std::fs::write(&bad, sealed("partial", &nested)).unwrap();
    all_say("limit of 16 levels of nesting");
    std::fs::write(&bad, sealed("partial", b"\x9b\x00\x00\xff\xff\xff\xff\xff\xff")).unwrap();
    all_say("entries in an array or map");

    rig.scratch.write("report.cbor", sealed("report", &nested));
    rig.mutare("audit report.cbor project").exits(5).says("levels of nesting");
    rig.scratch.write("report.cbor", &serial()[0]);
    File::options()
        .write(true)
        .open(rig.scratch.path("report.cbor"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    rig.mutare("audit report.cbor project").exits(5).says("larger than the limit");
}

#[test]
fn a_red_baseline_shows_its_output_without_the_stores_keys() {
    let rig = Rig::with(vec![("AWS_SECRET_ACCESS_KEY", "not-the-key".to_owned())]);
    let mut plan = rig.command("plan project --store store");
    let red = finish(plan.env("GATE", rig.scratch.path("no/such/folder"))).exits(3);
    red.says("the secret is Err(NotPresent)");
    rig.mutare("reduce store").exits(2);
}

#[test]
fn workers_that_disagree_give_no_report() {
    let rig = Rig::new();
    rig.mutare("run project --store store --out out").exits(0);
    let (_, mut partial) = rig.partials("store").remove(0);
    let killed = partial.verdicts.iter_mut().find(|(_, verdict)| *verdict == Verdict::Killed);
    killed.unwrap().1 = Verdict::Survived;
    rig.scratch.write("other.partial.cbor", partial.encode());
    let rejected = rig.mutare("reduce store other.partial.cbor --out out").exits(5);
    rejected.says("two different verdicts").says("survived in other.partial.cbor");
    assert!(!rig.scratch.path("out/report.cbor").exists());
}

#[test]
fn a_full_disk_is_named_and_loses_no_verdict() {
    let Some(unshare) = tools::find("unshare") else { return };
    let rig = Rig::new();
    rig.scratch.write("disk/.keep", "");
    // `disk` is a small file system that only the script sees. `fill` uses up what is left of it.
    let on_a_small_disk = |script: &str| {
        let script = format!(
            "mount -t tmpfs -o size=1m none disk || exit 99
             fill() {{ cat /dev/zero >disk/filler 2>/dev/null; }}
             mutare() {{ \"$0\" \"$@\"; }}
             {script}"
        );
        let mut shell = rig.program(unshare.to_str().unwrap(), "--map-root-user --mount sh -c");
        finish(shell.args([&script, MUTARE]))
    };
    if on_a_small_disk("true").code != Some(0) {
        return tools::skip("this machine allows no mount namespace");
    }
    const FULL: &str = "No space left on device";

    on_a_small_disk("fill; mutare plan project --store disk/store").exits(6).says(FULL);
    on_a_small_disk("fill; mutare run project --sandbox disk/sandbox").exits(6).says(FULL);
    // The sources fit, and their build does not.
    on_a_small_disk("mutare run project --sandbox disk/sandbox").exits(6).says(FULL);

    rig.mutare("plan project --store store --shards 2").exits(0);
    let work = "cp -R store disk/; fill; mutare work project --store disk/store --shard 1/1";
    on_a_small_disk(work).exits(6).says(FULL).says("verdicts are kept in");
    rig.mutare("work project --store store").exits(0).says("nothing was left to do");

    let reduce = "fill; mutare reduce store --out disk/out; code=$?; ls disk/out; exit $code";
    let unwritten = on_a_small_disk(reduce).exits(6).says(FULL);
    assert!(!unwritten.stdout.contains("report"), "{}", unwritten.stdout);
    rig.mutare("reduce store --out out").exits(0);
    rig.assert_serial_report("out");
}
