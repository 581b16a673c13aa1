//! A surveyed workspace, and the way from it to a metamutant with its tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use mutare_language::{Build, BuildContext, BuildOutput, Engine, LanguageError, Program, TestList};
use mutare_rust_instrument::{
    Catalog, DoctestConstants, SearchResult, build_as_planned, find_layout, rejections,
};
use mutare_schema::{Layout, Map, Ordinal, Policy, Reason, RelPath};

use super::builder::{Builder, incremental};
use super::cargo_commands;
use super::suite::CargoSuite;
use super::tools::LazyTools;
use super::workspace::{Members, Selection};

pub(super) struct Surveyed {
    pub(super) catalog: Catalog,
    pub(super) members: Arc<Members>,
    pub(super) selection: Selection,
    pub(super) tools: Arc<LazyTools>,
}

impl Program for Surveyed {
    fn map(&self) -> &Map {
        &self.catalog.map
    }

    fn files_in_scope(&self) -> Vec<RelPath> {
        self.catalog.paths()
    }

    fn left_out(&self, mutant: Ordinal) -> Option<Reason> {
        self.catalog.left_out(mutant)
    }

    fn can_be_left_untouched(&self) -> bool {
        true
    }

    fn build(
        &self,
        context: &BuildContext,
        policy: &Policy,
        layout: Option<&Layout>,
    ) -> Result<Build, LanguageError> {
        if layout.is_none() {
            incremental::note_a_search(context)?;
        }
        let Self { selection, members, tools, .. } = self;
        let Map { mutants, points, .. } = self.map();
        let measured = mutants.iter().map(|it| &it.file).chain(points.iter().map(|it| &it.file));
        let mut files: Vec<_> = measured.cloned().collect();
        files.dedup();
        let narrow = selection.narrowed_to(&files, members, tools.get(context)?, context)?;
        match narrow.map(|narrow| self.build_for(&narrow, context, policy, layout)) {
            // Whether there is any test, or any for a filter, is a question about all packages.
            Some(Ok(built)) if built.output.tests.groups.is_empty() => {}
            Some(Err(LanguageError::BadTestArguments(_))) | None => {}
            Some(built) => return built,
        }
        self.build_for(selection, context, policy, layout)
    }
}

impl Surveyed {
    /// Mutants that affect compilation, so that a run-time switch cannot stand for them.
    fn unswitchable(
        &self,
        failing_examples: &str,
        context: &BuildContext,
    ) -> Result<BTreeSet<Ordinal>, LanguageError> {
        let mut mutants = rejections::noticed_by(&self.catalog, failing_examples);
        if self.members.have_indirect_dependencies(context)? {
            let linked =
                self.selection.linked_at_compile_time(self.tools.get(context)?, context)?;
            let map = self.map();
            mutants.extend(map.ordinals().filter(|&it| self.members.hold(&linked, &map[it].file)));
        }
        Ok(mutants)
    }

    fn build_for(
        &self,
        selection: &Selection,
        context: &BuildContext,
        policy: &Policy,
        layout: Option<&Layout>,
    ) -> Result<Build, LanguageError> {
        selection.announce_siblings();
        let (catalog, engine) = (&self.catalog, context.engine);
        let examples = rejections::with_their_macros(catalog, &self.members.failing_examples());
        let unswitchable = match layout {
            Some(_) => BTreeSet::new(),
            None => self.unswitchable(&examples, context)?,
        };
        let mut needs = DoctestConstants::NamedIn(examples.clone());
        loop {
            let mut builder = Builder::new(context, selection, self.tools.get(context)?)?;
            let SearchResult { blueprint, build, settled, point_reader: points } = match layout {
                Some(layout) => build_as_planned(catalog, &mut builder, layout),
                None => find_layout(catalog, &mut builder, policy, engine, &needs, &unswitchable),
            }?;
            let may_freeze = layout.is_none() && blueprint.thaws(catalog);
            let layout = blueprint.layout();
            let edits = layout.absent.iter().filter(|it| !settled.contains_key(it)).copied();
            let tests = TestList { edits: edits.collect(), points, ..TestList::default() };
            let mut output = BuildOutput { settled, layout, tests };
            if engine == Engine::PlainEdit
                && let Some(built) = cargo_commands::suite(&builder, policy, &catalog.map, &output)?
            {
                return Ok(built);
            }
            let tests = &mut output.tests;
            needs = match CargoSuite::collect(builder, &build, catalog, &blueprint, tests) {
                // A doctest may use as a constant what the metamutant has thawed.
                Err(LanguageError::Red(error)) if may_freeze => match needs {
                    DoctestConstants::NamedIn(earlier) if earlier == examples => {
                        DoctestConstants::NamedIn(earlier + " " + &error)
                    }
                    _ => DoctestConstants::Everything,
                },
                suite => {
                    return Ok(Build { output, suite: Arc::new(suite?), first_runner: None });
                }
            };
        }
    }
}
