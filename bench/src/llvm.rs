//! Which functions the tests reach, as `-C instrument-coverage` sees it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use crate::process;
use crate::subject::Checkout;

pub(crate) struct Function {
    pub(crate) line: usize,
    /// In any of its instances.
    pub(crate) is_reached: bool,
    pub(crate) follows_cfg_test: bool,
}

#[derive(Deserialize)]
struct Export {
    data: [Profile; 1],
}

#[derive(Deserialize)]
struct Profile {
    functions: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    count: u64,
    filenames: Vec<Utf8PathBuf>,
    /// Each starts with a line and a column in bytes, both from 1.
    regions: Vec<Vec<usize>>,
}

pub(crate) fn of_rustup() -> Result<Utf8PathBuf> {
    let mut rustc = process::command("rustc", Utf8Path::new("."));
    let libraries = String::from_utf8(process::stdout(rustc.arg("--print=target-libdir"))?)?;
    let tools = Utf8Path::new(libraries.trim()).with_file_name("bin");
    ensure!(
        tools.join("llvm-cov").exists(),
        "run `rustup component add llvm-tools`, or give --llvm"
    );
    Ok(tools)
}

/// By file and by the offset of the function's first byte.
pub(crate) fn functions(
    checkout: &Checkout,
    tools: &Utf8Path,
) -> Result<BTreeMap<(String, usize), Function>> {
    let root = checkout.root();
    let Export { data: [profile] } = export(checkout, tools)?;
    let mut functions = BTreeMap::new();
    for Instance { count, filenames, regions } in profile.functions {
        let (Some(path), Some(&[line, column, ..])) =
            (filenames.first(), regions.first().map(|it| &it[..]))
        else {
            continue;
        };
        let Ok(file) = path.strip_prefix(root) else { continue };
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
        let start =
            text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>() + column - 1;
        let follows_cfg_test = text.find("#[cfg(test)]").is_some_and(|at| at < start);
        let new = Function { line, is_reached: false, follows_cfg_test };
        functions.entry((file.to_string(), start)).or_insert(new).is_reached |= count > 0;
    }
    Ok(functions)
}

fn export(checkout: &Checkout, tools: &Utf8Path) -> Result<Export> {
    let (raw, doctests) = (checkout.scratch("profiles")?, checkout.scratch("doctests")?);
    let cargo_test = |arguments: &[&str]| {
        let mut command = process::cargo(checkout.root(), &["test"]);
        // A generic function that only a doctest calls is recorded only in that executable, and
        // the flag that keeps those is unstable.
        let keep =
            format!("-Cinstrument-coverage\x1f-Zunstable-options\x1f--persist-doctests={doctests}");
        command
            .args(arguments)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", "-Cinstrument-coverage")
            .env("CARGO_ENCODED_RUSTDOCFLAGS", keep)
            .env("LLVM_PROFILE_FILE", raw.join("%m.profraw"));
        process::stdout(&mut command)
    };
    let built = cargo_test(&["--no-run", "--message-format=json"])?;
    cargo_test(&[])?;
    let mut objects = process::executables(&built);
    objects
        .extend(entries(&doctests)?.iter().map(|it| it.join("rust_out")).filter(|it| it.exists()));

    let merged = checkout.scratch("merged")?.join("all.profdata");
    let mut merge = process::command(tools.join("llvm-profdata"), checkout.root());
    process::time(merge.args(["merge", "-o", merged.as_str()]).args(entries(&raw)?))?;
    let mut export = process::command(tools.join("llvm-cov"), checkout.root());
    export.args(["export", "--instr-profile", merged.as_str()]);
    export.args(objects.iter().map(|object| format!("--object={object}")));
    serde_json::from_slice(&process::stdout(&mut export)?).context("cannot read llvm-cov's export")
}

fn entries(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    folder.read_dir_utf8()?.map(|entry| Ok(entry?.into_path())).collect()
}
