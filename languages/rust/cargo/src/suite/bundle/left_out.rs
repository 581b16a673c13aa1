//! The planner's programs and sources of dependencies, which no bundle holds.
//!
//! A test that lacks one may skip, or fail for a mutant alone, and would not have for the planner.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutare_language::{LanguageError, Outcome};
use mutare_sandbox::places_of_a_program;
use mutare_schema::Digest;
use serde::{Deserialize, Serialize};

use crate::plain_cargo::cargo_home;

/// Digests of the names of programs, and of paths. A worker only asks whether it knows one.
#[derive(Serialize, Deserialize)]
pub(crate) struct LeftOut(BTreeSet<Digest>);

impl LeftOut {
    /// `cargos` are the paths by which tests know Cargo.
    pub(super) fn of_this_machine<'a>(cargos: impl Iterator<Item = &'a str>) -> Self {
        let entries = places_of_a_program("")
            .into_iter()
            .flat_map(|it| it.read_dir_utf8())
            .flatten()
            .flatten();
        let programs = entries.map(|it| digest(it.file_name()));
        let sources = cargo_home()
            .into_iter()
            .flat_map(|home| ["registry", "git"].map(|it| digest(home.join(it).as_str())));
        Self(programs.chain(sources).chain(cargos.map(digest)).collect())
    }

    /// Fails if the run may have gone otherwise on the planner's machine.
    pub(crate) fn check(
        &self,
        test: &str,
        Outcome { accesses, .. }: &Outcome,
    ) -> Result<(), LanguageError> {
        match accesses.missing.iter().find_map(|it| self.wanted_by(it)) {
            Some(what) => Err(LanguageError::TestDiffers(format!(
                "`{test}` needs `{what}`, which the planner had and this machine lacks"
            ))),
            None if accesses.is_partial => Err(LanguageError::NeedsCompiler),
            None => Ok(()),
        }
    }

    fn wanted_by<'a>(&self, missing: &'a Utf8Path) -> Option<&'a str> {
        let is_a_lacking_program = |name: &&str| {
            let places = places_of_a_program(name);
            places.iter().any(|it| it == missing) && !places.iter().any(|it| it.exists())
        };
        let has = |text: &str| self.0.contains(&digest(text));
        let program = missing.file_name().filter(|it| has(it)).filter(is_a_lacking_program);
        program
            .or_else(|| missing.ancestors().any(|it| has(it.as_str())).then_some(missing.as_str()))
    }
}

fn digest(text: &str) -> Digest {
    Digest::of_content(text.as_bytes())
}
