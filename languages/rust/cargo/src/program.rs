//! A surveyed workspace, and the way from it to a metamutant with its tests.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use mutare_language::parts::Parts;
use mutare_language::{
    Build, BuildContext, BuildOutput, Engine, LanguageError, LayoutChoice, Program, Shortcut,
    TestList,
};
use mutare_rust_harness::BuildRecord;
use mutare_rust_instrument::{
    Catalog, DoctestConstants, KeptConstant, SearchResult, SourceParts, build_as_planned,
    evidently_unswitched, find_layout, rejections,
};
use mutare_schema::{Map, Ordinal, Policy, Reason, RelPath, Verdict};
use parking_lot::Mutex;

use super::builder::{Builder, CargoCompiler, incremental};
use super::resolved::Resolved;
use super::suite::CargoSuite;
use super::tools::DebugInfo;
use super::workspace::{Members, Selection};
use super::{build_scripts, cargo_commands, computed_constants, parts};

pub(super) struct Surveyed {
    pub(super) catalog: Catalog,
    pub(super) members: Arc<Members>,
    pub(super) selection: Selection,
    pub(super) resolved: Arc<OnceLock<Resolved>>,
    /// As they were read before the build.
    pub(super) parts: Mutex<Option<SourceParts>>,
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

    fn needing_a_build(&self, policy: &Policy) -> BTreeSet<Ordinal> {
        let catalog = &self.catalog;
        let examples = rejections::with_their_macros(catalog, &self.members.failing_examples());
        let unswitchable = rejections::noticed_by(catalog, &examples);
        evidently_unswitched(catalog, policy, &KeptConstant::named_in(examples), &unswitchable)
    }

    fn can_be_left_untouched(&self) -> bool {
        true
    }

    fn parts_before_building(&self, context: &BuildContext) -> Option<Parts> {
        let mut known = self.parts.lock();
        *known = parts::before_building(context, &self.resolved().units);
        known.as_ref().map(|it| it.parts.clone())
    }

    fn build(
        &self,
        context: &BuildContext,
        policy: &Policy,
        layout: LayoutChoice,
    ) -> Result<Build, LanguageError> {
        if let LayoutChoice::Search(_) = layout {
            incremental::note_a_search(context)?;
        }
        let Self { selection, members, .. } = self;
        let Map { mutants, points, .. } = self.map();
        let measured = mutants.iter().map(|it| &it.file).chain(points.iter().map(|it| &it.file));
        let mut files: Vec<_> = measured.cloned().collect();
        files.dedup();
        let narrow = selection.narrowed_to(&files, members, self.resolved(), context)?;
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
    fn resolved(&self) -> &Resolved {
        self.resolved.get().expect("a project is resolved before it is built")
    }

    /// Mutants that affect compilation, so that a run-time switch cannot stand for them.
    fn unswitchable(&self, failing_examples: &str) -> BTreeSet<Ordinal> {
        let (mut mutants, map) =
            (rejections::noticed_by(&self.catalog, failing_examples), self.map());
        // The survey has already seen to the packages whose manifests show this.
        let linked =
            &self.resolved().units.linked_at_compile_time() - &self.members.needed_to_compile;
        if !linked.is_empty() {
            mutants.extend(map.ordinals().filter(|&it| self.members.hold(&linked, &map[it].file)));
        }
        mutants
    }

    fn build_for(
        &self,
        selection: &Selection,
        context: &BuildContext,
        policy: &Policy,
        choice: LayoutChoice,
    ) -> Result<Build, LanguageError> {
        selection.announce_siblings();
        let layout = choice.given();
        let (catalog, engine) = (&self.catalog, context.engine);
        let examples = rejections::with_their_macros(catalog, &self.members.failing_examples());
        let mut unswitchable = self.unswitchable(&examples);
        let mut needs = KeptConstant::named_in(examples.clone());
        let mut tools = self.resolved().tools.clone();
        needs.computed_values =
            !self.resolved().units.can_compute_constants() || tools.may_turn_off_overflow_checks();
        if layout.is_some_and(|it| it.untouched) {
            tools.debug_info = DebugInfo::AsInTheProfile;
        }
        loop {
            let mut builder = Builder::new(context, selection, &tools, &self.members)?;
            let record = BuildRecord::start(context, catalog.map.mutants.len())?;
            if layout.is_none() && self.members.have_a_build_script() {
                builder.forget_the_last_metamutant()?;
            }
            let compiler = &mut CargoCompiler::new(&mut builder, &self.resolved().units)?;
            let SearchResult {
                blueprint,
                build,
                mut settled,
                fits,
                point_reader: points,
                computed,
            } = match choice {
                LayoutChoice::Given(layout) => build_as_planned(catalog, compiler, layout),
                LayoutChoice::Search(hints) => {
                    find_layout(catalog, compiler, policy, engine, &needs, &unswitchable, hints)
                }
            }?;
            if layout.is_none() {
                let (wiring, budgets) = (blueprint.wiring(catalog), &policy.budgets);
                let mut ran =
                    build_scripts::try_mutants(&builder, &build, &record, &wiring, budgets)?;
                if !computed.is_empty()
                    && !computed_constants::try_mutants(
                        context,
                        &build,
                        &computed,
                        &blueprint.wiring_at_start(catalog),
                        budgets,
                        &mut ran,
                    )?
                {
                    needs.computed_values = true;
                    continue;
                }
                if !ran.need_an_edit.is_subset(&unswitchable) {
                    unswitchable.extend(ran.need_an_edit);
                    continue;
                }
                settled.extend(ran.break_the_build.into_iter().map(|it| (it, Verdict::Unviable)));
            }
            let may_freeze = layout.is_none() && blueprint.changes_items(catalog);
            let (is_a_search, layout) = (layout.is_none(), blueprint.layout());
            let edits = layout.absent.iter().filter(|it| !settled.contains_key(it)).copied();
            let tests = TestList { edits: edits.collect(), points, ..TestList::default() };
            let mut output = BuildOutput { settled, layout, tests, parts: None, fits };
            if engine == Engine::PlainEdit
                && let Some(built) = cargo_commands::suite(&builder, policy, &catalog.map, &output)?
            {
                return Ok(built);
            }
            if engine != Engine::PlainEdit && choice.given().is_none_or(|it| it.merged) {
                builder.merge_the_doctests_of(&build);
            }
            let (tests, units) = (&mut output.tests, &self.resolved().units);
            let linked = &units.linked_at_compile_time() | &self.members.needed_to_compile;
            let source = match is_a_search && context.shortcuts.has(Shortcut::Reuse) {
                true => parts::of_build(
                    &builder,
                    &build,
                    self.resolved(),
                    &linked,
                    self.parts.lock().take(),
                )?,
                false => None,
            };
            needs.doctests =
                match CargoSuite::collect(builder, &build, catalog, &blueprint, units, tests) {
                    // A doctest may use as a constant what the metamutant has thawed.
                    Err(LanguageError::Red(error)) if may_freeze => match needs.doctests {
                        DoctestConstants::NamedIn(earlier) if earlier == examples => {
                            DoctestConstants::NamedIn(earlier + " " + &error)
                        }
                        _ => DoctestConstants::Everything,
                    },
                    suite => {
                        output.layout.merged = !tests.merged.is_empty();
                        output.parts = source.map(|mut source| {
                            source.add_marks(catalog, &blueprint);
                            source.add_tests(
                                tests.groups.iter().flat_map(|it| it.ways.iter().flatten()),
                            );
                            source.parts
                        });
                        return Ok(Build { output, suite: Arc::new(suite?), first_runner: None });
                    }
                };
        }
    }
}
