//! Following module declarations from crate roots to every file that they reach.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::naming::skip_if_changed;
use mutare_language::{LanguageError, Sources};
use mutare_schema::RelPath;

use super::{File, walk};
use crate::operators::OwnNames;
use crate::paths::normalise;
use crate::syntax::modules::{ModuleFile, ModuleMacros};
use crate::syntax::{Source, skips};

pub struct CrateRoot {
    pub file: RelPath,
    pub role: Role,
}

/// Why a crate is surveyed. One crate can be a root twice, with two roles.
#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    Mutated,
    /// The crate is in this package, which the run does not mutate.
    Unselected(String),
    /// The crate runs while other code is compiled, when no switch can be on.
    CompileTime,
}

/// The files in scope, by path.
pub(super) fn files(
    roots: &[CrateRoot],
    sources: &dyn Sources,
) -> Result<Vec<File>, LanguageError> {
    let (files, own) = files_knowing(&OwnNames::default(), roots, sources)?;
    // A second pass is needed only if the project has, say, an `error!` or a `reserve` of its own.
    if own == OwnNames::default() { Ok(files) } else { Ok(files_knowing(&own, roots, sources)?.0) }
}

fn files_knowing(
    own: &OwnNames,
    roots: &[CrateRoot],
    sources: &dyn Sources,
) -> Result<(Vec<File>, OwnNames), LanguageError> {
    let mut learned = OwnNames::default();
    let of_role = |role: Role| roots.iter().filter(move |root| root.role == role);
    let mut compile_time = BTreeSet::new();
    crawl(of_role(Role::CompileTime), sources, Sources::resolve, |source, _| {
        compile_time.insert(source.path);
    })?;

    let mut files = BTreeMap::new();
    crawl(of_role(Role::Mutated), sources, Sources::source, |source, tree| {
        learned.learn_from(&source.text);
        if sources.is_in_scope(&source.path) {
            let mut file = walk::file(source, tree, own);
            if compile_time.contains(&file.source.path) {
                file.bodies.clear();
                file.constants.clear();
                file.path_uses.clear();
                file.uses.forbid_copies();
                file.points = Default::default();
                file.edits.iter_mut().for_each(|edit| edit.placement = None);
            }
            files.insert(file.source.path.clone(), file);
        }
    })?;
    for root in roots.iter().filter(|_| sources.has_a_diff()) {
        let Role::Unselected(package) = &root.role else { continue };
        crawl([root].into_iter(), sources, Sources::resolve, |source, tree| {
            if !files.contains_key(&source.path) && sources.is_in_scope(&source.path) {
                let File { source, edits, .. } = walk::file(source, tree, own);
                skip_if_changed(&source.path, &source.text, &edits, package, sources);
            }
        })?;
    }
    Ok((files.into_values().collect(), learned))
}

fn crawl<'a, 's>(
    roots: impl Iterator<Item = &'a CrateRoot>,
    sources: &'s dyn Sources,
    resolve: fn(&'s (dyn Sources + 's), &RelPath) -> Option<RelPath>,
    mut found: impl FnMut(Source, &syn::File),
) -> Result<(), LanguageError> {
    let mut waiting: Vec<_> =
        roots.map(|root| ModuleFile::with_modules_beside(root.file.as_str().into())).collect();
    let mut seen = BTreeSet::<RelPath>::new();
    let mut macros = ModuleMacros::default();
    while let Some(module) = waiting.pop().or_else(|| {
        waiting = macros.expand();
        waiting.pop()
    }) {
        // A module's file may be missing where `cfg` leaves the module out.
        let path = normalise(&module.path).and_then(|path| resolve(sources, &path));
        let Some(path) = path.filter(|path| seen.insert(path.clone())) else { continue };
        let Some(bytes) = sources.read(&path) else { continue };
        let (mut source, tree) = match Source::parse(path.clone(), bytes.clone()) {
            Ok(parsed) => parsed,
            Err(error) if sources.is_in_scope(&path) => return Err(error),
            Err(_) => {
                waiting.extend(module.declared_in(&String::from_utf8_lossy(&bytes), &mut macros));
                continue;
            }
        };
        source.skips.extend(module.is_skipped.then(|| skips::whole_file(&source.text)));
        waiting.extend(module.children(&tree, &mut macros));
        found(source, &tree);
    }
    Ok(())
}
