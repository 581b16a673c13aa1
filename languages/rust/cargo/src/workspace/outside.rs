//! Local dependencies and included files that lie outside the workspace.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cargo_metadata::{DependencyKind, Metadata};
use mutare_language::LanguageError;
use mutare_sandbox::ProcessGroup;

use super::mentions::Mentions;
use super::{Members, manifest_table, metadata};

/// The files, the dependencies' folders, and the manifests of the workspaces that they inherit from.
pub(super) fn find(
    workspace: &Metadata,
    members: &Members,
    process_group: &mut ProcessGroup,
) -> Result<Vec<Utf8PathBuf>, LanguageError> {
    let root = &workspace.workspace_root;
    let folders = || workspace.packages.iter().filter_map(|package| package.manifest_path.parent());
    let mut needed: BTreeSet<Utf8PathBuf> = folders().map(ToOwned::to_owned).collect();
    needed.extend(members.mentioned_files().cloned());
    let dependencies = workspace.packages.iter().flat_map(|package| &package.dependencies);
    let mut waiting: Vec<_> =
        dependencies.filter_map(|it| it.path.clone()).chain(patches(workspace)?).collect();
    while let Some(folder) = waiting.pop() {
        // Cargo names a folder that is missing when it builds.
        let Ok(folder) = folder.canonicalize_utf8() else { continue };
        if !needed.insert(folder.clone()) || folder.starts_with(root) {
            continue;
        }
        needed.extend(Mentions::of(&folder, std::iter::empty()).files);
        let other = metadata(&folder, process_group)?;
        needed.insert(other.workspace_root.join("Cargo.toml"));
        let package =
            other.packages.iter().filter(|package| package.manifest_path.parent() == Some(&folder));
        let dependencies = package.flat_map(|package| &package.dependencies);
        waiting.extend(
            dependencies
                .filter(|it| it.kind != DependencyKind::Development)
                .filter_map(|it| it.path.clone()),
        );
    }
    Ok(needed.into_iter().filter(|path| !path.starts_with(root)).collect())
}

pub(super) fn patches(workspace: &Metadata) -> Result<Vec<Utf8PathBuf>, LanguageError> {
    let root = &workspace.workspace_root;
    let manifest = manifest_table(&root.join("Cargo.toml"))?;
    let registries = manifest
        .get("patch")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flat_map(toml::Table::values);
    let patches = registries.filter_map(toml::Value::as_table).flat_map(toml::Table::values);
    Ok(patches.filter_map(|patch| Some(root.join(patch.get("path")?.as_str()?))).collect())
}
