//! What a build writes among the sources, such as generated code.

use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::replica::Replica;
use crate::spec::{Content, SpecEntry, TreeSpec};
use crate::{MirrorError, disk};

/// The keys are paths from the base.
pub(super) type Products = BTreeMap<Utf8PathBuf, SpecEntry>;

/// The files of `spec` that were rewritten, and all that was added to it.
pub(super) fn find(replica: &mut Replica, spec: &TreeSpec) -> Result<Products, MirrorError> {
    let mut collector = Collector { spec, products: Products::new() };
    // Git refreshes its index even when it is only asked a question.
    for (key, node) in spec.nodes().iter().filter(|(key, _)| key.iter().all(|it| it != ".git")) {
        let path = replica.path(key);
        let found = match node {
            SpecEntry::Folder { .. } if path.is_dir() => collector.add_new_entries(&path, key),
            SpecEntry::File { .. } if !replica.holds(key, node) && path.is_file() => {
                collector.add(&path, key)
            }
            _ => Ok(()),
        };
        found.map_err(MirrorError::reading(&path))?;
    }
    Ok(collector.products)
}

/// All that `folder` holds, as if it were the base, less the folders of `spec`.
pub(super) fn read(folder: &Utf8Path, spec: &TreeSpec) -> io::Result<Products> {
    let nothing = TreeSpec::empty();
    let mut collector = Collector { spec: &nothing, products: Products::new() };
    collector.add_new_entries(folder, "".into())?;
    spec.folders().for_each(|key| _ = collector.products.remove(key));
    Ok(collector.products)
}

struct Collector<'a> {
    spec: &'a TreeSpec,
    products: Products,
}

impl Collector<'_> {
    fn add_new_entries(&mut self, folder: &Utf8Path, key: &Utf8Path) -> io::Result<()> {
        for entry in folder.read_dir_utf8()?.flatten() {
            let key = key.join(entry.file_name());
            if !self.spec.nodes().contains_key(&key) {
                self.add(entry.path(), &key)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Utf8Path, key: &Utf8Path) -> io::Result<()> {
        let metadata = path.symlink_metadata()?;
        let mode = disk::mode_of(&metadata);
        let node = if metadata.is_symlink() {
            SpecEntry::Link(path.read_link_utf8()?.into_string())
        } else if metadata.is_file() {
            SpecEntry::File { mode, content: Content::of(fs::read(path)?) }
        } else if metadata.is_dir() {
            self.add_new_entries(path, key)?;
            SpecEntry::Folder { mode }
        } else {
            return Ok(());
        };
        self.products.insert(key.to_owned(), node);
        Ok(())
    }
}
