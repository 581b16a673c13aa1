//! One job's own copy and build of the project, with one edit in it at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_edits::{Backend, BuildResult, Edit, Failure, build_limits};
use mutare_language::{Allowance, LanguageError, writable_hint};
use mutare_rust_harness::Call;
use mutare_sandbox::{Conditions, Limits, Log, Overlay};

use super::super::recording;
use super::{EditContext, ScriptRun, Target, executables};
use crate::builder::Builder;

const BUILD_TIME_FACTOR: u64 = 10;
const LEAST_BUILD_TIME: Duration = Duration::from_secs(10);

pub(super) struct CargoBackend {
    pub(super) builder: Builder,
    slowest_build: Duration,
}

/// The project with one edit.
pub(super) struct Edited {
    pub(super) root: Utf8PathBuf,
    pub(super) executables: HashMap<Target, Utf8PathBuf>,
    pub(super) scripts: Vec<ScriptRun>,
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
        let name = format!("edit-{job}");
        let mut builder = edits.template.sibling(&name)?;
        edits.seed.copy(switched, &builder.target(), &builder.context.mirror.tree_base(&name))?;
        builder.confine()?;
        let started = Instant::now();
        if builder.build(Overlay::new())?.errors.is_some() {
            let logged = Conditions { log: Log::Full, ..Conditions::default() };
            builder.process_group.set_conditions(logged)?;
            let errors = builder.build(Overlay::new())?.errors;
            let hint = writable_hint(&builder.process_group.accesses()?.refused);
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
    pub(super) fn limit(&mut self, test: Allowance) {
        self.builder.limits =
            build_limits(self.slowest_build, BUILD_TIME_FACTOR, LEAST_BUILD_TIME, test);
    }
}

/// Compiles the doctests of the edit that `builder` has just built.
pub(super) struct DoctestBackend<'a> {
    pub(super) builder: &'a mut Builder,
    pub(super) root: &'a Utf8Path,
    pub(super) count: u32,
}

impl DoctestBackend<'_> {
    fn record(&mut self, limits: Limits) -> Result<Doctests, LanguageError> {
        let usual = (std::mem::replace(&mut self.builder.limits, limits), self.builder.doctests);
        let recorded = recording::record_with_doctests(self.builder, self.root);
        (self.builder.limits, self.builder.doctests) = usual;
        let tests = recorded?.1.into_iter().flatten();
        Ok(tests.flatten().map(|test| (test.name, test.calls)).collect())
    }
}

impl Backend for DoctestBackend<'_> {
    /// The error is that of a rustdoc which did not finish, and so said nothing of the edit.
    type Output = Result<Doctests, String>;
    type Report = String;

    fn build(&mut self, _: &Edit) -> Result<BuildResult<Self>, LanguageError> {
        let time = self.builder.limits.time.map(|time| time.saturating_mul(self.count + 1));
        match self.record(Limits { time, ..self.builder.limits }) {
            Err(LanguageError::Red(said)) => Ok(Err((Failure::InTests, said))),
            Err(error @ (LanguageError::Broken(_) | LanguageError::Overrun(_))) => {
                Ok(Ok(Err(error.to_string())))
            }
            doctests => Ok(Ok(Ok(doctests?))),
        }
    }

    fn build_unedited(&mut self, _: Failure) -> Result<Result<Duration, String>, LanguageError> {
        let built = build_unedited(self.builder)?;
        self.record(Limits::default()).map(|_| built)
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
            Some(errors) if self.builder.members.fails_only_where_used(edit.file(), &errors) => {
                Ok(Err((Failure::InTests, errors)))
            }
            Some(errors) if build.diagnostics.iter().any(is_placed) => {
                Ok(Err((Failure::Rejected, errors)))
            }
            Some(errors) => Ok(Err((Failure::Unexplained, errors))),
            None => {
                let (executables, scripts) =
                    (executables(&build).collect(), ScriptRun::all_of(&build));
                self.builder.prepare_for_tests(build.artifacts.programs)?;
                Ok(Ok(Edited { executables, scripts, root: build.root, doctests: None }))
            }
        }
    }

    fn build_unedited(&mut self, _: Failure) -> Result<Result<Duration, String>, LanguageError> {
        build_unedited(&mut self.builder)
    }
}

fn build_unedited(builder: &mut Builder) -> Result<Result<Duration, String>, LanguageError> {
    let (limits, started) = (std::mem::take(&mut builder.limits), Instant::now());
    let errors = builder.build(Overlay::new())?.errors;
    builder.limits = limits;
    Ok(errors.map_or(Ok(started.elapsed()), Err))
}
