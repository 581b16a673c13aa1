//! The pristine copy of a snapshot, from which every tree is made.

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Digest, RelPath};
use parking_lot::RwLock;

use super::open_log::{OpenLog, Opened};
use super::products::{self, Products};
use super::replica::Replica;
use crate::spec::{Content, SpecEntry, TreeSpec};
use crate::{MirrorError, Sandbox, Snapshot, disk, paths};

/// The pristine copy of a snapshot. Nothing runs in it, and once it is made the user's files are
/// not read again. Clones are handles to the same copy.
#[derive(Clone, Debug)]
pub struct Mirror {
    shared: Arc<Shared>,
    /// Every tree gets what builds wrote, but the mirror's own files stay as the project has them.
    pub(super) products: Arc<RwLock<Products>>,
}

#[derive(Debug)]
struct Shared {
    sandbox: Sandbox,
    base: Utf8PathBuf,
    root: Utf8PathBuf,
    spec: RwLock<TreeSpec>,
    open_log: OpenLog,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.open_log.save(self.spec.get_mut());
    }
}

impl Sandbox {
    /// Brings the pristine copy up to date.
    pub fn mirror(&self, snapshot: &Snapshot) -> Result<Mirror, MirrorError> {
        let spec = TreeSpec::clone(&snapshot.spec);
        let mut replica = Replica::new(self.path().join("mirror"), snapshot.root(), spec.nest());
        replica.update(&spec)?;
        let (root, base) = (replica.path(spec.nest()), replica.base);
        let (sandbox, open_log) = (self.clone(), OpenLog::start(spec.nest()));
        let shared = Shared { sandbox, base, root, spec: RwLock::new(spec), open_log };
        Ok(Mirror { shared: Arc::new(shared), products: Arc::default() })
    }
}

impl Mirror {
    /// A handle for edited copies: what builds write in its trees reaches no other tree.
    pub fn apart(&self) -> Self {
        let products = self.products.read().clone();
        Self { shared: Arc::clone(&self.shared), products: Arc::new(RwLock::new(products)) }
    }

    /// The copy of the project's root. It has the same name, and `../` entries lie beside it.
    pub fn root(&self) -> &Utf8Path {
        &self.shared.root
    }

    /// The end of each copy's path that is named after the project's own folders.
    pub fn nest(&self) -> Utf8PathBuf {
        self.shared.spec.read().nest().to_owned()
    }

    /// Gives every tree what [`Tree::save_changes`](super::Tree::save_changes) has put in `folder`.
    pub fn adopt_changes(&self, folder: &Utf8Path) -> Result<(), MirrorError> {
        let found = products::read(folder, &self.spec()).map_err(MirrorError::reading(folder))?;
        self.products.write().extend(found);
        Ok(())
    }

    /// Adds or replaces one file. An older tree gets it at its next restore or overlay.
    pub fn add(&mut self, path: &RelPath, bytes: impl Into<Vec<u8>>) -> Result<(), MirrorError> {
        let mut spec = self.shared.spec.write();
        let key = spec.put(path.as_str().into(), Content::of(bytes.into()))?;
        Replica::new(self.shared.base.clone(), self.root(), spec.nest())
            .update_only(&spec, &BTreeSet::from([key]))
    }

    /// Follows links only as far as they stay inside the mirror.
    pub fn read(&self, path: &RelPath) -> Result<Vec<u8>, MirrorError> {
        let path = Utf8Path::new(path.as_str());
        let real =
            self.root().join(path).canonicalize_utf8().map_err(MirrorError::reading(path))?;
        if !real.starts_with(&self.shared.base) {
            return Err(MirrorError::Outside(path.to_owned()));
        }
        let mut bytes = Vec::new();
        let read = disk::open_regular(&real).and_then(|mut file| file.read_to_end(&mut bytes));
        read.map_err(MirrorError::reading(path))?;
        Ok(bytes)
    }

    /// The folder of the tree called `name`, which holds its root and what lies beside that.
    pub fn tree_base(&self, name: &str) -> Utf8PathBuf {
        let names = self.shared.sandbox.path().iter().chain(["trees", name]);
        names.filter(|it| !it.is_empty()).collect()
    }

    /// Of the paths and contents of all files with this name.
    pub fn digest_of_all(&self, name: &str) -> Digest {
        let spec = self.shared.spec.read();
        let keys = spec.nodes().keys().filter(|key| key.file_name() == Some(name));
        let files = keys.map(|key| (key, std::fs::read(self.shared.base.join(key)).ok()));
        Digest::of_content(format!("{:?}", Vec::from_iter(files)).as_bytes())
    }

    /// Of all that builds have written among the sources.
    pub fn digest_of_products(&self) -> Digest {
        let describe = |(path, entry): (&Utf8PathBuf, &SpecEntry)| match entry {
            SpecEntry::File { mode, content } => format!("{path:?} {mode:?} {}", content.digest),
            other => format!("{path:?} {other:?}"),
        };
        Digest::of_content(String::from_iter(self.products.read().iter().map(describe)).as_bytes())
    }

    /// The path from the project's root that an absolute path in a working copy stands for.
    pub fn in_project(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let from_base: Utf8PathBuf =
            path.strip_prefix(self.tree_base("")).ok()?.iter().skip(1).collect();
        Some(paths::relative(self.root(), &self.shared.base.join(from_base)))
    }

    /// What other processes have opened in the trees so far: everything, if any may have gone unseen.
    pub fn opened(&self) -> Opened {
        self.shared.open_log.opened(&self.shared.spec.read())
    }

    /// A kept build does not read its files again, so what it has opened is kept with it, in `state`.
    pub fn recall_opened(&self, state: &Utf8Path) {
        self.shared.open_log.recall(state.join("opened/by-builds"));
    }

    /// Whether the path lies anywhere in the sandbox.
    pub fn is_in_the_sandbox(&self, path: &Utf8Path) -> bool {
        path.starts_with(self.shared.sandbox.path())
    }

    pub(super) fn open_log(&self) -> &OpenLog {
        &self.shared.open_log
    }

    pub(super) fn base(&self) -> &Utf8Path {
        &self.shared.base
    }

    pub(super) fn spec(&self) -> TreeSpec {
        self.shared.spec.read().clone()
    }
}
