//! Packages in the project's folder that it depends on, and that are no members of its workspace.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cargo_metadata::{DependencyKind, Metadata};
use mutare_language::LanguageError;
use mutare_rust_instrument::paths;

use super::{CrateRoot, Role, manifest_table, outside};

/// Their manifests are read here, since Cargo may refuse to describe a package that is in no workspace.
pub(super) fn libraries(workspace: &Metadata) -> Result<Vec<CrateRoot>, LanguageError> {
    let root = &workspace.workspace_root;
    let members = workspace.packages.iter().filter_map(|it| it.manifest_path.parent());
    let mut seen: BTreeSet<Utf8PathBuf> = members.map(ToOwned::to_owned).collect();
    let dependencies = workspace.packages.iter().flat_map(|package| &package.dependencies);
    let dependencies = dependencies.filter(|it| it.kind != DependencyKind::Development);
    let mut waiting: Vec<_> =
        dependencies.filter_map(|it| it.path.clone()).chain(outside::patches(workspace)?).collect();
    let mut libraries = Vec::new();
    while let Some(folder) = waiting.pop() {
        let folder = folder.canonicalize_utf8().ok();
        let folder = folder.filter(|it| it.starts_with(root) && seen.insert(it.clone()));
        let Some(folder) = folder else { continue };
        // Cargo names a manifest that is wrong when it builds.
        let Ok(manifest) = manifest_table(&folder.join("Cargo.toml")) else { continue };
        let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let file = paths::relative(&folder.join(text("lib", "path").unwrap_or("src/lib.rs")), root);
        let role = text("package", "name").map(|name| Role::Unselected(name.to_owned()));
        libraries.extend(file.zip(role).map(|(file, role)| CrateRoot { file, role }));
        let further = manifest.get("dependencies").and_then(toml::Value::as_table).into_iter();
        let further =
            further.flat_map(toml::Table::values).filter_map(|it| it.get("path")?.as_str());
        waiting.extend(further.map(|path| folder.join(path)));
    }
    Ok(libraries)
}
