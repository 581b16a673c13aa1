//! What Cargo says about a project.

mod members;
mod mentions;
mod narrowing;
mod path_dependencies;
mod selection;
mod test_arguments;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use camino::Utf8Path;
use cargo_metadata::{DependencyKind, Metadata, Package, Target};
pub(super) use members::Members;
use mutare_language::{LanguageError, ProjectPaths, tool};
use mutare_rust_instrument::{CrateRoot, Role, paths};
use mutare_sandbox::ProcessGroup;
use mutare_schema::BuildOptions;
pub(super) use selection::{Selection, TestTool};
pub(super) use test_arguments::{Ignored, TestArguments};

use super::config::Config;
use super::outer_config::OuterConfig;
use super::plain_cargo::plain_cargo;
use super::resolved::Resolved;
use super::units::Packages;

pub(super) const LOCK_FILE: &str = "Cargo.lock";

pub(super) struct Workspace {
    pub(super) project_paths: ProjectPaths,
    pub(super) members: Arc<Members>,
    pub(super) selection: Selection,
    pub(super) config: Config,
    pub(super) outer_config: OuterConfig,
    /// Set before a build. A list of mutants needs none of it.
    pub(super) resolved: Arc<OnceLock<Resolved>>,
    pub(super) roots: Vec<CrateRoot>,
    /// The default members that are not mutated.
    pub(super) unselected: Vec<String>,
}

impl Workspace {
    pub(super) fn read(
        dir: &Utf8Path,
        options: &BuildOptions,
        process_group: &mut ProcessGroup,
    ) -> Result<Self, LanguageError> {
        let metadata = metadata(dir, process_group)?;
        let root = &metadata.workspace_root;
        let members = Arc::new(Members::of(&metadata));
        let nearest = dir.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        let selection = Selection::resolve(options, &metadata, &members, nearest != Some(root))?;
        let (config, outer_config) =
            (Config::ask(dir, process_group)?, OuterConfig::new(dir, root));
        let mut roots = path_dependencies::libraries(&metadata, &config)?;
        for package in metadata.packages.iter().filter(|package| !selection.excludes(package)) {
            for target in &package.targets {
                let is_product = is_library(target) || target.is_bin();
                let runs_at_compile_time =
                    is_library(target) && members.needed_to_compile.contains(package.name.as_str());
                let roles = [
                    is_product.then(|| match selection.has(package) {
                        true => Role::Mutated,
                        false => Role::Unselected(package.name.to_string()),
                    }),
                    runs_at_compile_time.then_some(Role::CompileTime),
                ];
                let root_of =
                    |role| Some(CrateRoot { file: paths::relative(&target.src_path, root)?, role });
                roots.extend(roles.into_iter().flatten().filter_map(root_of));
            }
        }
        let mutated = metadata.packages.iter().filter(|package| selection.has(package));
        // In a member's folder, Cargo calls that member the default.
        let of_root =
            (nearest != Some(root)).then(|| self::metadata(root, process_group)).transpose()?;
        let usual = of_root.as_ref().unwrap_or(&metadata).workspace_default_packages();
        let unselected = usual.into_iter().filter(|package| !selection.has(package));
        let unselected: BTreeSet<_> = unselected.map(|package| package.name.to_string()).collect();
        let mut outside = path_dependencies::outside(&metadata, &members, &config, process_group)?;
        outside.extend(outer_config.included().into_iter().filter(|file| !file.starts_with(root)));
        let vendored = config.vendored().into_iter().map(|(_, folder)| folder);
        let build_folders = metadata.build_directory.iter().chain([&metadata.target_directory]);
        let project_paths = ProjectPaths {
            root: root.clone(),
            outside,
            build_folders: build_folders.cloned().chain(outer_config.caches()).collect(),
            in_place: outer_config.outer_configs().into_iter().chain(vendored).collect(),
            members: mutated.filter_map(|it| Some(it.manifest_path.parent()?.to_owned())).collect(),
        };
        let resolved = Arc::default();
        let unselected = Vec::from_iter(unselected);
        Ok(Self {
            project_paths,
            members,
            selection,
            config,
            outer_config,
            resolved,
            roots,
            unselected,
        })
    }
}

/// With `--no-deps`, Cargo resolves nothing and writes no lock file.
fn metadata(dir: &Utf8Path, process_group: &mut ProcessGroup) -> Result<Metadata, LanguageError> {
    let mut command = plain_cargo(dir);
    command.args(["metadata", "--no-deps", "--format-version=1"]);
    let json = tool::succeed(process_group, &mut command, LanguageError::BadProject)?;
    serde_json::from_str(&json).map_err(|error| LanguageError::BadProject(error.to_string()))
}

fn is_library(target: &Target) -> bool {
    let is_for_testing = target.is_test() || target.is_bench();
    !(target.is_bin() || target.is_example() || is_for_testing || target.is_custom_build())
}

/// The members that are procedural macros, or that one of those or a build script links.
fn needed_to_compile(metadata: &Metadata) -> Packages {
    fn local(package: &Package, kind: DependencyKind) -> impl Iterator<Item = &str> {
        let local =
            package.dependencies.iter().filter(move |it| it.kind == kind && it.path.is_some());
        local.map(|dependency| dependency.name.as_str())
    }
    let members = || metadata.packages.iter();
    let macros = members().filter(|package| package.targets.iter().any(Target::is_proc_macro));
    let build_dependencies = members().flat_map(|package| local(package, DependencyKind::Build));
    let mut waiting: Vec<&str> =
        macros.map(|package| package.name.as_str()).chain(build_dependencies).collect();
    let mut needed = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if needed.insert(name.to_owned()) {
            let named = members().filter(|package| package.name.as_str() == name);
            waiting.extend(named.flat_map(|package| local(package, DependencyKind::Normal)));
        }
    }
    needed
}
