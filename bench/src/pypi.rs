//! A Python package with its tests, and an environment to run them in.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;

use crate::process;
use crate::subject::Subject;
use crate::temporary::Temporary;

pub(crate) struct Package {
    pub(crate) subject: Subject,
    bin: Utf8PathBuf,
    _folder: Temporary,
}

impl Package {
    /// Has pip fetch the source archive, so that the user's registry settings apply.
    pub(crate) fn obtain(requirement: &str, dependencies: &[String]) -> Result<Self> {
        let (name, _) = requirement
            .split_once("==")
            .with_context(|| format!("the package {requirement:?} is not NAME==VERSION"))?;
        let temporary = Temporary::new()?;
        let folder = &*temporary;
        let bin = folder.join("environment/bin");
        process::time(process::command("python3", folder).args(["-m", "venv", "environment"]))?;
        let pip = || process::command(bin.join("pip"), folder);
        if !dependencies.is_empty() {
            process::time(pip().args(["install", "--"]).args(dependencies))?;
        }
        let download = ["download", "--no-deps", "--dest=archive", "--no-binary", name, "--"];
        process::time(pip().args(download).arg(requirement))?;
        let archive =
            folder.join("archive").read_dir()?.next().context("pip fetched nothing")??;
        let source = folder.join("source");
        fs::create_dir(&source)?;
        let mut tar = process::command("tar", &source);
        process::time(tar.args(["--strip-components=1", "-xf"]).arg(archive.path()))?;
        Ok(Self { subject: Subject::of_folder(requirement, &source)?, bin, _folder: temporary })
    }

    /// Makes `python` and `pytest` the environment's.
    pub(crate) fn activate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("PATH", format!("{}:{}", self.bin, env::var("PATH").unwrap_or_default()))
    }
}
