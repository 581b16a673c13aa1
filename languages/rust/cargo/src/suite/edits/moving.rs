//! From the call that Cargo made of a test of the metamutant, to the one that it would make in an
//! edited copy.

use std::ffi::{OsStr, OsString};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_rust_harness::Call;
use mutare_rust_instrument::paths;
use mutare_schema::RelPath;

use crate::builder::CargoBuild;

/// What a build script has given Cargo, which passes it on to the package's tests.
pub(super) struct ScriptRun {
    manifest: Option<RelPath>,
    out_dir: Utf8PathBuf,
    variables: Vec<(String, String)>,
}

impl ScriptRun {
    pub(super) fn all_of(build: &CargoBuild) -> Vec<Self> {
        let runs = build.artifacts.scripts.iter().filter_map(|run| {
            let mut built = build.artifacts.local_artifacts.iter();
            let manifest = &built.find(|it| it.package_id == run.package_id)?.manifest_path;
            let manifest = paths::relative(manifest, &build.root);
            Some(Self { manifest, out_dir: run.out_dir.clone(), variables: run.env.clone() })
        });
        runs.collect()
    }
}

pub(super) struct Move<'a> {
    /// The root and the target folder, each before and after.
    pub(super) folders: [(&'a Utf8Path, &'a Utf8Path); 2],
    pub(super) from: &'a [ScriptRun],
    pub(super) to: &'a [ScriptRun],
}

impl Move<'_> {
    /// `program` is the edited test executable, of the package with this manifest.
    pub(super) fn of(&self, call: &Call, program: &Utf8Path, manifest: &Option<RelPath>) -> Call {
        let given_by = |runs: &[ScriptRun]| -> Vec<(OsString, OsString)> {
            let own = runs.iter().filter(|run| run.manifest == *manifest);
            own.flat_map(|run| &run.variables).map(|it| ((&it.0).into(), (&it.1).into())).collect()
        };
        let stale = given_by(self.from);
        let kept = call.variables.iter().filter(|(name, _)| stale.iter().all(|it| it.0 != **name));
        let variables = kept.map(|(name, value)| (name.clone(), self.paths_in(value)));
        Call {
            runner: call.runner.clone(),
            program: program.into(),
            arguments: call.arguments.clone(),
            folder: self.paths_in(call.folder.as_os_str()).into(),
            variables: variables.chain(given_by(self.to)).collect(),
        }
    }

    /// An `OUT_DIR` is named for the build's settings, and an edit's build has others.
    fn paths_in(&self, value: &OsStr) -> OsString {
        let out_dirs = self.from.iter().filter_map(|old| {
            let new = self.to.iter().find(|new| new.manifest == old.manifest)?;
            Some((&*old.out_dir, &*new.out_dir))
        });
        let replace = |text: String, (from, to): (&Utf8Path, &Utf8Path)| {
            text.replace(from.as_str(), to.as_str())
        };
        let moved = value.to_str().map(|it| out_dirs.chain(self.folders).fold(it.into(), replace));
        moved.map_or_else(|| value.into(), OsString::from)
    }
}
