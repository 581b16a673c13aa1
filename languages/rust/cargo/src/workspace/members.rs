//! The packages of a workspace, and whose tests can notice a change in which.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package};
use mutare_rust_instrument::paths;
use mutare_sandbox::normalise_path;
use mutare_schema::RelPath;

use super::mentions::Mentions;
use crate::units::{Packages, Units};

pub(crate) struct Members {
    root: Utf8PathBuf,
    by_name: BTreeMap<String, Member>,
    /// Those that the manifests show to run at compile time, as is known without a build.
    pub(crate) needed_to_compile: Packages,
}

struct Member {
    folder: Utf8PathBuf,
    mentions: Mentions,
    /// Not only local ones, since a `[patch]` may turn any dependency into a member.
    dependencies: Packages,
    test_dependencies: Packages,
    /// A program or a library that a test could start or load without linking it.
    has_a_program: bool,
    has_tests: bool,
    is_a_macro: bool,
    build_script: Option<Utf8PathBuf>,
    may_read_what_scripts_write: bool,
    may_ask_git: bool,
}

pub(crate) struct BuildScript {
    pub(crate) source: RelPath,
    pub(crate) may_start_a_compiler: bool,
}

impl Members {
    pub(super) fn of(metadata: &Metadata) -> Self {
        let named = |package: &Package| (package.name.to_string(), Member::of(package, metadata));
        let by_name = metadata.packages.iter().map(named).collect();
        Self {
            root: metadata.workspace_root.clone(),
            by_name,
            needed_to_compile: super::needed_to_compile(metadata),
        }
    }

    pub(super) fn names(&self) -> Packages {
        self.select(|_| true)
    }

    pub(super) fn mentioned_files(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.by_name.values().flat_map(|member| &member.mentions.files)
    }

    pub(crate) fn may_ask_git(&self) -> bool {
        self.by_name.values().any(|member| member.may_ask_git || member.build_script.is_some())
    }

    pub(crate) fn have_a_build_script(&self) -> bool {
        self.by_name.values().any(|member| member.build_script.is_some())
    }

    pub(crate) fn build_scripts(&self) -> impl Iterator<Item = BuildScript> {
        self.by_name.values().filter_map(|member| {
            let source = paths::relative(member.build_script.as_ref()?, &self.root)?;
            Some(BuildScript { source, may_start_a_compiler: member.mentions.starts_a_compiler })
        })
    }

    /// Whether any code but a build script names `OUT_DIR`.
    pub(crate) fn may_read_what_scripts_write(&self) -> bool {
        self.by_name.values().any(|member| member.may_read_what_scripts_write)
    }

    /// The code of the tests that pass when it does not compile.
    pub(crate) fn failing_examples(&self) -> String {
        self.by_name.values().map(|member| member.mentions.failing_examples.as_str()).collect()
    }

    /// Whether one of `packages` compiles the file.
    pub(crate) fn hold(&self, packages: &Packages, file: &RelPath) -> bool {
        !self.holders(file).is_disjoint(packages)
    }

    /// Whether the files belong to more than one package.
    pub(crate) fn are_spread<'a>(&self, files: impl Iterator<Item = &'a RelPath>) -> bool {
        files.flat_map(|file| self.holders(file)).collect::<Packages>().len() > 1
    }

    /// Whether `file` is a procedural macro's, and Cargo has `said` that only its users do not build.
    pub(crate) fn fails_only_where_used(&self, file: &RelPath, said: &str) -> bool {
        let holders = Vec::from_iter(self.holders(file));
        let [name] = &holders[..] else { return false };
        let is_a_user = |unit: &str| match unit.strip_prefix(&format!("`{name}` (")) {
            Some(own) => ["test ", "example ", "bench "].iter().any(|it| own.starts_with(it)),
            None => true,
        };
        let failed = Vec::from_iter(said.split("could not compile ").skip(1));
        // A compiler that was killed has said nothing of the edit.
        self.by_name[name].is_a_macro
            && !failed.is_empty()
            && failed.into_iter().all(is_a_user)
            && !said.contains("(signal: ")
    }

    /// `changed`, and the members with tests that are known to depend on one of them.
    pub(super) fn with_dependents(&self, changed: &Packages) -> Packages {
        let tested = self.select(|member| member.has_tests);
        &(&self.dependents(changed.clone()) & &tested) | changed
    }

    /// The packages of `tested` that are needed to notice any change in `files`.
    pub(super) fn affected(&self, tested: &Packages, files: &[RelPath], units: &Units) -> Packages {
        match self.noticing(tested, files, units) {
            // A test or a build script may start any program without depending on its package.
            Some(noticing) => &noticing | &(&self.select(|it| it.has_a_program) & tested),
            None => tested.clone(),
        }
    }

    /// The packages of `tested` whose tests can notice a change in `files`. `None` if any may.
    pub(super) fn noticing(
        &self,
        tested: &Packages,
        files: &[RelPath],
        units: &Units,
    ) -> Option<Packages> {
        let mut changed = self.select(|it| it.mentions.has_a_linked_folder);
        for holders in files.iter().map(|file| self.holders(file)) {
            if holders.is_empty() {
                return None;
            }
            changed.extend(holders);
        }
        let changed = self.dependents(changed);
        let affected = &(&units.users_of(&changed) | &changed) & tested;
        let programs = self.select(|member| member.has_a_program);
        programs.is_disjoint(&(&affected | &changed)).then_some(affected)
    }

    fn dependents(&self, mut changed: Packages) -> Packages {
        loop {
            let next = self.select(|member| {
                let mut owners = member.mentions.files.iter().filter_map(|file| self.owner(file));
                !member.dependencies.is_disjoint(&changed) || owners.any(|it| changed.contains(it))
            });
            if next.is_subset(&changed) {
                break;
            }
            changed.extend(next);
        }
        &self.select(|member| !member.test_dependencies.is_disjoint(&changed)) | &changed
    }

    fn holders(&self, file: &RelPath) -> Packages {
        let file = normalise_path(&self.root.join(file.as_str()));
        let mut holders = self.select(|member| member.mentions.files.contains(&file));
        holders.extend(self.owner(&file).cloned());
        holders
    }

    /// The member that a source file lies in.
    fn owner(&self, file: &Utf8Path) -> Option<&String> {
        let around = self.by_name.iter().filter(|(_, member)| file.starts_with(&member.folder));
        let (name, _) = around.max_by_key(|(_, member)| member.folder.as_str().len())?;
        (file.extension() == Some("rs")).then_some(name)
    }

    fn select(&self, is_wanted: impl Fn(&Member) -> bool) -> Packages {
        let wanted = self.by_name.iter().filter(|(_, member)| is_wanted(member));
        wanted.map(|(name, _)| name.clone()).collect()
    }
}

impl Member {
    fn of(package: &Package, metadata: &Metadata) -> Self {
        let (targets, all) = (&package.targets, &package.dependencies);
        let folder = package.manifest_path.parent().unwrap_or(&metadata.workspace_root);
        let mentions = Mentions::of(folder, targets.iter().map(|it| it.src_path.as_path()));
        let names = |is_wanted: fn(&&Dependency) -> bool| {
            all.iter().filter(is_wanted).map(|dependency| dependency.name.clone()).collect()
        };
        Self {
            dependencies: names(|it| it.kind != DependencyKind::Development),
            test_dependencies: names(|it| it.kind == DependencyKind::Development),
            has_a_program: targets.iter().any(|target| {
                target.is_bin()
                    || target.is_example()
                    || target.is_cdylib()
                    || target.is_staticlib()
            }),
            has_tests: targets.iter().any(|target| target.test || target.doctest),
            build_script: targets
                .iter()
                .find(|it| it.is_custom_build())
                .map(|it| it.src_path.clone()),
            is_a_macro: targets.iter().any(|target| target.is_proc_macro()),
            may_read_what_scripts_write: mentions.name_the_out_dir.iter().any(|file| {
                !targets
                    .iter()
                    .any(|it| it.is_custom_build() && normalise_path(&it.src_path) == *file)
            }),
            may_ask_git: mentions.asks_git
                || all.iter().any(|dependency| dependency.name.contains("git")),
            folder: folder.to_owned(),
            mentions,
        }
    }
}
