//! Following module declarations from crate roots to every file that they reach.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::RelPath;

use super::{File, walk};
use crate::rust::paths::normalise;
use crate::rust::syntax::modules::ModuleFile;
use crate::rust::syntax::{Source, skips};
use crate::rust::workspace::{CrateRoot, Role};
use crate::{LanguageError, Sources};

/// The files in scope, by path.
pub(super) fn files(
    roots: &[CrateRoot],
    sources: &dyn Sources,
) -> Result<Vec<File>, LanguageError> {
    let of_role = |role| roots.iter().filter(move |root| root.role == role);
    let mut compile_time = BTreeSet::new();
    crawl(of_role(Role::CompileTime), sources, |source, _| {
        compile_time.insert(source.path);
    })?;

    let mut files = BTreeMap::new();
    crawl(of_role(Role::Mutated), sources, |source, tree| {
        if sources.is_in_scope(&source.path) {
            let mut file = walk::file(source, tree);
            if compile_time.contains(&file.source.path) {
                file.bodies.clear();
                file.constants.clear();
                file.edits.iter_mut().for_each(|edit| edit.home = None);
            }
            files.insert(file.source.path.clone(), file);
        }
    })?;
    Ok(files.into_values().collect())
}

fn crawl<'a>(
    roots: impl Iterator<Item = &'a CrateRoot>,
    sources: &dyn Sources,
    mut found: impl FnMut(Source, &syn::File),
) -> Result<(), LanguageError> {
    let mut waiting: Vec<_> =
        roots.map(|root| ModuleFile::with_modules_beside(root.file.as_str().into())).collect();
    let mut seen = BTreeSet::<RelPath>::new();
    while let Some(module) = waiting.pop() {
        let Some(path) = normalise(&module.path).filter(|path| seen.insert(path.clone())) else {
            continue;
        };
        // A module's file may be missing where `cfg` leaves the module out.
        let Some(bytes) = sources.read(&path) else { continue };
        let (mut source, tree) = match Source::parse(path.clone(), bytes) {
            Ok(parsed) => parsed,
            Err(error) if sources.is_in_scope(&path) => return Err(error),
            Err(error) => {
                tracing::warn!("{error}; nothing that it declares is mutated");
                continue;
            }
        };
        source.skips.extend(module.is_skipped.then(|| skips::whole_file(&source.text)));
        waiting.extend(module.children(&tree));
        found(source, &tree);
    }
    Ok(())
}
