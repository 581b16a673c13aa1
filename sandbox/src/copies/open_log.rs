//! Which of the project's files and folders other processes have opened, in any tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use crate::host::OpenNotice;
use crate::paths;
use crate::spec::TreeSpec;

/// The kernel keeps 16,384 events, which no build makes in this time.
const DRAIN_EVERY: Duration = Duration::from_millis(20);

/// What runs in a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reader {
    /// A build, or a start that all tests share.
    #[default]
    Build,
    Tests,
}

/// Paths from the project's root.
#[derive(Clone, Debug, Default)]
pub struct Opened {
    pub by_builds: BTreeSet<Utf8PathBuf>,
    pub by_tests: BTreeSet<Utf8PathBuf>,
}

#[derive(Debug)]
pub(super) struct OpenLog(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// `None` once anything may have gone unseen.
    notice: Option<OpenNotice>,
    /// The way from a tree's base down to the project's root.
    nest: Utf8PathBuf,
    /// For each of the notice's numbers, the base of a tree and a folder below that.
    folders: HashMap<i32, (Utf8PathBuf, Utf8PathBuf)>,
    /// By the base of a tree.
    readers: HashMap<Utf8PathBuf, Reader>,
    /// The trees that mutare itself is reading.
    muted: BTreeSet<Utf8PathBuf>,
    opened: Opened,
    /// Where `opened.by_builds` is kept between runs.
    memory: Option<Utf8PathBuf>,
}

impl OpenLog {
    pub(super) fn start(nest: &Utf8Path) -> Self {
        let state =
            State { notice: OpenNotice::start().ok(), nest: nest.into(), ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let weak = Arc::downgrade(&state);
        thread::spawn(move || {
            while weak.upgrade().map(|state| state.lock().drain()).is_some() {
                thread::sleep(DRAIN_EVERY);
            }
        });
        Self(state)
    }

    pub(super) fn recall(&self, memory: Utf8PathBuf) {
        let (mut state, kept) = (self.0.lock(), fs::read_to_string(&memory).unwrap_or_default());
        state.opened.by_builds.extend(kept.split_terminator('\0').map(Into::into));
        state.memory = Some(memory);
    }

    /// `all` is what the project holds.
    pub(super) fn save(&self, all: &TreeSpec) {
        let text = String::from_iter(self.opened(all).by_builds.iter().map(|it| format!("{it}\0")));
        if let Some(memory) = &self.0.lock().memory {
            // A disk that refuses this refuses the seal too, and the build is then made anew.
            let _ = memory.parent().map(fs::create_dir_all);
            let _ = fs::write(memory, text);
        }
    }

    pub(super) fn opened(&self, all: &TreeSpec) -> Opened {
        let mut state = self.0.lock();
        state.drain();
        if state.notice.is_some() {
            return state.opened.clone();
        }
        let all =
            BTreeSet::from_iter(all.nodes().keys().map(|key| paths::relative(all.nest(), key)));
        Opened { by_builds: all.clone(), by_tests: all }
    }

    pub(super) fn set_reader(&self, base: &Utf8Path, reader: Reader) {
        let mut state = self.0.lock();
        state.drain();
        state.readers.insert(base.to_owned(), reader);
    }

    /// Does `work` unseen, and then watches the folders of `spec` below `base`, which may be new.
    pub(super) fn overlooking<T>(
        &self,
        base: &Utf8Path,
        spec: &TreeSpec,
        work: impl FnOnce() -> T,
    ) -> T {
        let result = self.unseen(base, work);
        self.watch(base, spec.folders().map(AsRef::as_ref));
        result
    }

    pub(super) fn unseen<T>(&self, base: &Utf8Path, work: impl FnOnce() -> T) -> T {
        let mut state = self.0.lock();
        state.drain();
        state.muted.insert(base.to_owned());
        drop(state);
        let result = work();
        let mut state = self.0.lock();
        state.drain();
        state.muted.remove(base);
        result
    }

    pub(super) fn watch<'a>(&self, base: &Utf8Path, folders: impl Iterator<Item = &'a Utf8Path>) {
        let mut state = self.0.lock();
        for key in folders {
            match state.notice.as_ref().map(|notice| notice.add(&base.join(key))) {
                Some(Ok(number)) => {
                    state.folders.insert(number, (base.to_owned(), key.to_owned()));
                }
                // A build has removed the folder.
                Some(Err(error)) if error.kind() == std::io::ErrorKind::NotFound => {}
                _ => state.notice = None,
            }
        }
    }
}

impl State {
    fn drain(&mut self) {
        let Self { notice, folders, readers, muted, opened, nest, .. } = self;
        let mut note = |number, name: &str| {
            let Some((base, folder)) = folders.get(&number) else { return };
            let path = || paths::relative(nest, &folder.join(name));
            match readers.get(base) {
                _ if muted.contains(base) => false,
                Some(Reader::Tests) => opened.by_tests.insert(path()),
                Some(Reader::Build) | None => opened.by_builds.insert(path()),
            };
        };
        notice.take_if(|notice| notice.drain(&mut note).is_err());
    }
}
