//! How long a browser takes to open a large HTML report.

use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use mutare_schema::{Document, Shard, samples};

use super::Check;
use crate::mutare::Mutare;
use crate::process;
use crate::table::{Table, median, seconds};
use crate::temporary::Temporary;

const ROUNDS: usize = 3;
const BROWSER_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,800",
];

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    mutants: u32,
    /// The browser to start
    #[arg(long, default_value = "chromium", value_name = "PROGRAM")]
    browser: String,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let folder = &*Temporary::new()?;
    let last = generate(folder, options.mutants as usize)?;
    let mut reduce = process::command(mutare.reducer(), folder);
    process::time(reduce.args(["store", "--source", ".", "--format", "html"]))?;
    let page = folder.join("mutare.out/report.html");
    let is_root = fs::metadata(folder)?.uid() == 0;

    let table = Table::start(["Page", "MiB", "Seconds"]);
    let size = fs::metadata(&page)?.len() >> 20;
    for (name, size, address, proof) in [
        ("blank", 0, "about:blank".to_owned(), "<body>".to_owned()),
        ("overview", size, format!("file://{page}"), r#"<div class="tile">"#.to_owned()),
        (
            "last mutant",
            size,
            format!("file://{page}#mutant={last}"),
            format!(r#"id="mutant-{last}""#),
        ),
    ] {
        let browser = |task: &str| {
            let mut browser = process::command(&options.browser, folder);
            // Chromium refuses to start its sandbox as root.
            let as_root = is_root.then_some("--no-sandbox");
            browser.args(BROWSER_FLAGS).args(as_root);
            browser.args([&format!("--user-data-dir={folder}/profile"), task, &address]);
            browser
        };
        let drawn = process::stdout(&mut browser("--dump-dom"))?;
        ensure!(String::from_utf8_lossy(&drawn).contains(&proof), "the {name} page was not drawn");
        let times = (0..ROUNDS).map(|_| process::time(&mut browser("--screenshot")));
        table.row([&name, &size, &seconds(median(times.collect::<Result<_>>()?))]);
    }
    Ok(Check::Passed)
}

/// One file holds every mutant, which is the hardest case for the page. Gives the last one's id.
fn generate(folder: &Utf8Path, mutants: usize) -> Result<String> {
    let mut manifest = samples::manifest_with_points(mutants);
    manifest.policy.min_score = None;
    manifest.artifact.files.retain(|file| file.path.as_str() == samples::FILE);
    for (name, bytes) in [
        (samples::FILE, samples::source(mutants).into_bytes()),
        ("store/all.manifest.cbor", manifest.encode()),
        ("store/all.partial.cbor", samples::partial(&manifest, Shard::WHOLE).encode()),
    ] {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(manifest.map.mutants[mutants - 1].id.short())
}
