//! Dependencies on members that no member's manifest shows: by way of a `[patch]`, or of a package
//! from outside. Only the resolved lock file has them.

use mutare_language::{BuildContext, LanguageError};

use super::members::Packages;
use super::{Members, Selection, manifest_table};
use crate::compiler::Compiler;
use crate::tool;

impl Members {
    pub(crate) fn have_indirect_dependencies(
        &self,
        context: &BuildContext,
    ) -> Result<bool, LanguageError> {
        let lock = manifest_table(&context.mirror.root().join(super::LOCK_FILE))?;
        let packages = || lock.get("package").into_iter().flat_map(list);
        let members = self.names();
        let is_a_member = |package: &&toml::Value| {
            package.get("source").is_none() && members.contains(field(package, "name"))
        };
        // The version is given only where the name alone would not do.
        let versioned = |it| format!("{} {}", field(it, "name"), field(it, "version"));
        let spellings =
            &packages().filter(is_a_member).map(versioned).collect::<Packages>() | &members;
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
    pub(crate) fn linked_at_compile_time(
        &self,
        compiler: &Compiler,
        context: &BuildContext,
    ) -> Result<Packages, LanguageError> {
        let mut process_group = context.supervisor.process_group()?;
        let mut linked = Packages::new();
        for package in self.packages() {
            let mut command = self.cargo_tree(compiler, context.mirror.root(), context);
            let users =
                tool::finish(&mut process_group, command.args(["--locked", "--invert", package]))?;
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
