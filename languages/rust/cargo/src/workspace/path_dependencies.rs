//! The packages that a workspace finds by a path or a `[patch]`, and that are not its members.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Metadata};
use mutare_language::LanguageError;
use mutare_rust_instrument::{CrateRoot, Role, paths};
use mutare_sandbox::ProcessGroup;

use super::mentions::Mentions;
use super::{Members, metadata};
use crate::config::Config;
use crate::toml_file;

/// What a build needs from outside the workspace's folder: included files, the folders of
/// dependencies, and the manifests of the workspaces that those inherit from.
pub(super) fn outside(
    workspace: &Metadata,
    members: &Members,
    config: &Config,
    process_group: &mut ProcessGroup,
) -> Result<Vec<Utf8PathBuf>, LanguageError> {
    let root = &workspace.workspace_root;
    let mut needed: BTreeSet<_> = members.mentioned_files().cloned().collect();
    let visit = |folder: &Utf8Path| {
        if folder.starts_with(root) {
            return Ok(Vec::new());
        }
        needed.extend(Mentions::of(folder, std::iter::empty()).files);
        let other = metadata(folder, process_group)?;
        needed.insert(other.workspace_root.join("Cargo.toml"));
        let package = other.packages.iter().filter(|it| it.manifest_path.parent() == Some(folder));
        let dependencies = package.flat_map(|package| &package.dependencies);
        Ok(dependencies.filter(is_not_for_tests).filter_map(|it| it.path.clone()).collect())
    };
    let folders = walk(workspace, config, |_| true, visit)?;
    Ok(needed.union(&folders).filter(|path| !path.starts_with(root)).cloned().collect())
}

/// The libraries inside the workspace's folder. Their manifests are read here, since Cargo may
/// refuse to describe a package that is in no workspace.
pub(super) fn libraries(
    workspace: &Metadata,
    config: &Config,
) -> Result<Vec<CrateRoot>, LanguageError> {
    let (root, mut libraries) = (&workspace.workspace_root, Vec::new());
    walk(workspace, config, is_not_for_tests, |folder| {
        // Cargo reports a broken manifest when it builds.
        let manifest =
            folder.starts_with(root).then(|| toml_file::read(&folder.join("Cargo.toml")));
        let Some(Ok(manifest)) = manifest else { return Ok(Vec::new()) };
        let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let file = paths::relative(&folder.join(text("lib", "path").unwrap_or("src/lib.rs")), root);
        let role = text("package", "name").map(|name| Role::Unselected(name.to_owned()));
        libraries.extend(file.zip(role).map(|(file, role)| CrateRoot { file, role }));
        Ok(folders_in(manifest.get("dependencies"), folder).collect())
    })?;
    Ok(libraries)
}

/// Visits the folders of the patches, of the members' wanted dependencies, and of whatever `visit`
/// returns, once each. Returns these folders and those of the members, which are not visited.
fn walk(
    workspace: &Metadata,
    config: &Config,
    is_wanted: fn(&&Dependency) -> bool,
    mut visit: impl FnMut(&Utf8Path) -> Result<Vec<Utf8PathBuf>, LanguageError>,
) -> Result<BTreeSet<Utf8PathBuf>, LanguageError> {
    let (root, members) = (&workspace.workspace_root, &workspace.packages);
    let mut seen: BTreeSet<_> =
        members.iter().filter_map(|it| Some(it.manifest_path.parent()?.to_owned())).collect();
    let dependencies = members.iter().flat_map(|package| &package.dependencies).filter(is_wanted);
    let mut waiting: Vec<_> = dependencies.filter_map(|it| it.path.clone()).collect();
    let manifest = toml_file::read(&root.join("Cargo.toml"))?;
    let overrides = values(manifest.get("patch")).chain(manifest.get("replace"));
    waiting.extend(overrides.flat_map(|it| folders_in(Some(it), root)));
    waiting.extend(config.overrides());
    while let Some(folder) = waiting.pop() {
        // Cargo reports a missing folder when it builds.
        if let Ok(folder) = folder.canonicalize_utf8()
            && seen.insert(folder.clone())
        {
            waiting.extend(visit(&folder)?);
        }
    }
    Ok(seen)
}

fn is_not_for_tests(dependency: &&Dependency) -> bool {
    dependency.kind != DependencyKind::Development
}

/// The `path` of each entry in a table of dependencies.
fn folders_in(table: Option<&toml::Value>, base: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    values(table).filter_map(|entry| Some(base.join(entry.get("path")?.as_str()?)))
}

fn values(table: Option<&toml::Value>) -> impl Iterator<Item = &toml::Value> {
    table.and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::values)
}
