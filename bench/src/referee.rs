//! The verdict of a plain edit under plain `cargo test`. It knows nothing of switches or probes.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8PathBuf;
use mutare_sandbox::{End, Finished, Limits, Mirror, Overlay, ProcessGroup, Tree};
use mutare_schema::{Budgets, RelPath};

use crate::process;
use crate::report::{Mutant, Verdict};
use crate::subject::Subject;

/// On top of a test's own budget: cargo, rustdoc and the linker run under the same cap.
const TOOLS_MIB: u64 = 1024;
const BASELINE_FACTOR: u32 = 10;
/// An edit's build is mostly far shorter than the first, which has the dependencies too.
const BUILD_FACTOR: u32 = 3;
const LEAST_BUILD_TIME: Duration = Duration::from_secs(20);

pub(crate) struct Referee {
    mirror: Mirror,
    tree: Tree,
    target: Utf8PathBuf,
    /// Referees work side by side, and tests may use fixed names there.
    tmp: Utf8PathBuf,
    process_group: ProcessGroup,
    limits: Limits,
    /// With lints capped, nothing else ends a constant that loops for ever.
    build_limits: Limits,
    /// Whether any test ran without an edit.
    pub(crate) has_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    DoesNotBuild,
    TestsFail,
    Overruns,
    TestsPass,
}

pub(crate) struct Ruling {
    pub(crate) outcome: Outcome,
    /// The first line of output that names a failure.
    pub(crate) evidence: String,
}

impl Outcome {
    pub(crate) fn of_tests(tests: &Finished) -> Self {
        match tests.end {
            End::Exited(0) => Self::TestsPass,
            End::OutOfTime | End::OutOfMemory => Self::Overruns,
            _ => Self::TestsFail,
        }
    }

    pub(crate) fn agrees_with(self, verdict: Verdict) -> bool {
        match self {
            Self::DoesNotBuild => verdict == Verdict::Unviable,
            Self::TestsFail | Self::Overruns => verdict == Verdict::Killed,
            Self::TestsPass => matches!(verdict, Verdict::Survived | Verdict::NoCoverage),
        }
    }
}

impl Referee {
    /// Builds and tests the unmutated subject, which must pass.
    pub(crate) fn new(subject: &Subject) -> Result<Self> {
        let checkout = subject.checkout()?;
        let (mut mirror, target) = (checkout.mirror.clone(), checkout.scratch("target")?);
        let tree = mirror.tree("referee", Overlay::new())?;
        let mut referee = Self {
            mirror: mirror.clone(),
            tree,
            target,
            tmp: checkout.scratch("tmp")?,
            process_group: process::process_group()?,
            limits: Limits::default(),
            build_limits: Limits::default(),
            has_tests: false,
        };
        let cold_build = process::time(&mut referee.cargo(&["test", "--no-run"]))?;
        referee.build_limits.time = Some(LEAST_BUILD_TIME + cold_build * BUILD_FACTOR);
        // Cargo may have made or changed it, and a restore would undo that.
        mirror
            .add(&RelPath::new("Cargo.lock")?, fs::read(referee.tree.root().join("Cargo.lock"))?)?;
        let started = Instant::now();
        let printed = process::stdout(&mut referee.cargo(&["test"]))?;
        let baseline = started.elapsed();
        referee.has_tests =
            String::from_utf8_lossy(&printed).lines().any(|it| it.ends_with(" ... ok"));
        let budgets = Budgets::default();
        referee.limits = Limits {
            time: Some(Duration::from_secs(budgets.min_seconds) + baseline * BASELINE_FACTOR),
            memory_bytes: Some((budgets.memory_mib + TOOLS_MIB) << 20),
        };
        Ok(referee)
    }

    pub(crate) fn rule(&mut self, mutant: &Mutant) -> Result<Ruling> {
        let file = RelPath::new(&mutant.file)?;
        let edited = apply(mutant, &self.mirror.read(&file)?)?;
        self.tree.restore()?;
        self.tree.set_overlay(Overlay::from([(file.clone(), edited)]))?;

        let build = self.run(&["test", "--no-run"], self.build_limits)?;
        if !build.end.is_success() {
            let outcome = match self.is_in_a_macro_that_builds(&file)? {
                true => Outcome::TestsFail,
                false => Outcome::DoesNotBuild,
            };
            return Ok(Ruling { outcome, evidence: evidence(&build) });
        }
        let tests = self.run(&["test"], self.limits)?;
        Ok(Ruling { outcome: Outcome::of_tests(&tests), evidence: evidence(&tests) })
    }

    /// What then fails to build is a use of the macro, and that is how macros are tested.
    fn is_in_a_macro_that_builds(&mut self, file: &RelPath) -> Result<bool> {
        let path = self.tree.root().join(file.as_str());
        let manifest = path.ancestors().map(|it| it.join("Cargo.toml")).find(|it| it.is_file());
        let manifest = manifest.with_context(|| format!("{file} is in no package"))?;
        let build = ["build", "--lib", "--manifest-path", manifest.as_str()];
        Ok(fs::read_to_string(&manifest)?.contains("proc-macro = true")
            && self.run(&build, Limits::default())?.end.is_success())
    }

    fn run(&mut self, args: &[&str], limits: Limits) -> Result<Finished> {
        let mut command = self.cargo(args);
        let finished = self.process_group.run(&mut command, limits)?;
        if let End::Killed(_) | End::Crashed(_) = finished.end {
            bail!(process::failure(&command, &finished));
        }
        Ok(finished)
    }

    fn cargo(&self, args: &[&str]) -> Command {
        let mut command = process::cargo(self.tree.root(), args);
        let flags = env::var("RUSTFLAGS").unwrap_or_default() + " --cap-lints=allow";
        command.env("RUSTFLAGS", flags).env("CARGO_TARGET_DIR", &self.target);
        command.env("TMPDIR", &self.tmp);
        command.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_PROFILE_TEST_DEBUG", "0");
        command
    }
}

pub(crate) fn apply(mutant: &Mutant, source: &[u8]) -> Result<Vec<u8>> {
    let span = source.get(mutant.start..mutant.end);
    let span = span.with_context(|| format!("{mutant} lies outside its file"))?;
    // A long original is cut short and ends with an ellipsis.
    let is_cut =
        mutant.original.strip_suffix('…').is_some_and(|it| span.starts_with(it.as_bytes()));
    ensure!(is_cut || span == mutant.original.as_bytes(), "{mutant} is not at its byte offsets");
    Ok([&source[..mutant.start], mutant.replacement.as_bytes(), &source[mutant.end..]].concat())
}

fn evidence(finished: &Finished) -> String {
    let output = String::from_utf8_lossy(&finished.output);
    let line = output.lines().find(|line| line.starts_with("error") || line.ends_with("FAILED"));
    line.unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "fn small(n: u8) -> bool { n < 10 }\n#[test] fn t() { assert!(small(1)) }";

    fn mutant(original: &str, replacement: &str) -> Mutant {
        let start = SOURCE.find('<').unwrap();
        Mutant {
            operator: String::new(),
            id: String::new(),
            file: "lib.rs".into(),
            line: 1,
            column: 1,
            start,
            end: start + 1,
            original: original.into(),
            replacement: replacement.into(),
            verdict: Verdict::Survived,
            reason: None,
        }
    }

    #[test]
    fn each_edit_is_judged_alone() {
        let folder = tempfile::tempdir().unwrap();
        let manifest =
            "[workspace]\n[package]\nname = 'a'\n[lib]\npath = 'lib.rs'\ndoctest = false";
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.path().join("lib.rs"), SOURCE).unwrap();
        let subject = Subject::obtain(folder.path().to_str().unwrap()).unwrap();
        let mut referee = Referee::new(&subject).unwrap();
        for (replacement, outcome) in
            [(">", Outcome::TestsFail), ("+", Outcome::DoesNotBuild), ("<=", Outcome::TestsPass)]
        {
            assert_eq!(referee.rule(&mutant("<", replacement)).unwrap().outcome, outcome);
        }
    }

    #[test]
    fn an_edit_that_misquotes_the_source_is_an_error() {
        assert!(apply(&mutant("==", "!="), SOURCE.as_bytes()).is_err());
    }
}
