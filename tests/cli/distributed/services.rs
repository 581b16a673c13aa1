//! Jobs and shards that share a database server, and whose application has a fixed port.

use std::net::TcpListener;

use super::rig::{Postgres, Process};
use crate::support::{MUTARE, Scratch, table};
use crate::tools;

#[test]
fn four_shards_of_an_umbrella_on_one_server_give_the_report_of_one_job() {
    let (Some(_), Some(server)) = (tools::find("mix"), Postgres::start()) else { return };
    let scratch = Scratch::of("elixir_services");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let start = |arguments: &str| {
        let mut command = scratch.command(MUTARE, arguments);
        Process::start(command.envs(server.variables()).env("WEB_PORT", port.to_string()))
    };
    start("run project --jobs 1").finish().exits(0);
    let verdicts = table(&scratch.report("mutare.out"));
    assert!(verdicts.contains("apps/domain/lib/domain.ex:3:31 relational `>=` -> `>` killed"));
    assert!(verdicts.contains("apps/web/lib/web.ex:2:21 boolean `true` -> `false` killed"));

    let shard = |k| format!("run project --jobs 2 --store store --shard {k}/4 --sandbox s{k}");
    for worker in [1, 2, 3, 4].map(|k| start(&shard(k))) {
        let stderr = worker.finish().exits(0).stderr;
        assert!(!stderr.contains("flaky"), "{stderr}");
    }
    scratch.reduce("store --out split").exits(0);
    scratch.assert_same_report("mutare.out", "split");

    let mut list = scratch.command("psql", "-Atl");
    let databases = String::from_utf8(list.envs(server.variables()).output().unwrap().stdout);
    let databases = databases.unwrap();
    assert!((1..=4).all(|n| databases.contains(&format!("domain_test{n}|"))), "{databases}");
}
