//! Building a plain edit, and deciding whether a failed build is the edit's fault. Every language's
//! edits go through here.

use std::time::Duration;

use mutare_language::{Allowance, LanguageError, Status};
use mutare_sandbox::{Limits, Mirror, Overlay};
use mutare_schema::{Cause, Mutant, RelPath};

/// One file, with other content.
#[derive(Clone, PartialEq, Eq)]
pub struct Edit {
    pub(crate) file: RelPath,
    pub(crate) content: Vec<u8>,
}

/// What becomes of the lines after an edit that removes line breaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaterLines {
    MoveUp,
    Stay,
}

/// How one language builds a job's copy of the project.
pub trait Backend {
    type Output;
    /// What the tools said of a failed build.
    type Report;

    fn build(&mut self, edit: &Edit) -> Result<BuildResult<Self>, LanguageError>;

    /// Repeats what has just failed, without the edit. Gives its time, or its errors.
    fn build_unedited(&mut self, after: Failure)
    -> Result<Result<Duration, String>, LanguageError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The compiler placed an error in the source.
    Rejected,
    /// The project builds and a test does not, which its test command counts as a failed test.
    InTests,
    /// The output names the edited file, but a script may have printed that.
    NamesTheFile,
    /// As when a linker, a build script or a download fails.
    Unexplained,
    /// The build ran out of memory, or of this much time.
    Overran(Duration),
}

pub type BuildResult<B> = Result<<B as Backend>::Output, (Failure, <B as Backend>::Report)>;

/// `Unviable` or `Failed` if the edit is at fault, and `Unreadable` if the machine may be.
pub type FailedBuild<Report> = (Status, Report);

impl Edit {
    pub fn of(mutant: &Mutant, mirror: &Mirror, lines: LaterLines) -> Result<Self, LanguageError> {
        let (mut content, span) =
            (mirror.read(&mutant.file)?, mutant.start as usize..mutant.end as usize);
        let lacking = || LanguageError::PlanDoesNotBuild(format!("{} is too short", mutant.file));
        let breaks = |text: &[u8]| text.iter().filter(|byte| **byte == b'\n').count();
        let lost = breaks(content.get(span.clone()).ok_or_else(lacking)?)
            .saturating_sub(breaks(mutant.replacement.as_bytes()));
        let padding = std::iter::repeat_n(b'\n', if lines == LaterLines::Stay { lost } else { 0 });
        content.splice(span, mutant.replacement.bytes().chain(padding));
        Ok(Self { file: mutant.file.clone(), content })
    }

    pub fn file(&self) -> &RelPath {
        &self.file
    }

    pub fn overlay(&self) -> Overlay {
        Overlay::from([(self.file.clone(), self.content.clone())])
    }
}

/// An edit can make a macro or a constant loop for ever. Its build may take `factor` times as long
/// as the unedited one and at least `least`, and four times a test's memory.
pub fn build_limits(unedited: Duration, factor: u64, least: Duration, test: Allowance) -> Limits {
    let time = unedited.saturating_mul(factor.try_into().unwrap_or(u32::MAX)).max(least);
    Limits { time: Some(time), memory_bytes: Some(test.memory_bytes.saturating_mul(4)) }
}

/// Unless the compiler rejects the edit, it is unviable only if the unedited project then builds.
/// An unexplained failure must also repeat, and after an overrun the unedited build must be quick.
pub fn build_edit<B: Backend>(
    backend: &mut B,
    edit: &Edit,
) -> Result<Result<B::Output, FailedBuild<B::Report>>, LanguageError> {
    let mut is_a_repeat = false;
    loop {
        let (failure, report) = match backend.build(edit)? {
            Ok(built) => return Ok(Ok(built)),
            Err(failed) => failed,
        };
        if let Failure::Overran(limit) = failure {
            let control = backend.build_unedited(failure)?;
            let is_quick = control.is_ok_and(|time| Allowance::is_well_inside(time, limit));
            return Ok(Err((if is_quick { Status::Unviable } else { Status::Unreadable }, report)));
        }
        if failure != Failure::Rejected && !is_a_repeat {
            backend.build_unedited(failure)?.map_err(LanguageError::StoppedBuilding)?;
        }
        match failure {
            Failure::Unexplained if !is_a_repeat => is_a_repeat = true,
            Failure::InTests => return Ok(Err((Status::Failed(Cause::Failed), report))),
            _ => return Ok(Err((Status::Unviable, report))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Failure::*;
    use super::*;

    /// The edit's builds fail as listed, and then succeed.
    struct Script {
        failures: Vec<Failure>,
        unedited: Option<u64>,
        builds: String,
    }

    impl Backend for Script {
        type Output = ();
        type Report = ();

        fn build(&mut self, _: &Edit) -> Result<BuildResult<Self>, LanguageError> {
            self.builds += "e";
            Ok(if self.failures.is_empty() { Ok(()) } else { Err((self.failures.remove(0), ())) })
        }

        fn build_unedited(
            &mut self,
            _: Failure,
        ) -> Result<Result<Duration, String>, LanguageError> {
            self.builds += "u";
            Ok(self.unedited.map(Duration::from_secs).ok_or_else(String::new))
        }
    }

    /// `builds` has an `e` for each build of the edit, and a `u` for each of the unedited project.
    #[track_caller]
    fn check(failures: &[Failure], unedited: Option<u64>, expected: &str, builds: &str) {
        let mut script = Script { failures: failures.to_vec(), unedited, builds: String::new() };
        let edit = Edit { file: RelPath::new("f").unwrap(), content: Vec::new() };
        let result = match build_edit(&mut script, &edit) {
            Ok(Ok(())) => "built".to_owned(),
            Ok(Err((status, ()))) => format!("{status:?}"),
            Err(_) => "stops".to_owned(),
        };
        assert_eq!((&*result, &*script.builds), (expected, builds));
    }

    #[test]
    fn only_the_compilers_word_needs_no_second_build() {
        check(&[], None, "built", "e");
        check(&[Rejected], None, "Unviable", "e");
        check(&[NamesTheFile], Some(1), "Unviable", "eu");
        check(&[NamesTheFile], None, "stops", "eu");
        check(&[InTests], Some(1), "Failed(Failed)", "eu");
        check(&[InTests], None, "stops", "eu");
    }

    #[test]
    fn an_unexplained_failure_must_repeat_around_a_build_that_passes() {
        check(&[Unexplained, Unexplained], Some(1), "Unviable", "eue");
        check(&[Unexplained], Some(1), "built", "eue");
        check(&[Unexplained], None, "stops", "eu");
    }

    #[test]
    fn an_overrun_counts_only_if_the_unedited_build_is_quick() {
        let overran = Overran(Duration::from_secs(10));
        check(&[overran], Some(2), "Unviable", "eu");
        check(&[overran], Some(3), "Unreadable", "eu");
        check(&[overran], None, "Unreadable", "eu");
        check(&[Unexplained, overran], Some(3), "Unreadable", "eueu");
    }
}
