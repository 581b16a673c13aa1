//! Real object storage, in good weather and in bad.

use std::fs;

use super::rig::{Azurite, Minio, Proxy, Rig, Weather, assert_no_secret, finish};

const S3: &str = "s3://bucket/some/prefix";

/// Twenty shards and four checkouts. While each worker is inside a shard, one is killed and one is
/// frozen until the rest have finished. One is started twice.
fn survive_a_bad_day(rig: &Rig, store: &str) {
    rig.mutare(&format!("plan project --shards 20 --store {store}")).exits(0);
    let status = || rig.mutare(&format!("status --store {store}")).exits(0);
    status().prints("of 20 shards: 0 done, 0 claimed, 20 missing (1-20)");

    let names = ["killed", "frozen", "twice", "plain"];
    let gates = names.map(|name| {
        rig.scratch.copy_fixture("distributed", name);
        rig.gate(name).closing_after(2)
    });
    let [mut killed, mut frozen, mut first, mut second, mut plain] = [0, 1, 2, 2, 3]
        .map(|index| rig.start(&format!("work {} --store {store}", names[index]), &gates[index]));
    gates[0].wait_for([&mut killed]);
    gates[1].wait_for([&mut frozen]);
    gates[2].wait_for([&mut first, &mut second]);
    gates[3].wait_for([&mut plain]);
    status().prints(": incomplete").prints(", 5 claimed (");
    rig.mutare(&format!("reduce {store} --out out"))
        .exits(4)
        .says("missing: shards ")
        .says(&format!("mutare work --store {store} --run "));

    killed.signal("KILL");
    frozen.signal("STOP");
    assert_eq!(killed.finish().code, None);
    gates[1..].iter().for_each(|gate| gate.open());
    let logs = [first, second, plain].map(|worker| worker.finish().exits(0).stderr);
    assert!(logs.concat().contains("which is claimed but unfinished"), "{logs:?}");
    status().prints(": complete").prints("20 done, 0 claimed, 0 missing");
    rig.mutare(&format!("reduce {store} --out out")).exits(0);
    rig.assert_serial_report("out");

    frozen.signal("CONT");
    frozen.finish().exits(0);
    rig.mutare(&format!("reduce {store} --out later")).exits(0);
    rig.assert_serial_report("later");
}

#[test]
fn s3_gives_the_serial_report_though_workers_are_killed_frozen_and_doubled() {
    let Some(minio) = Minio::start() else { return };
    let rig = Rig::with(Minio::variables(minio.port));
    survive_a_bad_day(&rig, S3);

    // The fixture's tests print the secret key, and a killing test's output goes in the notes.
    let stored = minio.objects().into_iter().map(|(_, file)| fs::read(file).unwrap());
    let stored = stored.collect::<Vec<_>>().concat();
    assert!(String::from_utf8_lossy(&stored).contains("the secret is Err(NotPresent)"));
    assert_no_secret("the bucket", &stored);
    for (path, bytes) in rig.scratch.files("").iter().filter(|(_, bytes)| bytes.len() < 1 << 20) {
        assert_no_secret(&path.to_string_lossy(), bytes);
    }
}

#[test]
fn s3_does_so_too_through_errors_cut_connections_and_lost_replies() {
    let Some(minio) = Minio::start() else { return };
    let proxy = Proxy::start(minio.port, Weather::Stormy);
    survive_a_bad_day(&Rig::with(Minio::variables(proxy.port)), S3);
    for fault in ["500", "503", "cut", "lost"] {
        for (method, end) in [("PUT", ".claim"), ("PUT", ".cbor"), ("GET", ".partial.cbor")] {
            assert!(
                proxy.count(&format!("{fault} {method}"), end) > 0,
                "no {fault} {method} {end}"
            );
        }
    }
}

#[test]
fn azure_gives_the_serial_report_though_workers_are_killed_frozen_and_doubled() {
    let Some(azurite) = Azurite::start() else { return };
    let rig = Rig::with(azurite.variables());
    survive_a_bad_day(&rig, "az://bucket/prefix");

    rig.mutare("plan project --store az://other").exits(6).says("the bucket does not exist");
    let mut wrong = rig.command("status --store az://bucket/prefix");
    finish(wrong.env("AZURE_STORAGE_ACCOUNT_KEY", "d3Jvbmc="))
        .exits(6)
        .says("the credentials were refused");
}

/// The store fails while a worker is inside the only shard, and is back for the next run.
fn outlast(weather: Weather, options: &str, cause: &str) {
    let Some(minio) = Minio::start() else { return };
    let proxy = Proxy::start(minio.port, Weather::Clear);
    let rig = Rig::with(Minio::variables(proxy.port));
    rig.mutare(&format!("plan project --shards 1 --store {S3}")).exits(0);
    let work = format!("work project --store {S3} {options}");

    let gate = rig.gate("first").closing_after(60);
    let mut worker = rig.start(&work, &gate);
    gate.wait_for([&mut worker]);
    proxy.set(weather);
    gate.open();
    let failed = worker.finish().exits(6).says(cause);
    let kept = rig.verdicts_in("");
    assert!(kept > 0);
    failed.says(&format!("{kept} verdicts are kept in"));

    proxy.set(Weather::Clear);
    rig.mutare(&format!("reduce {S3} --out out")).exits(4);
    let missing = rig.scratch.report("out")["totals"]["unmeasured"].as_u64().unwrap() as usize;
    let next = rig.mutare(&work).exits(0).says("published the verdicts that an earlier run");
    match missing - kept {
        0 => next.says("nothing was left to do"),
        left => next.says(&format!("Testing: 0/{left}\n")),
    };
    assert_eq!(rig.verdicts_in(""), 0);
    rig.mutare(&format!("reduce {S3} --out out --deny-duplicates")).exits(0);
    rig.assert_serial_report("out");
}

#[test]
fn verdicts_outlast_a_store_that_is_down_and_the_next_run_publishes_them() {
    outlast(Weather::Down, "", "the connection failed");
}

#[test]
fn verdicts_outlast_a_full_store_and_a_throwaway_sandbox() {
    outlast(Weather::Full, "--fresh", "the store is full");
}

#[test]
fn a_wrong_bucket_or_key_is_refused_by_every_command_before_it_builds() {
    let Some(minio) = Minio::start() else { return };
    let rig = Rig::with(Minio::variables(minio.port));
    let commands = [
        "run project --store",
        "plan project --store",
        "work project --store",
        "status --store",
        "reduce",
    ];
    let mistakes = [
        ("s3://other", None, "the bucket does not exist"),
        (S3, Some("AWS_SECRET_ACCESS_KEY"), "refused (HTTP 403 SignatureDoesNotMatch)"),
        (S3, Some("AWS_ACCESS_KEY_ID"), "refused (HTTP 403 InvalidAccessKeyId)"),
    ];
    for command in commands {
        for (store, wrong, cause) in mistakes {
            let mut command = rig.command(&format!("-vv {command} {store}"));
            command.envs(wrong.map(|name| (name, "not-the-key")));
            let refused = finish(&mut command).exits(6).says(store).says(cause);
            for needless in ["Building", "trying again"] {
                assert!(!refused.stderr.contains(needless), "{}", refused.stderr);
            }
        }
    }
}

#[test]
fn presigned_urls_are_reduced_and_their_queries_never_shown() {
    let Some(minio) = Minio::start() else { return };
    let rig = Rig::with(Minio::variables(minio.port));
    for shard in ["1/2", "2/2"] {
        rig.mutare(&format!("run project --shard {shard} --store {S3}")).exits(0);
    }
    let keys = minio.objects().into_iter().map(|(key, _)| key);
    let keys = keys.filter(|key| key.ends_with(".partial.cbor"));
    let urls: Vec<_> = keys.map(|key| minio.presign(&key)).collect();
    let (one, all) = (&urls[0], urls.join(" "));
    let (address, _) = one.split_once('?').unwrap();

    let reader = Rig::new();
    reader.mutare(&format!("-vv reduce {all} {one} --out out")).exits(0).says(address);
    reader.assert_serial_report("out");
    let alone =
        urls.iter().map(|url| reader.mutare(&format!("reduce {url} --out out")).exits(4).stderr);
    let alone = String::from_iter(alone);
    assert!(alone.contains("mutare run --shard 2/2") && alone.contains("manifest"), "{alone}");
    reader.mutare(&format!("reduce {one}0 --out out")).exits(6).says(address).says("HTTP 403");
    for command in ["inspect", "audit", "status --store"] {
        reader.mutare(&format!("{command} {one}")).exits(2).says(address);
    }
}

#[test]
fn a_certificate_that_is_not_trusted_is_named_and_not_retried() {
    let Some(_) = crate::tools::find("openssl") else { return };
    let rig = Rig::with(Minio::variables(0));
    let create = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert";
    finish(&mut rig.scratch.command("openssl", create)).exits(0);
    let mut server =
        rig.scratch.command("openssl", "s_server -www -accept 127.0.0.1:0 -key key -cert cert");
    let mut server = server.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap()));
    let address = lines.find_map(|line| Some(line.ok()?.strip_prefix("ACCEPT ")?.to_owned()));
    let mut status = rig.command(&format!("status --store {S3}"));
    let ran = finish(status.env("AWS_ENDPOINT", format!("https://{}", address.unwrap())));
    server.kill().and_then(|()| server.wait()).unwrap();
    let ran = ran.exits(6).says("invalid peer certificate");
    assert!(!ran.stderr.contains("the connection failed"), "{}", ran.stderr);
}

#[test]
fn a_workers_requests_and_the_stores_size_do_not_grow_with_the_other_shards() {
    let Some(minio) = Minio::start() else { return };
    let proxy = Proxy::start(minio.port, Weather::Clear);
    let rig = Rig::with(Minio::variables(proxy.port));
    rig.mutare(&format!("plan project --bundle --shards 12 --store {S3}")).exits(0);
    for shard in 1..=12 {
        rig.mutare(&format!("work project --bundle --shard {shard}/12 --store {S3}")).exits(0);
    }
    rig.mutare(&format!("work project --bundle --store {S3}")).exits(0).says("nothing was left");
    assert_eq!(proxy.count("passed PUT", ".partial.cbor"), 12);
    assert_eq!(proxy.count("passed GET", ".partial.cbor"), 0);

    rig.mutare(&format!("reduce {S3} --out out")).exits(0);
    let partials = minio.objects().into_iter().filter(|(key, _)| key.ends_with(".partial.cbor"));
    let stored: u64 = partials.map(|(_, file)| file.metadata().unwrap().len()).sum();
    assert!(stored < 2 * rig.scratch.read("out/report.cbor").len() as u64, "{stored}");
}
