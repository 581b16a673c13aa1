//! The command that tries one mutant of a report again.

use camino::Utf8Path;
use clap::{Args, Command};
use mutare_language::TEST_ARGUMENTS;
use mutare_sandbox::DEFAULT_OUT;
use mutare_schema::Manifest;

use crate::options::Subject;

/// What a run was given that its report does not hold.
pub(crate) struct RunLocation<'a> {
    pub(crate) root: Option<&'a Utf8Path>,
    pub(crate) config: Option<&'a Utf8Path>,
    pub(crate) out: Option<&'a Utf8Path>,
}

impl RunLocation<'_> {
    pub(crate) const USUAL: Self = Self { root: None, config: None, out: None };
}

/// For a POSIX shell in the current folder. A diff and thresholds change no verdict, so they are
/// left out.
pub(crate) fn command(mutant: &str, manifest: &Manifest, at: &RunLocation) -> String {
    let mut words = vec!["mutare".to_owned(), "run".to_owned()];
    words.extend(at.root.map(from_here).filter(|root| root != "."));
    words.extend(["--mutant".to_owned(), mutant.to_owned()]);

    let mut option = |name: &str, value: &str| match value.starts_with('-') {
        true => words.push(format!("--{name}={value}")),
        false => words.extend([format!("--{name}"), value.to_owned()]),
    };
    at.config.iter().for_each(|config| option("config", &from_here(config)));
    at.out.iter().filter(|it| **it != DEFAULT_OUT).for_each(|out| option("out", out.as_str()));
    manifest.policy.files.iter().for_each(|glob| option("file", glob));
    let (options, mut switches) = (&manifest.artifact.options, Vec::new());
    // An option with no flag came from the settings file, and will again.
    for flag in Subject::augment_args(Command::new("run")).get_arguments() {
        match flag.get_long().and_then(|name| options.get_key_value(name)) {
            Some((name, values)) if flag.get_action().takes_values() => {
                values.iter().for_each(|value| option(name, value));
            }
            Some((name, _)) => switches.push(format!("--{name}")),
            None => {}
        }
    }
    // Only beside `--workspace` does `--exclude` name a package.
    words.extend(options.get("exclude").map(|_| "--workspace".to_owned()));
    words.extend(switches);
    if let Some(arguments) = options.get(TEST_ARGUMENTS) {
        words.push("--".to_owned());
        words.extend_from_slice(arguments);
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(String::as_str)).expect("only a NUL cannot be quoted")
}

fn from_here(path: &Utf8Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(here).unwrap_or(path).as_str() {
        "" => ".".to_owned(),
        dashed if dashed.starts_with('-') => format!("./{dashed}"),
        path => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use mutare_schema::samples;

    use super::*;

    #[test]
    fn only_options_that_have_a_flag_are_typed_and_each_stays_one_word() {
        let mut manifest = samples::manifest(1);
        let options = [("all-features", None), ("profile", Some("-a b")), ("flagless", Some("x"))];
        let option = |(name, value): (&str, Option<&str>)| {
            (name.into(), Vec::from_iter(value.map(Into::into)))
        };
        manifest.artifact.options = options.map(option).into();
        let id = manifest.map.mutants[0].id;
        let at =
            RunLocation { root: Some("-dir".into()), config: None, out: Some(DEFAULT_OUT.into()) };
        let expected = [
            "mutare",
            "run",
            "./-dir",
            "--mutant",
            &id.short(),
            "--file",
            "src/**",
            "--profile=-a b",
            "--all-features",
        ];
        assert_eq!(shlex::split(&command(&id.short(), &manifest, &at)).unwrap(), expected);
    }
}
