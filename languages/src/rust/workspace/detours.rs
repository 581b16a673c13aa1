//! Dependencies on members that no member's manifest shows: by way of a `[patch]`, or of a package
//! from outside. Only the resolved lock file has them.

use super::members::Names;
use super::{Members, Selection, manifest_table};
use crate::rust::compiler::Compiler;
use crate::rust::tool;
use crate::{LanguageError, Workshop};

impl Members {
    pub(crate) fn have_detours(&self, workshop: &Workshop) -> Result<bool, LanguageError> {
        let lock = manifest_table(&workshop.mirror.root().join(super::LOCK_FILE))?;
        let packages = || lock.get("package").into_iter().flat_map(list);
        let members = self.names();
        let is_a_member = |package: &&toml::Value| {
            package.get("source").is_none() && members.contains(field(package, "name"))
        };
        // The version is given only where the name alone would not do.
        let versioned = |it| format!("{} {}", field(it, "name"), field(it, "version"));
        let spellings =
            &packages().filter(is_a_member).map(versioned).collect::<Names>() | &members;
        Ok(packages().any(|package| {
            let named = package.get("dependencies").into_iter().flat_map(list);
            let used = named.filter_map(toml::Value::as_str).filter(|it| spellings.contains(*it));
            used.filter_map(|it| it.split(' ').next()).any(|used| {
                !(is_a_member(&package) && self.has_a_path(field(package, "name"), used))
            })
        }))
    }
}

impl Selection {
    /// The mutated packages that a procedural macro or a build script links, by any way.
    pub(in crate::rust) fn linked_at_compile_time(
        &self,
        compiler: &Compiler,
        workshop: &Workshop,
    ) -> Result<Names, LanguageError> {
        let mut lane = workshop.supervisor.lane()?;
        let mut linked = Names::new();
        for package in self.packages() {
            let mut command = self.cargo_tree(compiler, workshop.mirror.root(), workshop);
            let users = tool::finish(&mut lane, command.args(["--locked", "--invert", package]))?;
            let tree = tool::text(&users.stdout);
            if !users.end.is_success()
                || tree.contains("(proc-macro)")
                || tree.contains("[build-dependencies]")
            {
                linked.insert(package.clone());
            }
        }
        Ok(linked)
    }
}

fn list(value: &toml::Value) -> &[toml::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn field<'a>(package: &'a toml::Value, name: &str) -> &'a str {
    package.get(name).and_then(toml::Value::as_str).unwrap_or_default()
}
