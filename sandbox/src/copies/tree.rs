//! A working copy of the mirror that notices writes and can be restored.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::RelPath;
use parking_lot::Mutex;

use super::replica::Replica;
use super::{Mirror, Reader, products};
use crate::host::WriteWatch;
use crate::spec::{Content, TreeSpec};
use crate::{MirrorError, disk};

/// Files that a tree holds in place of the mirror's, or besides them.
pub type Overlay = BTreeMap<RelPath, Vec<u8>>;

/// Symbolic links that a tree holds besides the mirror's files, with their targets.
pub type Links = BTreeMap<RelPath, Utf8PathBuf>;

/// A restore repeats until it has seen no write, its own included, or this many times.
const RESTORE_PASSES: usize = 3;

/// A kept working copy of the mirror, with some files replaced.
///
/// A file that already has the right content keeps its modification time. Any other gets the
/// current time, so that a build tool never mistakes it for what it compiled before.
#[derive(Debug)]
pub struct Tree {
    mirror: Mirror,
    base: Utf8PathBuf,
    root: Utf8PathBuf,
    overlay: Contents,
    links: Links,
    state: Mutex<State>,
    watch: Option<WriteWatch>,
    /// Set when a comparison finds a difference, or the watch may have missed one.
    is_suspect: AtomicBool,
}

type Contents = Vec<(RelPath, Content)>;

#[derive(Debug)]
struct State {
    replica: Replica,
    spec: TreeSpec,
}

impl Mirror {
    /// The working copy called `name`, brought up to date. Keep one [`Tree`] for a name at a time.
    pub fn tree(&self, name: &str, overlay: Overlay) -> Result<Tree, MirrorError> {
        if Utf8Path::new(name).file_name() != Some(name) {
            return Err(MirrorError::TreeName(name.to_owned()));
        }
        let trees = self.tree_base("");
        disk::make_folder(&trees).map_err(MirrorError::writing(&trees))?;
        let mut replica = Replica::new(trees.join(name), self.root(), &self.nest());
        let (overlay, links) = (contents(overlay), Links::new());
        let spec = overlaid(self, &overlay, &links)?;
        // What a build wrote here is about to be pruned, and only new files make it write again.
        let marker = products_marker(&replica);
        let base = replica.base.clone();
        self.open_log().overlooking(&base, &spec, || {
            for path in [&base, &marker].into_iter().filter(|_| marker.exists()) {
                disk::remove(path.as_std_path()).map_err(MirrorError::writing(path))?;
            }
            replica.update(&spec)
        })?;
        let root = replica.path(spec.nest());
        let state = Mutex::new(State { replica, spec });
        let is_suspect = AtomicBool::new(false);
        Ok(Tree {
            mirror: self.clone(),
            base,
            root,
            overlay,
            links,
            state,
            watch: None,
            is_suspect,
        })
    }
}

impl Tree {
    /// The copy of the project's root.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Says whose the opens in this tree are from now on, for [`Mirror::opened`].
    pub fn set_reader(&self, reader: Reader) {
        self.mirror.open_log().set_reader(&self.base, reader);
    }

    /// Writes only the files in which the two overlays differ. What a build left behind stays.
    pub fn set_overlay(&mut self, overlay: Overlay) -> Result<(), MirrorError> {
        self.rearrange(contents(overlay))
    }

    /// A link gives way to whatever else has its path.
    pub fn set_links(&mut self, links: Links) -> Result<(), MirrorError> {
        self.links = links;
        self.rearrange(self.overlay.clone())
    }

    /// Runs a build. What that writes here then belongs to every tree of the mirror, even in place
    /// of an overlay's file, until the run ends.
    pub fn keeping_products<T>(&mut self, build: impl FnOnce() -> T) -> Result<T, MirrorError> {
        let State { replica, spec } = self.state.get_mut();
        // Made first, since mutare may be killed during the build.
        let marker = products_marker(replica);
        std::fs::write(&marker, "").map_err(MirrorError::writing(&marker))?;
        let built = build();
        let found = self
            .mirror
            .open_log()
            .overlooking(&self.base, spec, || products::find(replica, spec))?;
        found.iter().for_each(|(key, node)| spec.offer(key, node.clone()));
        let mut known = self.mirror.products.write();
        known.extend(found);
        if known.is_empty() {
            disk::remove(marker.as_std_path()).map_err(MirrorError::writing(&marker))?;
        }
        Ok(built)
    }

    /// Writes to `folder` all in which the tree differs from the mirror.
    pub fn save_changes(&self, folder: &Utf8Path) -> Result<(), MirrorError> {
        let (spec, mirror) = (overlaid(&self.mirror, &self.overlay, &self.links)?, &self.mirror);
        disk::empty_folder(folder).map_err(MirrorError::writing(folder))?;
        Replica::new(folder.to_owned(), mirror.root(), spec.nest())
            .update_only(&spec, &spec.differences(&mirror.spec()))
    }

    fn rearrange(&mut self, overlay: Contents) -> Result<(), MirrorError> {
        let spec = overlaid(&self.mirror, &overlay, &self.links)?;
        if self.watch.as_ref().is_some_and(WriteWatch::has_events) {
            self.is_suspect.store(true, Ordering::SeqCst);
        }
        let state = self.state.get_mut();
        let update = || state.replica.update_only(&spec, &spec.differences(&state.spec));
        self.mirror.open_log().overlooking(&self.base, &spec, update)?;
        state.spec = spec;
        self.overlay = overlay;
        if let Some(watch) = &self.watch {
            watch.clear();
            self.renew(watch, &self.state.lock());
        }
        Ok(())
    }

    /// Makes [`Self::is_disturbed`] cheap, where the kernel can report writes. Call it while
    /// nothing runs in the tree.
    pub fn watch(&mut self) {
        let state = self.state.get_mut();
        let folders = state.spec.folders().map(|key| state.replica.path(key));
        let watch = WriteWatch::start().and_then(|watch| watch.add(folders).map(|()| watch));
        if let Err(error) = &watch {
            tracing::info!("scanning {:?} after each test: {error}", self.root);
        }
        self.watch = watch.ok();
        let State { replica, spec } = state;
        if !self.mirror.open_log().overlooking(&self.base, spec, || replica.matches(spec)) {
            self.is_suspect.store(true, Ordering::SeqCst);
        }
    }

    /// Whether anything has written to the tree. Once true, it stays so until [`Self::restore`].
    /// Costs one system call with a watch, and a scan of the tree without.
    pub fn is_disturbed(&self) -> bool {
        if self.is_suspect.load(Ordering::SeqCst) {
            return true;
        }
        if let Some(watch) = &self.watch {
            return watch.has_events();
        }
        let State { replica, spec } = &mut *self.state.lock();
        let differs = !replica.matches(spec);
        self.is_suspect.fetch_or(differs, Ordering::SeqCst);
        differs
    }

    /// Goes back to the mirror and the overlay.
    pub fn restore(&self) -> Result<(), MirrorError> {
        let mut state = self.state.lock();
        state.spec = overlaid(&self.mirror, &self.overlay, &self.links)?;
        // Events are cleared before a pass and never after, so that no write goes unseen.
        for _ in 0..RESTORE_PASSES {
            self.is_suspect.store(true, Ordering::SeqCst);
            self.watch.iter().for_each(WriteWatch::clear);
            let State { replica, spec } = &mut *state;
            self.mirror.open_log().overlooking(&self.base, spec, || replica.update(spec))?;
            self.is_suspect.store(false, Ordering::SeqCst);
            let Some(watch) = &self.watch else { break };
            self.renew(watch, &state);
            if !watch.has_events() {
                break;
            }
        }
        Ok(())
    }

    /// A folder that was made anew has lost its watch.
    fn renew(&self, watch: &WriteWatch, state: &State) {
        if watch.add(state.spec.folders().map(|key| state.replica.path(key))).is_err() {
            self.is_suspect.store(true, Ordering::SeqCst);
        }
    }
}

fn contents(overlay: Overlay) -> Contents {
    overlay.into_iter().map(|(path, bytes)| (path, Content::of(bytes))).collect()
}

/// A file that exists while the tree may hold something that a build wrote.
fn products_marker(replica: &Replica) -> Utf8PathBuf {
    format!("{}.has-products", replica.base).into()
}

fn overlaid(mirror: &Mirror, overlay: &Contents, links: &Links) -> Result<TreeSpec, MirrorError> {
    let mut spec = mirror.spec();
    for (path, content) in overlay {
        spec.put(path.as_str().into(), content.clone())?;
    }
    let products = mirror.products.read();
    products.iter().for_each(|(key, node)| spec.offer(key, node.clone()));
    links.iter().for_each(|(path, target)| spec.offer_link(path.as_str().into(), target));
    Ok(spec)
}
