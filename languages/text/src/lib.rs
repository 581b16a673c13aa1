//! Any language, as a syntax tree or as lines of text, through the project's own commands.

mod found;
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
mod tree;

use mutare_language::{ChosenBy, Language};

pub use self::settings::TextSettings;

pub const TEXT: Language = Language {
    name: "text",
    chosen_by: ChosenBy::Options(TextSettings::are_in),
    sources: &[],
    operators: || &operators::NAMES,
    open: |dir, options, _| Ok(Box::new(project::TextProject::new(dir, options)?)),
    bundles: None,
};
