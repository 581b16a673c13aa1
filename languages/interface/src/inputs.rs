//! What builds and tests take from their machine, and the state that it is in now.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Accesses, Mirror, relative_path, resolve_path};
use mutare_schema::{Digest, Input, names_a_secret};
use parking_lot::Mutex;

use crate::environment::{is_set_anew, of_the_machine};
use crate::{ChosenBy, Language, ProjectPaths};

/// The kernel makes these up as they are read.
const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];
/// A larger file is not worth reading to save some tests.
const MOST_BYTES: u64 = 1 << 30;

/// Clones share what they have read.
#[derive(Clone)]
pub struct Inputs {
    mirror: Mirror,
    paths: ProjectPaths,
    /// How the names of the language's source files end.
    sources: &'static [&'static str],
    /// The name of the files of which the language's tool makes variables for a test.
    manifest: Option<&'static str>,
    states: Arc<Mutex<HashMap<Input, Option<Digest>>>>,
}

impl Inputs {
    pub fn new(mirror: Mirror, paths: ProjectPaths, language: &Language) -> Self {
        let manifest = match language.chosen_by {
            ChosenBy::File(name) => Some(name),
            ChosenBy::Options(_) => None,
        };
        Self { mirror, paths, sources: language.sources, manifest, states: Arc::default() }
    }

    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.sources.iter().any(|end| path.ends_with(end))
    }

    /// The files and variables that a run wanted.
    pub fn of(&self, accesses: &Accesses) -> Vec<Input> {
        let Accesses { opened, found, missing, listed, asked, .. } = accesses;
        let is_an_entry = |path: &Utf8Path| path.parent().is_some_and(|it| listed.contains(it));
        // The way to the sandbox and to the project differs between machines, and is always there.
        let leads_here = |path: &Utf8Path| {
            [self.mirror.root(), &self.paths.root].iter().any(|it| it.starts_with(path))
        };
        let looked_at =
            found.union(missing).filter(|it| !leads_here(it)).filter_map(|path| match is_an_entry(
                path,
            ) {
                true => self.name(path).map(Input::Entry),
                false => self.name(path).map(Input::Presence),
            });
        let read = opened.iter().filter_map(|path| self.name(path).map(Input::File));
        let listed = listed.iter().filter_map(|path| self.name(path).map(Input::Listing));
        let asked = asked.iter().filter(|name| !is_set_anew(name)).cloned().map(Input::Variable);
        // A shell or an interpreter copies all variables as it starts.
        let copied = accesses.has_children.then_some(Input::Environment);
        looked_at.chain(read).chain(listed).chain(asked).chain(copied).collect()
    }

    /// For a path from the project's root, which some process has opened.
    pub fn of_opened(&self, path: &Utf8Path) -> Input {
        match self.place(path.as_str()).is_dir() {
            true => Input::Listing(path.to_string()),
            false => Input::File(path.to_string()),
        }
    }

    /// The variables that are set, and that these texts or files of the project name. No log
    /// shows which of them a program uses that has copied them all.
    pub fn variables_named<'a>(
        &self,
        texts: impl Iterator<Item = &'a String>,
        among: impl Iterator<Item = &'a Input>,
    ) -> BTreeSet<Input> {
        let set = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let set: HashMap<_, _> =
            set.filter(|it| !is_set_anew(it)).map(|it| (it.clone().into_bytes(), it)).collect();
        let files = among.filter_map(|input| match input {
            Input::File(path) if !path.starts_with('/') => fs::read(self.place(path)).ok(),
            _ => None,
        });
        let mut named = BTreeSet::new();
        for bytes in files.chain(texts.map(|it| it.clone().into_bytes())) {
            let words = bytes.split(|it| !it.is_ascii_alphanumeric() && *it != b'_');
            named.extend(words.filter_map(|word| set.get(word)).cloned().map(Input::Variable));
        }
        named
    }

    /// `None` if no digest may stand for the input.
    pub fn state(&self, input: &Input) -> Option<Digest> {
        let known = self.states.lock().get(input).copied();
        known.unwrap_or_else(|| {
            let state = self.read(input).map(|bytes| Digest::of_content(&bytes));
            *self.states.lock().entry(input.clone()).or_insert(state)
        })
    }

    fn read(&self, input: &Input) -> Option<Vec<u8>> {
        match input {
            Input::File(path) => match self.place(path).metadata() {
                Ok(it) if it.len() > MOST_BYTES => None,
                Ok(it) if it.is_file() => {
                    let digest = fs::File::open(self.place(path)).and_then(Digest::of_reader);
                    Some([&self.presence(path)[..], digest.ok()?.as_bytes()].concat())
                }
                _ => Some(self.presence(path)),
            },
            Input::Presence(path) | Input::Entry(path) => Some(self.presence(path)),
            Input::Listing(path) => Some(names_in(&self.place(path), |_| true)),
            Input::DataListing(path) => Some(names_in(&self.place(path), |it| self.holds_data(it))),
            Input::Variable(name) => match env::var_os(name) {
                None => Some(Vec::new()),
                // A digest would let anyone who reads the store test guesses.
                Some(value) if may_be_secret(name, &value) => None,
                Some(value) => Some([b"=", value.as_bytes()].concat()),
            },
            Input::Environment => {
                let mut all = of_the_machine();
                all.retain(|name, value| !may_be_secret(&name.to_string_lossy(), value));
                tracing::debug!("the variables that count as a whole: {:?}", all.keys());
                let manifests = self.manifest.map(|it| self.mirror.digest_of_all(it));
                Some(format!("{all:?} {manifests:?}").into_bytes())
            }
            Input::Service(_) | Input::Unlogged => None,
        }
    }

    fn presence(&self, path: &str) -> Vec<u8> {
        let link = self.place(path).read_link().ok();
        let file = self.place(path).metadata().ok().map(|it| {
            it.is_file().then(|| (it.len(), it.permissions().mode() & 0o100)).ok_or(it.is_dir())
        });
        format!("{link:?} {file:?}").into_bytes()
    }

    fn holds_data(&self, path: &Utf8Path) -> bool {
        match path.read_dir_utf8() {
            Ok(_) if path.is_symlink() => true,
            Ok(entries) => entries.flatten().any(|it| self.holds_data(it.path())),
            Err(_) => !self.is_source(path.as_str()),
        }
    }

    /// `None` for what is mutare's own, or no file.
    fn name(&self, path: &Utf8Path) -> Option<String> {
        if let Some(inside) = self.mirror.in_project(path) {
            return Some(inside.into_string());
        }
        if self.paths.in_place.iter().any(|folder| path.starts_with(folder)) {
            return Some(relative_path(&self.paths.root, path).into_string());
        }
        if self.mirror.is_in_the_sandbox(path) {
            // A build may link to the project's folders, as Mix does to `priv`.
            return self.name(&resolve_path(path).ok().filter(|it| it != path)?);
        }
        (!NOT_FILES.iter().any(|it| path.starts_with(it))).then(|| path.to_string())
    }

    fn place(&self, path: &str) -> Utf8PathBuf {
        let own = self.paths.root.join(path);
        let is_in_place = self.paths.in_place.iter().any(|folder| own.starts_with(folder));
        if is_in_place { own } else { self.mirror.root().join(path) }
    }
}

fn may_be_secret(name: &str, value: &OsStr) -> bool {
    const WORDS: &str =
        "AUTH CERT COOKIE CREDENTIALS CREDS DSN PASS PASSPHRASE PAT PIN PRIVATE PW SALT";
    let (name, value) = (name.to_uppercase(), value.to_string_lossy().to_uppercase());
    names_a_secret(&name)
        || name.split('_').any(|word| WORDS.split(' ').any(|it| it == word))
        || ["@", "KEY=", "PASSWORD", "PWD=", "SECRET=", "SIG=", "TOKEN="]
            .iter()
            .any(|it| value.contains(it))
}

fn names_in(folder: &Utf8Path, counts: impl Fn(&Utf8Path) -> bool) -> Vec<u8> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let names = entries.filter(|it| counts(it.path())).map(|it| format!("{}/", it.file_name()));
    String::from_iter(BTreeSet::from_iter(names)).into_bytes()
}
