//! The apps of a project, and which depends on which.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

#[derive(Clone, Debug, Default)]
pub(super) struct App {
    pub(super) name: String,
    /// Relative to the project's root.
    pub(super) folder: Utf8PathBuf,
    /// The app's dependencies in the test environment. `None` if Mix could not say.
    pub(super) needs: Option<BTreeSet<String>>,
}

/// The app at `owner` and all that depend on it, however indirectly. In doubt, every app.
pub(super) fn dependents(apps: &[App], owner: usize) -> BTreeSet<&str> {
    let mut found = BTreeSet::from([apps[owner].name.as_str()]);
    let in_doubt = apps.iter().any(|app| app.needs.is_none());
    let depends = |app: &App, found: &BTreeSet<&str>| {
        in_doubt || app.needs.iter().flatten().any(|needed| found.contains(needed.as_str()))
    };
    while let Some(app) =
        apps.iter().find(|app| !found.contains(&*app.name) && depends(app, &found))
    {
        found.insert(&app.name);
    }
    found
}
