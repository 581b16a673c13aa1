//! The crates that are measured, and throwaway copies of them.

use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Mirror, Sandbox, SandboxLocation, Snapshot, SnapshotOptions};
use mutare_schema::printable_inline;
use serde::Deserialize;

use crate::process;
use crate::temporary::Temporary;

pub(crate) struct Subject {
    name: String,
    snapshot: Snapshot,
    /// May hold the subject's files.
    _download: Option<Temporary>,
}

/// A copy that nothing has been built in, in a temporary folder of its own.
pub(crate) struct Checkout {
    sandbox: Sandbox,
    pub(crate) mirror: Mirror,
}

impl Subject {
    /// Also downloads its dependencies, so that no timing includes that.
    pub(crate) fn obtain(name: &str) -> Result<Self> {
        let scratch = Temporary::new()?;
        let folder =
            if Utf8Path::new(name).is_dir() { name.into() } else { download(name, &scratch)? };
        let subject = Self { _download: Some(scratch), ..Self::of_folder(name, &folder)? };
        process::time(&mut process::cargo(subject.checkout()?.root(), &["fetch"]))?;
        Ok(subject)
    }

    pub(crate) fn of_folder(name: &str, folder: &Utf8Path) -> Result<Self> {
        // All that was published, whatever its own ignore files say, but not cargo's marker.
        let never = vec![folder.join(".cargo-ok")];
        let survey = SnapshotOptions { include: vec!["*".into()], never, outside: Vec::new() };
        Ok(Self {
            name: name.to_owned(),
            snapshot: Snapshot::scan(folder, &survey)?,
            _download: None,
        })
    }

    pub(crate) fn checkout(&self) -> Result<Checkout> {
        let sandbox = Sandbox::open(&SandboxLocation::Fresh, &self.snapshot)?;
        Ok(Checkout { mirror: sandbox.mirror(&self.snapshot)?, sandbox })
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable_inline(&self.name))
    }
}

impl Checkout {
    pub(crate) fn root(&self) -> &Utf8Path {
        self.mirror.root()
    }

    /// A folder outside the copy that is removed with it.
    pub(crate) fn scratch(&self, name: &str) -> Result<Utf8PathBuf> {
        Ok(self.sandbox.state_dir(name)?)
    }
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    manifest_path: Utf8PathBuf,
}

/// Has cargo unpack the crate, by depending on it, so that the user's registry settings apply.
fn download(subject: &str, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let (name, version) = parse(subject)
        .with_context(|| format!("the subject {subject:?} is neither a folder nor NAME@VERSION"))?;
    let package = "[workspace]\n[package]\nname = 'downloader'\n[lib]\npath = 'lib.rs'";
    let manifest = format!("{package}\n[dependencies]\n{name} = '={version}'\n");
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("lib.rs"), "")?;
    let json = process::stdout(&mut process::cargo(folder, &["metadata", "--format-version=1"]))?;
    let Metadata { packages } = serde_json::from_slice(&json)?;
    let package = packages.iter().find(|it| it.name == name && it.version == version);
    if let Some(unpacked) = package.and_then(|package| package.manifest_path.parent()) {
        return Ok(unpacked.into());
    }
    // Cargo does not describe a dependency that has no library.
    let vendor = ["vendor", "--respect-source-config", "--versioned-dirs"];
    process::time(&mut process::cargo(folder, &vendor))?;
    let vendored = folder.join(format!("vendor/{name}-{version}"));
    ensure!(vendored.is_dir(), "{subject} is not an exact version");
    Ok(vendored)
}

fn parse(subject: &str) -> Option<(&str, &str)> {
    let is_made_of = |text: &str, marks: &str| {
        !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
    };
    let (name, version) = subject.split_once('@')?;
    (is_made_of(name, "-_") && is_made_of(version, ".-+")).then_some((name, version))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_published_subject_is_a_name_and_a_version() {
        assert_eq!(parse("a_b-c@1.0.0-rc.1"), Some(("a_b-c", "1.0.0-rc.1")));
        for bad in ["semver", "semver@", "@1.0.0", "a b@1.0.0", "a@1'"] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }
}
