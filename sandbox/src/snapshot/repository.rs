//! A `.git` of the sandbox's own, for builds and tests that ask which commit they are.
//!
//! The stand-in has the user's `HEAD`, references and index, and borrows the objects. It has no
//! remotes and no hooks, and whatever git writes stays in the copy.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Snapshot, git};
use crate::paths;
use crate::spec::{Content, TreeSpec};

impl Snapshot {
    /// The same [files](Self::files), with a stand-in for the repository around them, if any.
    pub fn with_repository(&self) -> Self {
        if !git::is_in_a_repository(&self.root) {
            return self.clone();
        }
        match self.spec_with_repository() {
            Ok(spec) => Self { spec: Arc::new(spec), ..self.clone() },
            Err(cause) => {
                tracing::warn!("the sandbox has no .git: {cause:?}");
                self.clone()
            }
        }
    }

    fn spec_with_repository(&self) -> Result<TreeSpec, String> {
        let (top, files) = read(&self.root)?;
        let folder = paths::relative(&self.root, &top).join(".git");
        let mut spec = TreeSpec::clone(&self.spec);
        spec.rise(&self.root, paths::climb(&folder));
        for (name, bytes) in files {
            spec.put(&folder.join(name), Content::of(bytes)).map_err(|error| error.to_string())?;
        }
        Ok(spec)
    }
}

type Files = Vec<(String, Vec<u8>)>;

/// The top of the work tree, and what its stand-in `.git` holds.
fn read(root: &Utf8Path) -> Result<(Utf8PathBuf, Files), String> {
    let ask = |question: &str| {
        let answer = git::ask(root, &question.split(' ').collect::<Vec<_>>())?;
        Ok::<_, String>(String::from_utf8_lossy(&answer).into_owned())
    };
    let places = ask("rev-parse --show-object-format --show-toplevel --git-path objects \
         --git-path index --git-path shallow --git-path logs/HEAD --shared-index-path")?;
    let places: Vec<&str> = places.lines().collect();
    let [hash, top, objects, index, shallow, log, shared_index @ ..] = &places[..] else {
        return Err(format!("git rev-parse printed {places:?}"));
    };
    // Each of these fails when there is nothing to print.
    let [references, branch, commit] =
        ["show-ref", "symbolic-ref --quiet HEAD", "rev-parse --verify --quiet HEAD"].map(ask);

    let config = match *hash {
        "sha1" => "[core]\nrepositoryformatversion = 0\n".to_owned(),
        _ => format!("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {hash}\n"),
    };
    let head = branch.as_ref().map(|branch| format!("ref: {branch}")).or(commit.clone())?;
    let written = [
        ("HEAD", head),
        ("config", config),
        ("objects/info/alternates", format!("{}\n", root.join(objects))),
        ("packed-refs", references.unwrap_or_default()),
        ("refs/.keep", String::new()),
    ];
    let mut files: Files = written.map(|(name, text)| (name.to_owned(), text.into())).into();
    // Build scripts follow `HEAD` to this file by hand.
    if let (Ok(branch), Ok(commit)) = (branch, commit) {
        files.push((branch.trim_end().to_owned(), commit.into()));
    }
    let shared = shared_index.iter().filter_map(|path| Some((path.rsplit('/').next()?, path)));
    let copied = [("index", index), ("shallow", shallow), ("logs/HEAD", log)].into_iter();
    for (name, path) in copied.chain(shared) {
        files.extend(std::fs::read(root.join(path)).map(|bytes| (name.to_owned(), bytes)));
    }
    Ok((top.into(), files))
}
