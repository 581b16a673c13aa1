//! Leaving out the packages whose tests cannot notice a mutant.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::{BuildContext, LanguageError};
use mutare_schema::RelPath;

use super::{Members, Selection};
use crate::compiler::Compiler;
use crate::tool;

/// For each package of a build, the sets of features that it is compiled with.
type Features = BTreeMap<String, BTreeSet<String>>;

impl Selection {
    /// One that tests fewer packages, if what is left is then compiled just as it would have been.
    pub(crate) fn narrowed_to(
        &self,
        files: &[RelPath],
        members: &Members,
        compiler: &Compiler,
        context: &BuildContext,
    ) -> Result<Option<Self>, LanguageError> {
        let affected = members.affected(self.tested(), files);
        let narrow = self.testing_only(affected);
        let is_narrower = !narrow.tested().is_empty() && narrow.tested() != self.tested();
        let is_enough = is_narrower
            && !members.have_indirect_dependencies(context)?
            && narrow.is_compiled_as_in(self, compiler, context)?;
        Ok(is_enough.then_some(narrow))
    }

    /// Cargo gives a dependency every feature that any package of the build asks for.
    fn is_compiled_as_in(
        &self,
        whole: &Self,
        compiler: &Compiler,
        context: &BuildContext,
    ) -> Result<bool, LanguageError> {
        let mut process_group = context.supervisor.process_group()?;
        let mut features = |selection: &Self| -> Result<Option<Features>, LanguageError> {
            let mut command = selection.cargo_tree(compiler, context.mirror.root(), context);
            command.args(["--locked", "--prefix=none", "--format={p}|{f}"]);
            // It fails when `--features` names one that only a package left out has.
            let listed = tool::finish(&mut process_group, &mut command)?;
            Ok(listed.end.is_success().then(|| read_features(&tool::text(&listed.stdout))))
        };
        let (Some(ours), Some(theirs)) = (features(self)?, features(whole)?) else {
            return Ok(false);
        };
        let changed = ours.iter().find(|(package, sets)| theirs.get(*package) != Some(sets));
        if let Some((package, _)) = changed {
            tracing::debug!("every package is built, or {package} would have other features");
        }
        Ok(changed.is_none())
    }
}

fn read_features(tree: &str) -> Features {
    let mut features = Features::new();
    for (package, set) in tree.lines().filter_map(|line| line.rsplit_once('|')) {
        let set = set.trim_end_matches("(*)").trim_end();
        features.entry(package.to_owned()).or_default().insert(set.to_owned());
    }
    features
}
