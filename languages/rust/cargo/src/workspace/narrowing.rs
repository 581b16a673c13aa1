//! Leaving out the packages whose tests cannot notice a mutant.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::{BuildContext, LanguageError};
use mutare_schema::RelPath;

use super::{Members, Selection};
use crate::tools::Tools;

/// For each package of a build, the sets of features that it is compiled with.
type Features = BTreeMap<String, BTreeSet<String>>;

impl Selection {
    /// A selection that tests fewer packages, if the rest are then compiled just as before.
    pub(crate) fn narrowed_to(
        &self,
        files: &[RelPath],
        members: &Members,
        tools: &Tools,
        context: &BuildContext,
    ) -> Result<Option<Self>, LanguageError> {
        let mut narrow = self.clone();
        narrow.tested = members.affected(&self.tested, files);
        let is_narrower = !narrow.tested.is_empty() && narrow.tested != self.tested;
        if !is_narrower || members.have_indirect_dependencies(context)? {
            return Ok(None);
        }
        // Cargo gives a dependency every feature that any package of the build asks for.
        let tree =
            |it: &Self| it.cargo_tree(&["--prefix=none", "--format={p}|{f}"], tools, context);
        // `cargo tree` fails if `--features` names a feature of a package that is left out.
        let (Some(ours), Some(whole)) = (tree(&narrow)?, tree(self)?) else { return Ok(None) };
        let (ours, whole) = (read_features(&ours), read_features(&whole));
        let changed = ours.iter().find(|(package, sets)| whole.get(*package) != Some(sets));
        if let Some((package, _)) = changed {
            tracing::debug!("every package is built, or {package} would have other features");
        }
        Ok(changed.is_none().then_some(narrow))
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
