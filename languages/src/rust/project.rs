//! A Cargo workspace behind the language interface.

use std::collections::BTreeSet;
use std::sync::Arc;

use mutare_sandbox::Overlay;
use mutare_schema::{
    BuildOptions, Layout, LockFile, Map, Ordinal, Policy, Reason, RelPath, Toolchain,
};

use super::builder::Builder;
use super::compiler::Compiler;
use super::metamutant::{self, Blueprint, Found, Needs, rejections};
use super::suite::{CargoSuite, Edits, job_tree_name};
use super::survey::Catalog;
use super::tool;
use super::workspace::{LOCK_FILE, Members, Selection, Setting, Workspace};
use crate::{LanguageError, Metamutant, Program, Project, Sources, Whereabouts, Workshop};

impl Project for Workspace {
    fn whereabouts(&self) -> &Whereabouts {
        &self.whereabouts
    }

    fn options(&self) -> &BuildOptions {
        self.selection.options()
    }

    fn may_ask_git(&self) -> bool {
        self.members.may_ask_git()
    }

    /// Starts from the project's lock file, ignored or not, or else from the last run's.
    fn lock(&self, workshop: &Workshop) -> Result<Option<LockFile>, LanguageError> {
        let path = RelPath::new(LOCK_FILE).expect("a plain file name");
        let kept = workshop.state.join(LOCK_FILE);
        let known =
            std::fs::read(self.whereabouts.root.join(LOCK_FILE)).or_else(|_| std::fs::read(&kept));
        let overlay: Overlay = known.into_iter().map(|bytes| (path.clone(), bytes)).collect();
        let tree = workshop.mirror.tree(&job_tree_name(0), overlay)?;

        // The cheapest command that resolves and then fetches no more than a build would.
        let mut lane = workshop.supervisor.lane()?;
        let compiler = Compiler::find(&self.setting, &mut lane)?;
        let mut command = self.selection.cargo_tree(&compiler, tree.root(), workshop);
        tool::succeed(&mut lane, command.arg("--depth=0"), |said| {
            match said.contains("contain") && said.contains("feature") {
                true => LanguageError::BadProject(said),
                false => LanguageError::Broken(said),
            }
        })?;

        let resolved = tree.root().join(LOCK_FILE);
        let text = std::fs::read_to_string(&resolved).map_err(LanguageError::io(&resolved))?;
        std::fs::write(&kept, &text).map_err(LanguageError::io(&kept))?;
        Ok(Some(LockFile { path, text }))
    }

    fn toolchain(&self, workshop: &Workshop) -> Result<Toolchain, LanguageError> {
        Ok(Compiler::find(&self.setting, &mut workshop.supervisor.lane()?)?.toolchain())
    }

    fn survey(&self, sources: &dyn Sources) -> Result<Box<dyn Program>, LanguageError> {
        let catalog = Catalog::survey(&self.roots, sources)?;
        Ok(Box::new(Surveyed {
            catalog,
            members: Arc::clone(&self.members),
            selection: self.selection.clone(),
            setting: self.setting.clone(),
        }))
    }
}

struct Surveyed {
    catalog: Catalog,
    members: Arc<Members>,
    selection: Selection,
    setting: Setting,
}

impl Program for Surveyed {
    fn map(&self) -> &Map {
        &self.catalog.map
    }

    fn files_in_scope(&self) -> Vec<RelPath> {
        self.catalog.files.iter().map(|file| file.source.path.clone()).collect()
    }

    fn left_out(&self, mutant: Ordinal) -> Option<Reason> {
        self.catalog.edit(mutant).left_out
    }

    fn can_be_left_untouched(&self) -> bool {
        true
    }

    fn build(
        &self,
        workshop: &Workshop,
        policy: &Policy,
        layout: Option<&Layout>,
    ) -> Result<Metamutant, LanguageError> {
        if layout.is_none() {
            super::history::note_a_search(workshop)?;
        }
        let Self { selection, members, setting, .. } = self;
        let Map { mutants, points, .. } = self.map();
        let measured = mutants.iter().map(|it| &it.file).chain(points.iter().map(|it| &it.file));
        let mut files: Vec<_> = measured.cloned().collect();
        files.dedup();
        let narrow = selection.narrowed_to(&files, members, setting, workshop)?;
        match narrow.map(|narrow| self.build_for(&narrow, workshop, policy, layout)) {
            // Whether there is any test, or any for a filter, is a question about all packages.
            Some(Ok(built)) if built.suite.groups().is_empty() => {}
            Some(Err(LanguageError::BadTestArguments(_))) | None => {}
            Some(built) => return built,
        }
        self.build_for(selection, workshop, policy, layout)
    }
}

impl Surveyed {
    /// The mutants that can make a difference while code is compiled, though they have a home.
    fn unswitchable(
        &self,
        failing_examples: &str,
        workshop: &Workshop,
    ) -> Result<BTreeSet<Ordinal>, LanguageError> {
        let mut mutants = rejections::noticed_by(&self.catalog, failing_examples);
        if self.members.have_detours(workshop)? {
            let linked = self.selection.linked_at_compile_time(&self.setting, workshop)?;
            let map = self.map();
            mutants.extend(map.ordinals().filter(|&it| self.members.hold(&linked, &map[it].file)));
        }
        Ok(mutants)
    }

    fn build_for(
        &self,
        selection: &Selection,
        workshop: &Workshop,
        policy: &Policy,
        layout: Option<&Layout>,
    ) -> Result<Metamutant, LanguageError> {
        selection.announce_siblings();
        let catalog = &self.catalog;
        let examples = rejections::with_their_macros(catalog, &self.members.failing_examples());
        let unswitchable = match layout {
            Some(_) => BTreeSet::new(),
            None => self.unswitchable(&examples, workshop)?,
        };
        let mut needs = Needs::NamedIn(examples.clone());
        loop {
            let mut builder = Builder::new(workshop, selection, &self.setting)?;
            builder.takes_no_overlay = layout.is_some_and(|layout| layout.untouched);
            let Found { blueprint, build, settled, observer } = match layout {
                Some(layout) => metamutant::build_as_planned(
                    catalog,
                    &mut builder,
                    Blueprint::of_layout(catalog, layout),
                ),
                None => {
                    metamutant::find_layout(catalog, &mut builder, policy, &needs, &unswitchable)
                }
            }?;
            let may_freeze = layout.is_none() && blueprint.thaws(catalog);
            let layout = blueprint.layout();
            let unseated = layout.absent.iter().filter(|mutant| !settled.contains_key(mutant));
            let edits = unseated.map(|&mutant| (mutant, catalog.map[mutant].clone())).collect();
            let edits = Edits::new(edits, &builder, &build)?;
            needs = match CargoSuite::collect(
                builder,
                &build,
                blueprint.separations(catalog),
                blueprint.wiring(catalog),
                edits,
                observer,
            ) {
                // A doctest may use as a constant what the metamutant has thawed.
                Err(LanguageError::Red(error)) if may_freeze => match needs {
                    Needs::NamedIn(earlier) if earlier == examples => {
                        Needs::NamedIn(earlier + " " + &error)
                    }
                    _ => Needs::Everything,
                },
                suite => return Ok(Metamutant { settled, layout, suite: Box::new(suite?) }),
            };
        }
    }
}
