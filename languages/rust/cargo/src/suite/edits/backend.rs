//! One job's own copy and build of the project, with one edit in it at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_edits::{Backend, BuildResult, Edit, FailedBuild, Failure};
use mutare_language::{Allowance, LanguageError, Status, writable_hint};
use mutare_rust_harness::Call;
use mutare_sandbox::{Conditions, Limits, Overlay};
use mutare_schema::Cause;

use super::super::{doctests, recording};
use super::{EditContext, Target, executables, seed};
use crate::builder::Builder;

/// An edit can make a macro or a constant loop for ever. Its build may take this many times as
/// long as the slowest unedited one, and this many times a test's memory.
const BUILD_TIME_FACTOR: u32 = 10;
const BUILD_MEMORY_FACTOR: u64 = 4;
const LEAST_BUILD_TIME: Duration = Duration::from_secs(10);

pub(super) struct CargoBackend {
    pub(super) builder: Builder,
    slowest_build: Duration,
}

/// The project with one edit.
pub(super) struct Edited {
    pub(super) root: Utf8PathBuf,
    pub(super) executables: HashMap<Target, Utf8PathBuf>,
    /// Compiled when the first doctest is asked for.
    pub(super) doctests: Option<Doctests>,
}

pub(super) type Doctests = HashMap<String, Vec<Arc<Call>>>;

impl CargoBackend {
    /// The unedited project is built first, or a fault of this copy would pass for an edit's.
    pub(super) fn open(
        edits: &EditContext,
        switched: &Utf8Path,
        job: usize,
    ) -> Result<Self, LanguageError> {
        let mut builder = edits.template.sibling(&format!("edit-{job}"))?;
        builder.confine()?;
        seed::seed(switched, &builder.target(), &edits.mutated_packages)?;
        let started = Instant::now();
        if builder.build(Overlay::new())?.errors.is_some() {
            let logged = Conditions { is_logged: true, ..Conditions::default() };
            builder.process_group.set_conditions(logged)?;
            let errors = builder.build(Overlay::new())?.errors;
            let hint = writable_hint(&builder.process_group.accesses().refused);
            builder.process_group.set_conditions(Conditions::default())?;
            errors.map_or(Ok(()), |errors| Err(LanguageError::StoppedBuilding(errors + &hint)))?;
        }
        // In a kept sandbox there may have been nothing to build.
        let record = builder.context.state.join("slowest-build");
        let earlier = std::fs::read_to_string(&record).ok().and_then(|it| it.parse().ok());
        let slowest_build = started.elapsed().max(Duration::from_millis(earlier.unwrap_or(0)));
        std::fs::write(&record, slowest_build.as_millis().to_string())
            .map_err(LanguageError::io(&record))?;
        Ok(Self { builder, slowest_build })
    }

    /// Sets what the next builds may use.
    pub(super) fn limit(&mut self, of_a_test: Allowance) {
        let time = Some((self.slowest_build * BUILD_TIME_FACTOR).max(LEAST_BUILD_TIME));
        let memory_bytes = Some(of_a_test.memory_bytes.saturating_mul(BUILD_MEMORY_FACTOR));
        self.builder.limits = Limits { time, memory_bytes };
    }

    /// As for `cargo test`, a doctest that no longer compiles has failed, if it compiles without
    /// the edit. After a refusal, the build may be of the unedited project.
    pub(super) fn compile_doctests(
        &mut self,
        root: &Utf8Path,
        count: usize,
    ) -> Result<Result<Doctests, FailedBuild<String>>, LanguageError> {
        let usual = self.builder.limits;
        self.builder.limits.time = usual.time.map(|time| time.saturating_mul(count as u32 + 1));
        let compiled = self.record_doctests(root);
        self.builder.limits = usual;
        match compiled {
            Ok(doctests) => Ok(Ok(doctests)),
            Err(LanguageError::Red(said)) => {
                self.builder.limits = Limits::default();
                self.builder.build(Overlay::new())?;
                self.record_doctests(root)?;
                Ok(Err((Status::Failed(Cause::Failed), said)))
            }
            Err(error @ (LanguageError::Broken(_) | LanguageError::Overrun(_))) => {
                Ok(Err((Status::Unreadable, error.to_string())))
            }
            Err(error) => Err(error),
        }
    }

    fn record_doctests(&mut self, root: &Utf8Path) -> Result<Doctests, LanguageError> {
        let recorded = recording::record(&mut self.builder, root)?;
        let tests = doctests::groups(recorded.doctests, &recorded.report)?.into_iter().flatten();
        Ok(tests.flatten().map(|test| (test.name, test.calls)).collect())
    }
}

impl Backend for CargoBackend {
    type Output = Edited;
    type Report = String;

    fn build(&mut self, edit: &Edit) -> Result<BuildResult<Self>, LanguageError> {
        let limit = self.builder.limits.time.unwrap_or(Duration::MAX);
        let build = match self.builder.build(edit.overlay()) {
            Err(error @ LanguageError::Overrun(_)) => {
                return Ok(Err((Failure::Overran(limit), error.to_string())));
            }
            build => build?,
        };
        let is_placed =
            |said: &Diagnostic| said.level == DiagnosticLevel::Error && !said.spans.is_empty();
        match build.errors {
            Some(errors) if build.diagnostics.iter().any(is_placed) => {
                Ok(Err((Failure::Rejected, errors)))
            }
            Some(errors) => Ok(Err((Failure::Unexplained, errors))),
            None => {
                let executables = executables(&build).collect();
                self.builder.prepare_for_tests(build.artifacts.programs)?;
                Ok(Ok(Edited { executables, root: build.root, doctests: None }))
            }
        }
    }

    fn build_unedited(&mut self, _: Failure) -> Result<Result<Duration, String>, LanguageError> {
        let (limits, started) = (std::mem::take(&mut self.builder.limits), Instant::now());
        let errors = self.builder.build(Overlay::new())?.errors;
        self.builder.limits = limits;
        Ok(errors.map_or(Ok(started.elapsed()), Err))
    }
}
