//! The builder as the search for a metamutant sees it.

use std::collections::BTreeSet;

use mutare_language::{LanguageError, Shortcut};
use mutare_rust_instrument::{Compiler, Goal, Quoted, read_marker};
use mutare_sandbox::Overlay;
use mutare_schema::RelPath;

use super::crate_checks::CrateChecks;
use super::foreign_files::ForeignFiles;
use super::outcome::Artifacts;
use super::{Builder, CargoBuild, dep_info};
use crate::units::Units;

pub(crate) struct CargoCompiler<'a> {
    builder: &'a mut Builder,
    units: &'a Units,
    /// Prepared for the first trials that are spread over several packages.
    checks: Option<CrateChecks>,
    /// `None` if no member has a build script.
    foreign: Option<ForeignFiles>,
}

impl<'a> CargoCompiler<'a> {
    pub(crate) fn new(builder: &'a mut Builder, units: &'a Units) -> Result<Self, LanguageError> {
        let watch = || ForeignFiles::watch(&builder.context.state);
        let foreign = builder.members.have_a_build_script().then(watch).transpose()?;
        Ok(Self { builder, units, checks: None, foreign })
    }

    fn try_out(&mut self, mut files: Overlay) -> Result<CargoBuild, LanguageError> {
        let Self { builder, units, checks, .. } = self;
        if checks.is_none()
            && builder.context.shortcuts.has(Shortcut::KeepGoing)
            && builder.members.are_spread(files.keys())
        {
            *checks = Some(CrateChecks::prepare(builder, units.linked_at_compile_time())?);
        }
        if let Some(checks) = checks
            && let Some(failed) = checks.errors_in(builder, &files)?
        {
            return Ok(failed);
        }
        self.before_building(&mut files)?;
        let brief = "--message-format=json-diagnostic-short";
        self.builder.run_cargo(files, |cargo| _ = cargo.arg(brief))
    }

    fn before_building(&mut self, files: &mut Overlay) -> Result<(), LanguageError> {
        if files.is_empty() {
            return Ok(());
        }
        // The checks load some of the unmutated project's own libraries from the build folder, such as
        // its macros. A build of other sources replaces those, so no check can follow it.
        if let Some(checks) = &mut self.checks {
            *checks = CrateChecks::default();
        }
        self.foreign.iter().try_for_each(|it| it.renew_scripts(files, self.builder))
    }
}

impl Compiler for CargoCompiler<'_> {
    type Artifacts = Artifacts;

    fn compile(&mut self, mut files: Overlay, goal: Goal) -> Result<CargoBuild, LanguageError> {
        self.foreign.iter_mut().try_for_each(|it| it.add_items(&mut files))?;
        let build = match goal {
            Goal::Tests => {
                self.before_building(&mut files)?;
                self.builder.build(files)?
            }
            Goal::Errors => self.try_out(files)?,
        };
        self.foreign.iter_mut().try_for_each(ForeignFiles::learn)?;
        Ok(build)
    }

    fn is_foreign(&self, file: &RelPath) -> bool {
        self.foreign.as_ref().is_some_and(|it| it.found.contains(file))
    }

    fn markers(&self, built: &Artifacts) -> Result<BTreeSet<(usize, usize)>, LanguageError> {
        let mut variables =
            dep_info::variables_read(&built.local_artifacts, &self.builder.target())?;
        variables.extend(
            built.scripts.iter().flat_map(|it| dep_info::variables_read_below(&it.out_dir)),
        );
        Ok(variables.iter().filter_map(|it| read_marker(it)).collect())
    }

    fn quoted(&self, built: &Artifacts) -> Result<Quoted, LanguageError> {
        let mut quoted = Quoted::default();
        for file in built.local_artifacts.iter().flat_map(|it| &it.filenames) {
            quoted.add_those_in(&std::fs::read(file).map_err(LanguageError::io(file))?);
        }
        Ok(quoted)
    }

    fn remaps(&self) -> Vec<(String, String)> {
        self.builder.tools.remaps()
    }
}
