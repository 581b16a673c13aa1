//! Time and memory on generated workspaces.

use std::fmt::Write;
use std::fs;
use std::num::NonZero;

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::Check;
use crate::mutare::Mutare;
use crate::peak;
use crate::report::{Report, Verdict};
use crate::table::{Table, seconds};
use crate::temporary::Temporary;

const FUNCTIONS_A_PACKAGE: usize = 112;
/// What [`library`] gives, near enough. The table has the true count.
const MUTANTS_A_PACKAGE: usize = 2000;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// About how many mutants each workspace has
    #[arg(long, value_delimiter = ',', default_value = "10000,100000")]
    mutants: Vec<NonZero<usize>>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table = Table::start([
        "Packages",
        "Mutants",
        "Killed",
        "Survived",
        "Seconds",
        "mutare's peak MB",
        "Largest process MB",
    ]);
    for mutants in &options.mutants {
        let folder = &*Temporary::new()?;
        let packages = mutants.get().div_ceil(MUTANTS_A_PACKAGE);
        generate(&folder.join("workspace"), packages)?;
        let jobs = format!("--jobs={}", options.jobs);
        let words = [mutare.path().as_str(), "run", "workspace", "--fresh", "--out=out", &jobs];
        let usage = peak::measure(folder, &words)?;
        let report = Report::read(&folder.join("out"))?;
        ensure!(report.complete, "the report is incomplete");
        let count = |verdict| report.mutants.iter().filter(|it| it.verdict == verdict).count();
        let own = usage.own_peak_bytes.map(|bytes| (bytes / 1_000_000).to_string());
        table.row([
            &(packages + 1),
            &report.mutants.len(),
            &count(Verdict::Killed),
            &count(Verdict::Survived),
            &seconds(usage.elapsed),
            &own.unwrap_or_default(),
            &(usage.peak_bytes / 1_000_000),
        ]);
    }
    Ok(Check::Passed)
}

/// Every test of every package reaches the one that they all depend on.
fn generate(root: &Utf8Path, packages: usize) -> Result<()> {
    let package = |name: &str, dependencies: &str, code: &str| {
        fs::create_dir_all(root.join(name).join("src"))?;
        let head = format!("[package]\nname = '{name}'\nedition = '2021'\n[lib]\ndoctest = false");
        fs::write(
            root.join(name).join("Cargo.toml"),
            format!("{head}\n[dependencies]\n{dependencies}"),
        )?;
        fs::write(root.join(name).join("src/lib.rs"), code)
    };
    package("p_base", "", "pub fn next(n: u32) -> u32 {\n    n + 1\n}\n")?;
    for number in 0..packages {
        package(&format!("p{number}"), "p_base.path = '../p_base'", &library(number)?)?;
    }
    Ok(fs::write(root.join("Cargo.toml"), "[workspace]\nmembers = ['p*']\nresolver = '2'\n")?)
}

/// A third of the functions have a test that checks them, a third one that only calls them, and a
/// third none.
fn library(package: usize) -> Result<String> {
    let mut code = String::new();
    for number in 0..FUNCTIONS_A_PACKAGE {
        let (factor, term) = (package + 3, number + 3);
        let value = format!("if a < b {{ a + {factor} * b }} else {{ (a ^ b) + {term} }}");
        writeln!(
            code,
            "pub fn f{number}(a: u32, b: u32) -> u32 {{\n    p_base::next({value})\n}}"
        )?;
        let calls = format!("(f{number}(5, 7), f{number}(900, 6))");
        let expected = (5 + factor * 7 + 1, (900 ^ 6) + term + 1);
        match number % 3 {
            0 => {
                writeln!(code, "#[test]\nfn t{number}() {{ assert_eq!({calls}, {expected:?}); }}")?
            }
            1 => writeln!(code, "#[test]\nfn t{number}() {{ let _ = {calls}; }}")?,
            _ => {}
        }
    }
    Ok(code)
}
