//! Choosing the files of a build that its tests can use.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{LanguageError, Packed, tool};
use mutare_rust_harness::{Call, Harness};
use mutare_sandbox::file_holds;

use super::description::{Description, PortableCall};
use super::variables::{self, Configured, LIBRARY_PATH};
use super::{LeftOut, libraries};
use crate::builder::{Builder, CargoBuild};

pub(crate) struct Packer {
    /// What the project's own packages give: programs, libraries to load, and each `OUT_DIR`.
    own: BTreeSet<Utf8PathBuf>,
    /// These can be large, and few are read after the build.
    out_dirs_of_dependencies: Vec<Utf8PathBuf>,
    configured: Configured,
    compiled_in: BTreeSet<String>,
    most_at_once: Option<usize>,
}

impl Packer {
    /// `compiled_in` are the variables that the project's code has read as it compiled.
    pub(crate) fn new(
        builder: &Builder,
        CargoBuild { artifacts, .. }: &CargoBuild,
        compiled_in: BTreeSet<String>,
        most_at_once: Option<usize>,
    ) -> Self {
        let local = artifacts.local_artifacts.iter();
        let local = local.filter(|it| {
            !it.target.is_custom_build() && (it.profile.test || !it.target.is_proc_macro())
        });
        let files = local
            .flat_map(|it| &it.filenames)
            .filter(|it| !matches!(it.extension(), Some("rlib" | "rmeta")));
        let [by_the_project, by_the_machine] =
            builder.tools.configured_variables(builder.context.mirror.root());
        Self {
            own: files.chain(artifacts.scripts.iter().map(|it| &it.out_dir)).cloned().collect(),
            out_dirs_of_dependencies: artifacts.out_dirs_of_dependencies.clone(),
            configured: Configured { by_the_project, by_the_machine },
            compiled_in,
            most_at_once,
        }
    }

    pub(crate) fn pack(&self, harness: &Harness) -> Result<Packed, LanguageError> {
        let Harness { context, executables, build_tree, .. } = harness;
        let (description, changes) = (Description::path(context), Description::changes(context));
        let borrowed = description.with_file_name("libraries");
        tool::empty_folder(&borrowed)?;
        build_tree.save_changes(&changes)?;

        let (mut calls, mut positions) = (Vec::new(), BTreeMap::new());
        let executables = executables.with_calls(|call| {
            Some(*positions.entry(std::sync::Arc::as_ptr(call)).or_insert_with(|| {
                calls.push(call.clone());
                calls.len() - 1
            }))
        });
        let programs = calls.iter().filter_map(|it| Utf8PathBuf::try_from(it.program.clone()).ok());
        let mut paths: BTreeSet<_> = programs.chain(self.own.iter().cloned()).collect();
        paths.extend(self.out_dirs_named_by(&paths)?);
        for library in libraries::needed_by(&paths, &library_folders(calls.iter().map(|it| &**it)))
        {
            if library.starts_with(&context.state) {
                paths.insert(library);
            } else if !context.mirror.is_in_the_sandbox(&library) {
                let copy = borrowed.join(library.file_name().unwrap_or_default());
                fs::copy(&library, copy).map_err(LanguageError::io(&library))?;
            }
        }

        let portable = |call: &std::sync::Arc<Call>| PortableCall {
            runner: call.runner.clone(),
            program: call.program.clone(),
            arguments: call.arguments.clone(),
            folder: call.folder.clone(),
            variables: variables::added_by_cargo(call, &self.configured, context, &borrowed),
        };
        let described = Description {
            architecture: env::consts::ARCH.to_owned(),
            most_at_once: self.most_at_once,
            left_out: LeftOut::of_this_machine(calls.iter().filter_map(|it| it.variable("CARGO"))),
            calls: calls.iter().map(portable).collect(),
            executables: executables.expect("each call has a position"),
        };
        let write = || fs::write(&description, serde_json::to_vec(&described)?);
        write().map_err(LanguageError::io(&description))?;
        paths.extend([description, changes, borrowed]);
        Ok(Packed {
            paths: Vec::from_iter(paths),
            compiled_in: Vec::from_iter(self.compiled_in.clone()).join("\n"),
        })
    }

    fn out_dirs_named_by(
        &self,
        paths: &BTreeSet<Utf8PathBuf>,
    ) -> Result<Vec<Utf8PathBuf>, LanguageError> {
        let (all, mut named) = (&self.out_dirs_of_dependencies, BTreeSet::new());
        let texts = Vec::from_iter(all.iter().map(|it| it.as_str()));
        for file in paths.iter().filter(|it| it.is_file()) {
            named.extend(file_holds(file.as_std_path(), &texts).map_err(LanguageError::io(file))?);
        }
        Ok(named.into_iter().map(|position| all[position].clone()).collect())
    }
}

/// The folders that Cargo has added to the search for libraries. The machine's own are not packed.
fn library_folders<'a>(calls: impl Iterator<Item = &'a Call>) -> Vec<&'a Utf8Path> {
    let inherited = env::var(LIBRARY_PATH).unwrap_or_default();
    let mut seen = BTreeSet::from_iter(inherited.split(':').map(str::to_owned));
    let folders = calls.filter_map(|call| call.variable(LIBRARY_PATH)).flat_map(|it| it.split(':'));
    folders.filter(|it| seen.insert((*it).to_owned())).map(Utf8Path::new).collect()
}
