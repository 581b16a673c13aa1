//! The dependencies that the user has fetched and built, copied so that Mix need do neither.

use mutare_language::LanguageError;

use super::description::Description;
use super::mix::{Mix, empty_folder};

pub(super) fn check_fetched(project: &Description) -> Result<(), LanguageError> {
    match project.remote.iter().find(|name| !project.deps.join(name).is_dir()) {
        Some(name) => Err(LanguageError::Broken(format!(
            "the dependency `{name}` is not fetched; run `mix deps.get` in {}",
            project.root
        ))),
        None => Ok(()),
    }
}

/// Changes when the copy must be made again.
pub(super) fn stamp(project: &Description) -> u64 {
    super::stamp::of_folder(&project.deps)
}

pub(super) fn copy(project: &Description, mix: &Mix) -> Result<(), LanguageError> {
    let built = mix.build().join("lib");
    [&mix.deps(), &built].into_iter().try_for_each(|folder| empty_folder(folder))?;
    let Ok(fetched) = project.deps.read_dir_utf8() else { return Ok(()) };
    mix.copy(&project.deps.join("."), &mix.deps())?;
    for dependency in fetched.flatten() {
        let original = project.build.join("lib").join(dependency.file_name());
        if original.is_dir() {
            mix.copy(&original, &built)?;
        }
    }
    Ok(())
}
