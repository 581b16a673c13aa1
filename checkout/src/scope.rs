//! The files that a policy wants mutated.

use std::collections::{BTreeMap, BTreeSet};

use mutare_sandbox::Target;
use mutare_schema::{FileEntry, Filter, Glob, Policy, RelPath};
use parking_lot::Mutex;

use crate::CheckoutError;

pub(crate) struct Scope<'a> {
    policy: &'a Policy,
    /// The globs from the command line.
    typed: Filter<Glob>,
    /// The paths through links that lead to a file. A glob may name it by any of them.
    aliases: BTreeMap<RelPath, Vec<RelPath>>,
    /// Source files that only the diff leaves out.
    unchanged: Mutex<Vec<RelPath>>,
}

impl<'a> Scope<'a> {
    /// A glob with a typing error must not take files or a threshold out of the run.
    pub(crate) fn of(
        policy: &'a Policy,
        files: &[FileEntry],
        links: &BTreeMap<RelPath, Target>,
    ) -> Result<Self, CheckoutError> {
        let of_groups = policy.groups.iter().flat_map(|(name, globs)| {
            globs.iter().map(move |glob| (format!("groups.{name}.paths"), glob))
        });
        let mut globs =
            policy.paths.only.iter().map(|glob| ("files".to_owned(), glob)).chain(of_groups);
        let paths = files.iter().map(|file| &file.path).chain(links.keys());
        if let Some((key, glob)) = globs.find(|(_, glob)| !paths.clone().any(|it| glob.matches(it)))
        {
            let glob = glob.as_str().to_owned();
            return Err(CheckoutError::SettingMatchesNothing { key, glob });
        }
        let compile = |globs: &BTreeSet<String>| -> Result<Vec<_>, CheckoutError> {
            globs.iter().map(|glob| Ok(Glob::try_from(glob.clone())?)).collect()
        };
        let typed = Filter { only: compile(&policy.files)?, except: compile(&policy.exclude)? };
        let mut aliases = BTreeMap::<_, Vec<_>>::new();
        for (alias, target) in links {
            if let Target::Mirrored(real) = target {
                aliases.entry(real.clone()).or_default().push(alias.clone());
            }
        }
        Ok(Self { policy, typed, aliases, unchanged: Mutex::default() })
    }

    /// Whether the globs select `path`, whatever the diff says.
    pub(crate) fn selects(&self, path: &RelPath) -> bool {
        [&self.policy.paths, &self.typed].iter().all(|it| it.allows(|glob| self.names(glob, path)))
    }

    fn names(&self, glob: &Glob, path: &RelPath) -> bool {
        self.aliases.get(path).into_iter().flatten().chain([path]).any(|name| glob.matches(name))
    }

    pub(crate) fn has(&self, path: &RelPath) -> bool {
        if !self.selects(path) {
            return false;
        }
        let is_changed = self.policy.lines.as_ref().is_none_or(|it| it.touch(path, 1..=u32::MAX));
        if !is_changed {
            self.unchanged.lock().push(path.clone());
        }
        is_changed
    }

    /// A run that measures nothing because of a typing error must not pass.
    pub(crate) fn check(&self, mut found: Vec<RelPath>) -> Result<(), CheckoutError> {
        found.append(&mut self.unchanged.lock());
        match self.typed.only.iter().find(|glob| !found.iter().any(|path| self.names(glob, path))) {
            Some(glob) => Err(CheckoutError::FilterMatchesNothing(glob.as_str().to_owned())),
            None if found.is_empty() => Err(CheckoutError::NothingInScope),
            None => Ok(()),
        }
    }
}
