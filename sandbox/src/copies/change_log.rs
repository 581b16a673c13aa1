//! Which paths of a tree were written to, so that no other has to be looked at.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::Metadata;
use std::mem;
use std::path::{Path, PathBuf};

use crate::host::ChangeNotice;

/// What may have changed at and below a path.
#[derive(Debug)]
pub(super) enum Changed {
    All,
    /// Not the folder itself.
    Entries(BTreeMap<OsString, Changed>),
}

pub(super) static UNCHANGED: Changed = Changed::NOTHING;

impl Changed {
    const NOTHING: Self = Self::Entries(BTreeMap::new());

    fn add(&mut self, mut names: std::path::Iter) {
        match (names.next(), &mut *self) {
            (_, Self::All) => {}
            (None, _) => *self = Self::All,
            (Some(name), Self::Entries(entries)) => {
                entries.entry(name.to_owned()).or_insert(Self::NOTHING).add(names);
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct ChangeLog {
    /// `None` if the system has too few to spare. Then all counts as changed, each time.
    notice: Option<ChangeNotice>,
    base: PathBuf,
    /// By the notice's numbers, from the base. A file can have several.
    paths: HashMap<i32, BTreeSet<PathBuf>>,
    changed: Changed,
    /// Those that were given to [`Self::watch`], from the base.
    pub(super) folders: Vec<PathBuf>,
}

impl ChangeLog {
    pub(super) fn start(base: &Path) -> Self {
        let (paths, folders) = Default::default();
        let notice = ChangeNotice::start().ok();
        Self { notice, base: base.to_owned(), paths, changed: Changed::NOTHING, folders }
    }

    /// Files are watched too, since a folder hears of no write through a hard link elsewhere.
    pub(super) fn watch(&mut self, path: &Path, metadata: &Metadata) {
        let key = path.strip_prefix(&self.base).unwrap_or(path);
        self.folders.extend(metadata.is_dir().then(|| key.to_owned()));
        match self.notice.as_ref().map(|notice| notice.add(path, metadata)) {
            Some(Ok(number)) => _ = self.paths.entry(number).or_default().insert(key.to_owned()),
            _ => (self.notice, self.paths) = Default::default(),
        }
    }

    pub(super) fn count_as_changed(&mut self, path: &Path) {
        self.changed.add(path.strip_prefix(&self.base).unwrap_or(path).iter());
    }

    /// Since the last call.
    pub(super) fn take(&mut self) -> Changed {
        let Self { notice, paths, changed, .. } = self;
        let drained = notice.as_ref().map(|notice| {
            notice.drain(|number, name, is_the_last| {
                for path in paths.get(&number).into_iter().flatten() {
                    changed.add(path.join(name).iter());
                }
                if is_the_last {
                    paths.remove(&number);
                }
            })
        });
        let changed = mem::replace(changed, Changed::NOTHING);
        if matches!(drained, Some(Ok(()))) { changed } else { Changed::All }
    }
}
