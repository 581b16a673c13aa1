//! Any language, as lines of text, through the project's own commands.

#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod items;
mod line;
mod links;
mod operators;
mod project;
mod scan;
mod settings;
mod shell;
mod survey;
#[cfg(test)]
mod tests;

use camino::Utf8Path;
use mutare_language::{Language, LanguageError, Project};
use mutare_sandbox::Supervisor;
use mutare_schema::BuildOptions;

pub use self::settings::TextSettings;

pub struct Text;

impl Language for Text {
    fn name(&self) -> &'static str {
        "text"
    }

    fn marker(&self) -> Option<&'static str> {
        None
    }

    fn is_chosen_by(&self, options: &BuildOptions) -> bool {
        TextSettings::are_in(options)
    }

    fn operators(&self) -> &'static [&'static str] {
        &operators::NAMES
    }

    /// `dir` is the root itself.
    fn open(
        &self,
        dir: &Utf8Path,
        options: &BuildOptions,
        _: &Supervisor,
    ) -> Result<Box<dyn Project>, LanguageError> {
        Ok(Box::new(project::TextProject::new(dir, options)?))
    }
}
