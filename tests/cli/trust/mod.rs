//! A pass means what it says: no wrong verdict, false green, lost file or leak under default settings.

mod confinement;
mod evidence;
mod gates;
mod identity;
mod leaks;
mod randomness;

use std::ffi::OsStr;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use crate::support::{MUTARE, Ran, Scratch};

/// Six mutants, and a test that kills them all.
const FEE: &str =
    "pub fn fee(n: u32) -> u32 { n * 2 }\n#[test] fn t() { assert_eq!(fee(5), 10) }\n";

/// A Python module and the body of its one test.
fn python(module: &str, test: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("project/subject.py", module);
    let class = "import os, random, time, unittest, subject\nclass T(unittest.TestCase):";
    scratch.write("project/test_it.py", format!("{class}\n    def test(self):\n        {test}\n"));
    scratch
        .write("project/mutare.toml", "files = ['*ject*']\ntest_command = 'python3 -m unittest'\n");
    scratch
}

fn with(scratch: &Scratch, variables: &[(&str, &dyn AsRef<OsStr>)], arguments: &str) -> Ran {
    let mut command = scratch.command(MUTARE, arguments);
    command.envs(variables.iter().map(|(name, value)| (name, value.as_ref())));
    command.output().unwrap().into()
}

/// The totals that are not 0, as in `2 killed, 1 survived`.
fn totals(scratch: &Scratch) -> String {
    let report = scratch.report("mutare.out");
    let names = ["killed", "survived", "no_coverage", "unviable", "excluded", "unmeasured"];
    let counted = names.into_iter().filter(|name| report["totals"][name] != 0);
    Vec::from_iter(counted.map(|name| format!("{} {name}", report["totals"][name]))).join(", ")
}

/// The verdict of the one mutant that makes this change.
#[track_caller]
fn verdict_of(scratch: &Scratch, original: &str, replacement: &str) -> String {
    let report = scratch.report("mutare.out");
    let mutants = report["mutants"].as_array().unwrap().iter();
    let found: Vec<_> = mutants
        .filter(|it| it["original"] == original && it["replacement"] == replacement)
        .collect();
    assert_eq!(found.len(), 1, "{}", crate::support::table(&report));
    found[0]["verdict"].as_str().unwrap().to_owned()
}

fn append(scratch: &Scratch, file: &str, text: &str) {
    scratch.write(file, [scratch.read(file), text.into()].concat());
}

fn write_script(scratch: &Scratch, file: &str, script: &str) {
    scratch.write(file, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(scratch.path(file), PermissionsExt::from_mode(0o755)).unwrap();
}

/// The address of a server that answers each connection with one byte, made from how many came before.
fn service(answer: impl Fn(usize) -> u8 + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for (earlier, mut client) in listener.incoming().flatten().enumerate() {
            let _ = client.write_all(&[answer(earlier)]);
        }
    });
    address
}

/// For a test to ask such a server.
const ASK: &str = r#"#[cfg(test)] fn ask() -> Option<u8> {
    let mut server = std::net::TcpStream::connect(std::env::var("SERVICE").ok()?).ok()?;
    let mut byte = [0];
    std::io::Read::read_exact(&mut server, &mut byte).ok().map(|()| byte[0])
}
"#;
