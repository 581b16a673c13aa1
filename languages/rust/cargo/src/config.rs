//! Cargo's configuration in a folder, as Cargo has merged it from all files and their includes.

use std::env;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::{Cfg, Platform};
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{ProcessGroup, normalise_path};
use serde_json::Value;

use crate::plain_cargo::plain_cargo;

const UNSTABLE: &str = "-Zunstable-options";

/// The values may hold a registry's token, so no message may show them.
#[derive(Clone)]
pub(crate) struct Config {
    dir: Utf8PathBuf,
    values: Value,
    /// A line for each value, which ends in a comment that names its file.
    origins: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    Stable,
    Nightly,
}

impl Config {
    pub(crate) fn ask(dir: &Utf8Path, group: &mut ProcessGroup) -> Result<Self, LanguageError> {
        let mut get = |form| {
            let mut cargo = plain_cargo(dir);
            // Cargo has no stable way to tell this.
            cargo.args([UNSTABLE, "-Zallow-features=unstable-options", "config", "get", form]);
            cargo.env("RUSTC_BOOTSTRAP", "1");
            tool::succeed(group, &mut cargo, LanguageError::BadProject)
        };
        let values: Value = serde_json::from_str(&get("--format=json")?)
            .map_err(|error| LanguageError::BadProject(format!("`cargo config get`: {error}")))?;
        let is_empty = values.as_object().is_none_or(|table| table.is_empty());
        let origins = if is_empty { String::new() } else { get("--show-origin")? };
        Ok(Self { dir: dir.to_owned(), values, origins })
    }

    /// The value of a key such as `["build", "target"]`, or of the variable that overrides it.
    pub(crate) fn get(&self, key: &[&str]) -> Value {
        let variable = format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"));
        env::var(variable).map_or_else(|_| self.in_files(key).clone(), Value::from)
    }

    pub(crate) fn in_files(&self, key: &[&str]) -> &Value {
        key.iter().fold(&self.values, |table, name| &table[name])
    }

    /// Lets Cargo take an unstable option. That wakes the `[unstable]` table, which a stable Cargo
    /// ignores, so there its flags are turned off.
    pub(crate) fn allow_unstable_options(&self, cargo: &mut Command, channel: Channel) {
        cargo.arg(UNSTABLE).env("RUSTC_BOOTSTRAP", "1");
        for (name, value) in self.values["unstable"].as_object().into_iter().flatten() {
            if name == "allow-features" {
                let allowed = Vec::from_iter(strings(value).chain(["unstable-options"]));
                cargo.arg(format!("-Zallow-features={}", allowed.join(",")));
            } else if channel == Channel::Stable && value.is_boolean() {
                cargo.arg(format!("--config=unstable.{name}=false"));
            }
        }
    }

    /// A program under `[build]`, such as `rustc-wrapper`, which `RUSTC_WRAPPER` overrides.
    pub(crate) fn program(&self, name: &str) -> Option<Utf8PathBuf> {
        let variable = env::var(name.to_uppercase().replace('-', "_"));
        let value = variable.map_or_else(|_| self.get(&["build", name]), Value::from);
        value.as_str().filter(|it| !it.is_empty()).map(|it| self.program_at(it, it))
    }

    /// The words that come before a test executable. `cfgs` gives what `rustc --print cfg` does.
    pub(crate) fn runner(
        &self,
        target: &str,
        cfgs: impl FnOnce() -> Result<String, LanguageError>,
    ) -> Result<Vec<String>, LanguageError> {
        let mut runner = self.get(&["target", target, "runner"]);
        let tables = self.values["target"].as_object().into_iter().flatten();
        let conditional: Vec<_> =
            tables.filter(|(key, it)| key.starts_with("cfg(") && !it["runner"].is_null()).collect();
        if runner.is_null() && !conditional.is_empty() {
            let cfgs: Vec<Cfg> = cfgs()?.lines().filter_map(|line| line.parse().ok()).collect();
            let holds =
                |key: &str| key.parse::<Platform>().is_ok_and(|it| it.matches(target, &cfgs));
            let found = conditional.into_iter().find(|(key, _)| holds(key));
            runner = found.map(|(_, table)| table["runner"].clone()).unwrap_or_default();
        }
        let written = strings(&runner).next().unwrap_or_default();
        let mut words: Vec<_> = match runner.as_str() {
            Some(line) => line.split_whitespace().map(str::to_owned).collect(),
            None => strings(&runner).map(str::to_owned).collect(),
        };
        if let Some(program) = words.first_mut() {
            *program = self.program_at(program, written).into();
        }
        Ok(words)
    }

    /// The folders of vendored sources, each with the key that names it.
    pub(crate) fn vendored(&self) -> Vec<(String, Utf8PathBuf)> {
        let sources = self.values["source"].as_object().into_iter().flatten();
        let folders = sources.flat_map(|(name, source)| {
            ["directory", "local-registry"].into_iter().filter_map(move |kind| {
                let (name, path) = (toml::Value::from(name.as_str()), source[kind].as_str()?);
                Some((format!("source.{name}.{kind}"), self.path(path, path)))
            })
        });
        folders.collect()
    }

    /// The folders that take a dependency's place, by `[patch]` or `paths`.
    pub(crate) fn overrides(&self) -> Vec<Utf8PathBuf> {
        let registries = self.values["patch"].as_object().into_iter().flat_map(|it| it.values());
        let patches = registries.filter_map(Value::as_object).flat_map(|it| it.values());
        let paths =
            patches.filter_map(|it| it["path"].as_str()).chain(strings(&self.values["paths"]));
        paths.map(|path| self.path(path, path)).collect()
    }

    /// The names under `[env]`, each with the file that gives its value.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &Utf8Path)> {
        self.origins.lines().filter_map(|line| {
            let name = line.strip_prefix("env.")?.split([' ', '.']).next()?;
            Some((name.trim_matches('"'), line.rsplit_once(" # ")?.1.into()))
        })
    }

    /// A bare name is looked for on `PATH`.
    fn program_at(&self, program: &str, written: &str) -> Utf8PathBuf {
        if program.contains('/') { self.path(program, written) } else { program.into() }
    }

    /// A path that is part of the value `written`. It starts beside the `.cargo` folder that holds
    /// the value, or for a variable in the current folder.
    fn path(&self, path: &str, written: &str) -> Utf8PathBuf {
        let quoted = toml::Value::from(written).to_string();
        let origin =
            self.origins.lines().find_map(|line| line.split_once(&quoted)?.1.split_once("# "));
        let base = origin.and_then(|(_, file)| Utf8Path::new(file).ancestors().nth(2));
        normalise_path(&base.unwrap_or(&self.dir).join(path))
    }
}

/// A string, or the strings of an array.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter_map(Value::as_str)
}
