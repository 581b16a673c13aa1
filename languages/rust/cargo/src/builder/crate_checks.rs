//! Checking each crate of a metamutant on its own, against unmutated dependencies.
//!
//! A trial fails its crate on purpose, so in a build no crate would be tried before all that it
//! depends on had finished with theirs.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutare_language::{BuildContext, LanguageError, tool};
use mutare_rust_instrument::{GETTER, paths};
use mutare_sandbox::{Overlay, ProcessGroup};
use mutare_schema::RelPath;

use super::{Builder, CargoBuild, dep_info, outcome};
use crate::units::Packages;
use crate::wrappers::{Check, Checking, Settings};

/// A library that is missing, has changed, or is there twice. That is no fault of the source.
const CANNOT_LOAD: [&str; 3] = ["E0460", "E0463", "E0464"];

#[derive(Default)]
pub(super) struct CrateChecks {
    crates: Vec<Crate>,
    /// What the last checks had in place of the project's files.
    overlay: Overlay,
}

struct Crate {
    check: Check,
    sources: BTreeSet<RelPath>,
    out_dir: Utf8PathBuf,
    /// From its last check.
    errors: Vec<Diagnostic>,
}

impl CrateChecks {
    /// Builds the dependencies, and checks the unmutated libraries. If that fails there is nothing
    /// to check, and a build will say why.
    pub(super) fn prepare(
        builder: &mut Builder,
        needed_to_compile: Packages,
    ) -> Result<Self, LanguageError> {
        let folder = builder.context.state.join("checks");
        let calls = folder.join("calls");
        [&folder, &calls].into_iter().try_for_each(|it| tool::empty_folder(it))?;
        let checking = Checking::new(folder, calls, needed_to_compile);
        let build = builder.run_cargo(Overlay::new(), |cargo| {
            checking.ask_of(cargo.arg("--message-format=json"));
        })?;
        if let Some(errors) = build.errors {
            tracing::debug!("the crates cannot be checked one by one: {errors}");
            return Ok(Self::default());
        }
        let Checking { folder, calls, .. } = &checking;
        let files = calls.read_dir_utf8().map_err(LanguageError::io(calls))?.flatten();
        let crates = files.map(|file| {
            let check: Check = serde_json::from_slice(&fs::read(file.path())?)?;
            fs::remove_file(file.path())?;
            let from = Utf8PathBuf::from(&*check.folder.to_string_lossy());
            let sources = dep_info::files_in(&fs::read_to_string(&check.dep_info)?)
                .filter_map(|it| paths::relative(&from.join(it), &build.root))
                .collect();
            let out_dir = folder.join(file.file_name());
            Ok(Crate { check, sources, out_dir, errors: Vec::new() })
        });
        let crates = crates.collect::<std::io::Result<_>>().map_err(LanguageError::io(calls))?;
        Ok(Self { crates, overlay: Overlay::new() })
    }

    /// A failed build, if any crate has an error in its source. Whatever else goes wrong is left for
    /// a real build to show. Only the crates that have changed are checked.
    pub(super) fn errors_in(
        &mut self,
        builder: &mut Builder,
        overlay: &Overlay,
    ) -> Result<Option<CargoBuild>, LanguageError> {
        if self.crates.is_empty() {
            return Ok(None);
        }
        let size = |it: &Crate| it.sources.iter().flat_map(|it| overlay.get(it)).flatten().count();
        self.crates.sort_by_cached_key(|it| std::cmp::Reverse(size(it)));
        let has_changed = |file: &RelPath| self.overlay.get(file) != overlay.get(file);
        let mut changed: Vec<_> =
            self.crates.iter_mut().filter(|it| it.sources.iter().any(has_changed)).collect();
        let (context, jobs) = (builder.context.clone(), jobs(builder));
        let wrappers = builder.tools.wrappers.clone();
        let dir = builder.write(overlay.clone())?;
        let found =
            dir.tree.keeping_products(|| check_all(&changed, &wrappers, &context, jobs))??;
        found.into_iter().for_each(|(index, errors)| changed[index].errors = errors);
        tracing::debug!("checked {} crates", changed.len());
        self.overlay.clone_from(overlay);

        let errors = Vec::from_iter(self.crates.iter().flat_map(|it| it.errors.clone()));
        let mut codes = errors.iter().filter_map(|it| it.code.as_ref());
        let has_failed = errors.iter().any(|it| !it.spans.is_empty())
            && !codes.any(|it| CANNOT_LOAD.contains(&it.code.as_str()));
        Ok(has_failed.then(|| outcome::of_errors(dir.root().to_owned(), errors)))
    }
}

/// As many as Cargo would start.
fn jobs(builder: &Builder) -> usize {
    let set = builder.tools.config.get(&["build", "jobs"]).to_string().trim_matches('"').parse();
    set.ok().or(thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

/// The errors of each crate, with its position.
fn check_all(
    crates: &[&mut Crate],
    wrappers: &Settings,
    context: &BuildContext,
    jobs: usize,
) -> Result<Vec<(usize, Vec<Diagnostic>)>, LanguageError> {
    let next = AtomicUsize::new(0);
    let job = || {
        let mut group = context.supervisor.process_group()?;
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let own = indices.map_while(|index| Some((index, crates.get(index)?)));
        own.map(|(index, it)| Ok((index, errors(it, wrappers, &mut group)?))).collect()
    };
    thread::scope(|scope| {
        let jobs = Vec::from_iter((0..jobs.min(crates.len())).map(|_| scope.spawn(job)));
        let found = jobs.into_iter().map(|it| it.join().expect("a check does not panic"));
        Ok(found.collect::<Result<Vec<Vec<_>>, LanguageError>>()?.concat())
    })
}

fn errors(
    Crate { check, out_dir, .. }: &Crate,
    wrappers: &Settings,
    group: &mut ProcessGroup,
) -> Result<Vec<Diagnostic>, LanguageError> {
    let said = tool::text(&tool::finish(group, &mut check.command(wrappers, out_dir))?.stdout);
    let diagnostics = said.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    // An unmutated dependency lacks the getters, so only a build can judge the code that calls one.
    let counts =
        |it: &Diagnostic| it.level == DiagnosticLevel::Error && !it.message.contains(GETTER);
    Ok(diagnostics.filter(counts).collect())
}
