//! What follows `--`, as the standard test harness reads it.

use std::collections::BTreeSet;
use std::num::NonZero;

use mutare_language::LanguageError;

/// These flags change only what a test executable prints.
const DISPLAY_SWITCHES: &[&str] =
    &["--no-capture", "--nocapture", "--quiet", "--show-output", "-q"];
const DISPLAY_OPTIONS: &[&str] = &["--color", "--format"];

#[derive(Clone, Debug, Default)]
pub(crate) struct TestArguments {
    filters: BTreeSet<String>,
    skipped: BTreeSet<String>,
    is_exact: bool,
    ignored: Ignored,
    threads: Option<NonZero<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ignored {
    #[default]
    LeftOut,
    Included,
    Only,
}

impl Ignored {
    pub(crate) fn flag(self) -> Option<&'static str> {
        match self {
            Self::LeftOut => None,
            Self::Included => Some("--include-ignored"),
            Self::Only => Some("--ignored"),
        }
    }
}

impl TestArguments {
    pub(super) fn parse(words: &[String]) -> Result<Self, LanguageError> {
        let refuse = LanguageError::BadTestArguments;
        let (mut parsed, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let (name, joined) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            let mut value = || {
                let value = joined.or_else(|| words.next());
                value.ok_or_else(|| refuse(format!("`{name}` needs a value")))
            };
            let ignored =
                [Ignored::Included, Ignored::Only].into_iter().find(|it| it.flag() == Some(word));
            match (name, ignored) {
                (_, Some(one)) if [Ignored::LeftOut, one].contains(&parsed.ignored) => {
                    parsed.ignored = one;
                }
                (_, Some(_)) => {
                    return Err(refuse("give `--ignored` or `--include-ignored`, not both".into()));
                }
                ("--skip", _) => drop(parsed.skipped.insert(value()?.to_owned())),
                ("--test-threads", _) => {
                    let count = value()?;
                    let bad = |_| refuse(format!("`--test-threads` is 1 or more, not `{count}`"));
                    parsed.threads = Some(count.parse().map_err(bad)?);
                }
                _ if word == "--exact" => parsed.is_exact = true,
                _ if DISPLAY_OPTIONS.contains(&name) => drop(value()?),
                _ if DISPLAY_SWITCHES.contains(&word) => {}
                _ if word.starts_with('-') => {
                    return Err(refuse(format!(
                        "`{word}` is not a filter, `--skip`, `--exact`, `--ignored`, \
                         `--include-ignored` or `--test-threads`"
                    )));
                }
                _ => drop(parsed.filters.insert(word.to_owned())),
            }
        }
        Ok(parsed)
    }

    /// All the arguments, spelled and ordered in one way.
    pub(crate) fn words(&self) -> Vec<String> {
        let threads = self.threads.map(|count| format!("--test-threads={count}"));
        self.choice().into_iter().chain(threads).collect()
    }

    /// The arguments that say which tests run.
    pub(crate) fn choice(&self) -> Vec<String> {
        let skipped = self.skipped.iter().map(|name| format!("--skip={name}"));
        let switches = self.is_exact.then_some("--exact").into_iter().chain(self.ignored.flag());
        self.filters.iter().cloned().chain(skipped).chain(switches.map(str::to_owned)).collect()
    }

    /// As [`Self::choice`]. nextest takes `--skip` only as a word of its own.
    pub(crate) fn choice_for_nextest(&self) -> Vec<String> {
        let split = |word: String| match word.strip_prefix("--skip=") {
            Some(name) => vec!["--skip".to_owned(), name.to_owned()],
            None => vec![word],
        };
        self.choice().into_iter().flat_map(split).collect()
    }

    pub(crate) fn ignored(&self) -> Ignored {
        self.ignored
    }

    pub(crate) fn threads(&self) -> Option<usize> {
        self.threads.map(NonZero::get)
    }

    /// A filter that matches none of `names`.
    pub(crate) fn idle_filter(&self, names: &BTreeSet<String>) -> Option<&str> {
        let matches = |filter: &str| match self.is_exact {
            true => names.contains(filter),
            false => names.iter().any(|name| name.contains(filter)),
        };
        self.filters.iter().map(String::as_str).find(|filter| !matches(filter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(typed: &str) -> Result<String, String> {
        let words: Vec<_> = typed.split(' ').map(str::to_owned).collect();
        let parsed = TestArguments::parse(&words).map_err(|error| error.to_string())?;
        Ok(parsed.words().join(" "))
    }

    #[test]
    fn every_spelling_of_a_choice_is_the_same_option() {
        let usual = "a b=c --skip=x --exact --ignored --test-threads=2";
        let other = "--test-threads 2 --ignored b=c --nocapture --skip x a --color never --exact a";
        for typed in [usual, other] {
            assert_eq!(parse(typed).as_deref(), Ok(usual));
        }
    }

    #[test]
    fn what_the_harness_would_refuse_or_would_not_test_with_is_named() {
        for (typed, cause) in [
            ("--skip", "`--skip` needs a value"),
            ("--test-threads=0", "not `0`"),
            ("--ignored --include-ignored", "not both"),
            ("--list", "`--list` is not a filter"),
            ("--exact=yes", "`--exact=yes` is not a filter"),
        ] {
            assert!(parse(typed).unwrap_err().contains(cause), "{typed}");
        }
    }
}
