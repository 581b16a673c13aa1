//! Dependencies on members that no member's manifest shows: by way of a `[patch]`, or of a package
//! from outside. Only the resolved lock file shows these.

use mutare_language::{BuildContext, LanguageError};

use super::members::Packages;
use super::{Members, Selection, manifest_table};
use crate::tools::Tools;

impl Members {
    pub(crate) fn have_indirect_dependencies(
        &self,
        context: &BuildContext,
    ) -> Result<bool, LanguageError> {
        let lock = manifest_table(&context.mirror.root().join(super::LOCK_FILE))?;
        let packages = || list(lock.get("package"));
        let members = self.names();
        let is_a_member = |package: &&toml::Value| {
            package.get("source").is_none() && members.contains(field(package, "name"))
        };
        // The version is given only where the name alone would not do.
        let versioned = |it| format!("{} {}", field(it, "name"), field(it, "version"));
        let spellings =
            &packages().filter(is_a_member).map(versioned).collect::<Packages>() | &members;
        Ok(packages().any(|package| {
            let named = list(package.get("dependencies"));
            let used = named.filter_map(toml::Value::as_str).filter(|it| spellings.contains(*it));
            used.filter_map(|it| it.split(' ').next()).any(|used| {
                !(is_a_member(&package) && self.has_a_path(field(package, "name"), used))
            })
        }))
    }
}

impl Selection {
    /// The mutated packages that a procedural macro or a build script links, by any way.
    pub(crate) fn linked_at_compile_time(
        &self,
        tools: &Tools,
        context: &BuildContext,
    ) -> Result<Packages, LanguageError> {
        let mut linked = Packages::new();
        for package in self.packages() {
            let users = self.cargo_tree(&["--invert", package], tools, context)?;
            let signs = ["(proc-macro)", "[build-dependencies]"];
            if users.is_none_or(|tree| signs.iter().any(|sign| tree.contains(sign))) {
                linked.insert(package.clone());
            }
        }
        Ok(linked)
    }
}

fn list(value: Option<&toml::Value>) -> impl Iterator<Item = &toml::Value> {
    value.and_then(toml::Value::as_array).into_iter().flatten()
}

fn field<'a>(package: &'a toml::Value, name: &str) -> &'a str {
    package.get(name).and_then(toml::Value::as_str).unwrap_or_default()
}
