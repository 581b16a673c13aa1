//! The mutants that ran until a limit stopped them, as each tool's own files tell.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8Path;
use mutare_schema::{Cause, Note};
use serde::Deserialize;

use crate::outcomes::{Outcomes, read};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hanging {
    pub(crate) mutants: usize,
    /// Of all jobs together.
    pub(crate) time: Duration,
}

impl FromIterator<f64> for Hanging {
    fn from_iter<I: IntoIterator<Item = f64>>(seconds: I) -> Self {
        seconds.into_iter().fold(Self::default(), |sum, seconds| Self {
            mutants: sum.mutants + 1,
            time: sum.time + Duration::try_from_secs_f64(seconds).unwrap_or_default(),
        })
    }
}

impl Hanging {
    pub(crate) fn of_mutare(notes: &[Note]) -> Self {
        let overran = |cause| matches!(cause, Cause::Steps | Cause::Time | Cause::Memory);
        let hanging =
            notes.iter().filter(|it| it.kill.as_ref().is_some_and(|it| overran(it.cause)));
        hanging.map(|note| note.micros as f64 / 1e6).collect()
    }

    /// `root` is the project in which the tool ran to its end.
    pub(crate) fn of_cargo_mutants(root: &Utf8Path) -> Result<Self> {
        Ok(Outcomes::read(root)?.seconds_of("Timeout").collect())
    }

    pub(crate) fn of_cargo_gamma(root: &Utf8Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            files: BTreeMap<String, Source>,
        }
        #[derive(Deserialize)]
        struct Source {
            mutants: Vec<Mutant>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Mutant {
            status: String,
            status_reason: Option<String>,
            duration: Option<f64>,
        }
        let File { files } = read(&root.join("target/cargo-gamma/gamma-report.json"))?;
        let hanging = files.values().flat_map(|file| &file.mutants).filter(|mutant| {
            let reason = mutant.status_reason.as_deref().unwrap_or_default();
            mutant.status == "Timeout"
                || ["timed out", "out of memory"].iter().any(|it| reason.starts_with(it))
        });
        Ok(hanging.map(|mutant| mutant.duration.unwrap_or(0.0) / 1e3).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_the_time_of_mutants_that_were_stopped_counts() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let write = |path: &str, json: &str| {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), json).unwrap();
        };
        write(
            "mutants.out/outcomes.json",
            r#"{"outcomes": [{"summary": "Timeout", "phase_results": [{"duration": 1}, {"duration": 2}]},
                             {"summary": "CaughtMutant", "phase_results": [{"duration": 9}]}]}"#,
        );
        write(
            "target/cargo-gamma/gamma-report.json",
            r#"{"files": {"a": {"mutants": [{"status": "Survived", "duration": 9000},
                {"status": "Survived", "statusReason": "timed out: late", "duration": 3000}]}}}"#,
        );
        let expected = Hanging { mutants: 1, time: Duration::from_secs(3) };
        assert_eq!(Hanging::of_cargo_mutants(root).unwrap(), expected);
        assert_eq!(Hanging::of_cargo_gamma(root).unwrap(), expected);
    }
}
