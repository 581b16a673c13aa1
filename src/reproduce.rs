//! The command that tries one mutant of a report again.

use camino::Utf8Path;
use mutare_schema::{Manifest, MutantId};

use crate::options::DEFAULT_OUT;

/// The one option that is not typed under its own name.
const TEST_ARGUMENTS: &str = "test-arguments";

/// What a run was given that its report does not hold.
pub(crate) struct Whereabouts<'a> {
    pub(crate) root: &'a Utf8Path,
    pub(crate) config: Option<&'a Utf8Path>,
    pub(crate) out: &'a Utf8Path,
}

/// For a POSIX shell in the current folder. A diff and thresholds change no verdict, so they are
/// left out.
pub(crate) fn command(mutant: MutantId, manifest: &Manifest, at: &Whereabouts) -> String {
    let mut words = vec!["mutare".to_owned(), "run".to_owned()];
    words.extend(Some(from_here(at.root)).filter(|root| root != "."));
    words.extend(["--mutant".to_owned(), mutant.short()]);

    let mut option = |name: &str, value: &str| match value.starts_with('-') {
        true => words.push(format!("--{name}={value}")),
        false => words.extend([format!("--{name}"), value.to_owned()]),
    };
    at.config.iter().for_each(|config| option("config", &from_here(config)));
    if at.out != DEFAULT_OUT {
        option("out", at.out.as_str());
    }
    manifest.policy.files.iter().for_each(|glob| option("file", glob));
    let options = &manifest.artifact.options;
    for (name, values) in options.iter().filter(|(name, _)| *name != TEST_ARGUMENTS) {
        values.iter().for_each(|value| option(name, value));
    }
    let switches = options.iter().filter(|(_, values)| values.is_empty());
    words.extend(switches.map(|(name, _)| format!("--{name}")));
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
