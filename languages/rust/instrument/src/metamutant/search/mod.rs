//! Building until a metamutant compiles.

mod bisection;
mod recovery;
#[cfg(test)]
mod tests;
mod thaw;
mod unmarking;
mod versioning;

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::parts::Fits;
use mutare_language::points::PointReader;
use mutare_language::{Engine, LanguageError};
use mutare_sandbox::Overlay;
use mutare_schema::{Layout, Ordinal, Policy, Verdict};

use self::bisection::Cluster;
use self::recovery::Recovery;
use self::thaw::Thaw;
pub use self::thaw::{DoctestConstants, KeptConstant};
use self::versioning::Versioning;
use super::blueprint::Blueprint;
use super::diagnose::{Diagnoser, Findings};
use super::item_markers::ItemMarkers;
use super::readers::Readers;
use super::render::{self, point_reader};
use crate::survey::Catalog;
use crate::{CompileResult, Compiler, Goal};

/// A metamutant that compiles, with the verdicts that building it settled.
pub struct SearchResult<A> {
    pub blueprint: Blueprint,
    pub build: CompileResult<A>,
    pub settled: BTreeMap<Ordinal, Verdict>,
    pub fits: Fits,
    pub point_reader: PointReader,
    /// The values that the build computes when a program starts, each as a file and a position.
    pub computed: Vec<(usize, usize)>,
}

pub fn build_as_planned<C: Compiler>(
    catalog: &Catalog,
    compiler: &mut C,
    layout: &Layout,
) -> Result<SearchResult<C::Artifacts>, LanguageError> {
    let blueprint = Blueprint::of_layout(catalog, layout);
    let mut search = Search { catalog, compiler, original_builds: false, cluster: None };
    let (build, findings) = match layout.untouched {
        true => (search.compiler.compile(Overlay::new(), Goal::Tests)?, Findings::default()),
        false => search.build(&blueprint)?,
    };
    if let Some(errors) = build.errors {
        search.check_the_original()?;
        return Err(LanguageError::PlanDoesNotBuild(errors));
    }
    for (index, file) in catalog.files.iter().enumerate() {
        let path = &file.source.path;
        if search.compiler.is_foreign(path)
            && catalog.edits_of(index).any(|(it, _)| blueprint.is_switched(it))
        {
            return Err(LanguageError::PlanDoesNotBuild(format!("a build script compiles {path}")));
        }
    }
    let point_reader = point_reader(catalog, &blueprint, &findings.compiled);
    Ok(SearchResult {
        blueprint,
        build,
        settled: BTreeMap::new(),
        fits: Fits::new(),
        point_reader,
        computed: Vec::new(),
    })
}

/// `unswitchable` mutants are left to plain edits from the start.
pub fn find_layout<C: Compiler>(
    catalog: &Catalog,
    compiler: &mut C,
    policy: &Policy,
    engine: Engine,
    kept: &KeptConstant,
    unswitchable: &BTreeSet<Ordinal>,
    hints: &Fits,
) -> Result<SearchResult<C::Artifacts>, LanguageError> {
    let mut search = Search { catalog, compiler, original_builds: false, cluster: None };
    let start = |unswitchable: &BTreeSet<_>| {
        let may_switch = |mutant| engine == Engine::Fastest && !unswitchable.contains(&mutant);
        let (thaw, versioning, mut recovery) = first_guess(catalog, policy, kept, may_switch);
        recovery.take_hints(hints);
        (thaw, versioning, recovery)
    };
    let ((mut thaw, mut versioning, mut recovery), mut unprobed) =
        (start(unswitchable), BTreeSet::new());
    let mut unswitchable = unswitchable.clone();
    let (mut refusing, mut doubted) = (BTreeSet::new(), BTreeSet::new());
    loop {
        let item_markers = ItemMarkers::Except(refusing.clone());
        let mut blueprint = Blueprint { item_markers, ..recovery.blueprint() };
        thaw.apply(&mut blueprint);
        versioning.apply(&thaw, &mut blueprint);
        blueprint.unprobed = (engine == Engine::Fastest).then(|| unprobed.clone());
        let (build, mut findings) = search.build(&blueprint)?;
        doubted.extend(findings.doubted_trials(&blueprint));
        if search.leave_foreign_files(&mut unswitchable, &mut unprobed) {
            unswitchable.iter().for_each(|&it| recovery.leave_to_an_edit(it));
            thaw.refuse(&unswitchable);
            continue;
        }
        if build.errors.is_none() {
            search.find_quoted_text(&build.artifacts, &mut findings)?;
        }
        if search.drop_refused_marks(&blueprint, &findings, &mut unprobed) {
            continue;
        }
        if !findings.refusing_macros.is_subset(&refusing) {
            // Nothing else can be learned from a build in which items are missing.
            refusing.extend(findings.refusing_macros);
            unswitchable.extend(catalog.mutants_in_macros(&refusing));
            catalog.mutants_in_macros(&refusing).for_each(|it| recovery.leave_to_an_edit(it));
            continue;
        }
        let Some(errors) = &build.errors else {
            if thaw.was_waiting(&blueprint) {
                continue;
            }
            blueprint.watched =
                Readers::of(catalog, &blueprint).confirmed_by(catalog, &findings.uses);
            let settled = recovery.finish(&blueprint, &findings);
            let point_reader = point_reader(catalog, &blueprint, &findings.compiled);
            let computed = blueprint.computed(catalog, &findings.compiled);
            let fits = recovery.fits(&blueprint, &settled, &doubted);
            return Ok(SearchResult { blueprint, build, settled, fits, point_reader, computed });
        };
        if thaw.learn_needs(&blueprint, &findings, &build.diagnostics)
            || versioning.learn(&blueprint, &findings, &build.diagnostics)
        {
            recovery.learn_passes(&blueprint, &findings);
            continue;
        }
        if !findings.failed_controls.is_empty() {
            search.check_the_original()?;
        }
        if !(thaw.refuse(&findings.failed_values) | recovery.learn(&blueprint, &findings)) {
            search.check_the_original()?;
            if search.drop_faulty_markers(&blueprint, &mut refusing)? {
                unswitchable.extend(catalog.mutants_in_macros(&refusing));
                (thaw, versioning, recovery) = start(&unswitchable);
                continue;
            }
            if search.drop_faulty_marks(&blueprint, &mut unprobed)? {
                // Start again, since mutants may have taken the blame for those marks.
                (thaw, versioning, recovery) = start(&unswitchable);
                continue;
            }
            search.bisect(&mut recovery, &mut thaw, &mut versioning, &blueprint, errors)?;
        }
    }
}

/// The mutants that [`find_layout`] leaves to plain edits before it has built anything.
pub fn evidently_unswitched(
    catalog: &Catalog,
    policy: &Policy,
    kept: &KeptConstant,
    unswitchable: &BTreeSet<Ordinal>,
) -> BTreeSet<Ordinal> {
    let may_switch = |mutant| !unswitchable.contains(&mutant);
    let (thaw, versioning, recovery) = first_guess(catalog, policy, kept, may_switch);
    let mut blueprint = recovery.if_all_trials_pass();
    thaw.apply(&mut blueprint);
    versioning.apply(&thaw, &mut blueprint);
    let mutants = catalog.map.ordinals();
    mutants.filter(|&it| !blueprint.is_switched(it) && !recovery.is_settled(it)).collect()
}

fn first_guess<'a>(
    catalog: &'a Catalog,
    policy: &Policy,
    kept: &KeptConstant,
    may_switch: impl Fn(Ordinal) -> bool,
) -> (Thaw<'a>, Versioning<'a>, Recovery<'a>) {
    let recovery = Recovery::new(catalog, policy, &may_switch);
    let is_wanted = |mutant| may_switch(mutant) && !recovery.is_settled(mutant);
    let versioning = Versioning::new(catalog, &kept.doctests, is_wanted);
    (Thaw::new(catalog, kept, is_wanted), versioning, recovery)
}

struct Search<'a, C> {
    catalog: &'a Catalog,
    compiler: &'a mut C,
    original_builds: bool,
    /// What the last bisection took out.
    cluster: Option<Cluster>,
}

impl<C: Compiler> Search<'_, C> {
    fn build(
        &mut self,
        blueprint: &Blueprint,
    ) -> Result<(CompileResult<C::Artifacts>, Findings), LanguageError> {
        let catalog = self.catalog;
        let texts = render::files(catalog, blueprint);
        let files = catalog.files.iter().zip(&texts);
        let overlay =
            files.map(|(file, text)| (file.source.path.clone(), text.string.clone().into_bytes()));
        let goal = if blueprint.trials.is_empty() { Goal::Tests } else { Goal::Errors };
        let build = self.compiler.compile(overlay.collect(), goal)?;
        let remaps = &self.compiler.remaps();
        let diagnoser = Diagnoser { catalog, blueprint, texts: &texts, root: &build.root, remaps };
        let mut findings = diagnoser.read(&build.diagnostics);
        if build.errors.is_none() {
            findings.compiled = self.compiler.markers(&build.artifacts)?;
        }
        tracing::debug!(
            "built {} bytes: {} trials passed, {} failed, {} functions at fault",
            texts.iter().map(|text| text.string.len()).sum::<usize>(),
            findings.canaries.difference(&findings.failed_trials).count(),
            findings.failed_trials.len(),
            findings.faults.len(),
        );
        build.errors.iter().for_each(|errors| tracing::trace!("{errors}"));
        Ok((build, findings))
    }

    fn fails(&mut self, blueprint: &Blueprint) -> Result<bool, LanguageError> {
        Ok(self.build(blueprint)?.0.errors.is_some())
    }

    /// Returns whether any mutant or mark is newly left out.
    fn leave_foreign_files(
        &self,
        mutants: &mut BTreeSet<Ordinal>,
        marks: &mut BTreeSet<u32>,
    ) -> bool {
        let before = mutants.len() + marks.len();
        for (index, file) in self.catalog.files.iter().enumerate() {
            if self.compiler.is_foreign(&file.source.path) {
                mutants.extend(self.catalog.edits_of(index).map(|(mutant, _)| mutant));
                marks.extend(file.points.marks.iter().map(|mark| file.points.number(mark)));
            }
        }
        mutants.len() + marks.len() > before
    }

    fn check_the_original(&mut self) -> Result<(), LanguageError> {
        if !std::mem::replace(&mut self.original_builds, true)
            && let Some(errors) = self.compiler.compile(Overlay::new(), Goal::Tests)?.errors
        {
            return Err(LanguageError::Broken(errors));
        }
        Ok(())
    }
}
