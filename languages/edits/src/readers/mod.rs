//! Reading what the tests did. A test runner is one file and one line in [`RUNNERS`].

mod build_errors;
mod cargo;
mod ctest;
mod exunit;
mod go;
mod jest;
mod junit;
mod node;
mod pattern;
mod pytest;
mod syntax_errors;
#[cfg(test)]
mod tests;
mod unittest;
mod vitest;
mod xctest;

use camino::Utf8Path;
use mutare_language::LanguageError;
use mutare_schema::RelPath;
use regex_lite::Regex;

pub(super) use self::build_errors::names_a_build_error;
pub(super) use self::syntax_errors::names_a_syntax_error_in;

/// Each runner gets the output's lines, trimmed and without colour.
const RUNNERS: &[fn(&[&str]) -> Tests] = &[
    cargo::read,
    ctest::read,
    exunit::read,
    go::read,
    jest::read,
    node::read,
    pytest::read,
    unittest::read,
    vitest::read,
    xctest::read,
];

#[derive(Clone, Debug)]
pub enum Reader {
    /// The result lines of every runner that mutare knows.
    KnownRunners,
    /// A JUnit XML file, or a folder of them, from the project's root.
    Junit(RelPath),
    Pattern(Regex),
    ExitCode,
    /// The exit code, when the build command has already found all that makes an edit unviable.
    AnyFailure,
}

/// What is known of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tests {
    pub(super) result: Sign,
    /// The runner's own count, which is compared only with other runs of the same command.
    pub(super) passed: u64,
}

/// Of several results, the greatest is the whole run's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    /// There is no sign that any test ran.
    #[default]
    Unknown,
    Passed,
    /// Tests ran, and the exit code says how they did.
    Ran,
    Failed,
}

impl Reader {
    pub(super) fn read(&self, lines: &[&str], root: &Utf8Path) -> Tests {
        match self {
            Self::KnownRunners => Tests::of_all(RUNNERS.iter().map(|read| read(lines))),
            Self::Junit(path) => junit::read(&root.join(path.as_str())),
            Self::Pattern(pattern) => pattern::read(pattern, lines),
            Self::ExitCode | Self::AnyFailure => Tests { result: Sign::Ran, passed: 0 },
        }
    }

    /// Removes old result files, so that none is taken for the next run's.
    pub(super) fn forget_results(&self, root: &Utf8Path) -> Result<(), LanguageError> {
        match self {
            Self::Junit(path) => junit::remove(&root.join(path.as_str())),
            _ => Ok(()),
        }
    }

    pub(super) fn advice(&self) -> String {
        match self {
            Self::Junit(path) => format!("it must exit 0 and write a test that ran to {path}"),
            Self::Pattern(pattern) => {
                format!("it must exit 0 and print a line that matches `{pattern}` and counts a test")
            }
            Self::AnyFailure => "it must exit 0".to_owned(),
            Self::KnownRunners | Self::ExitCode => "it must exit 0 and print the result line of \
                ExUnit, cargo test, pytest, unittest, go test, node --test, Jest, Vitest, XCTest or \
                CTest; for another runner set `junit`, `result_pattern` or `trust_exit_code` in \
                mutare.toml"
                .to_owned(),
        }
    }
}

impl Tests {
    const FAILED: Self = Self { result: Sign::Failed, passed: 0 };

    fn counted(passed: u64, failed: u64) -> Self {
        let result = match (passed, failed) {
            (_, 1..) => Sign::Failed,
            (1.., 0) => Sign::Passed,
            (0, 0) => Sign::Unknown,
        };
        Self { result, passed }
    }

    fn of_all(results: impl IntoIterator<Item = Self>) -> Self {
        results.into_iter().fold(Self::default(), |all, one| Self {
            result: all.result.max(one.result),
            passed: all.passed.saturating_add(one.passed),
        })
    }

    fn by_line(lines: &[&str], read: impl Fn(&str) -> Option<Self>) -> Self {
        Self::of_all(lines.iter().filter_map(|line| read(line)))
    }
}

/// The sum of the numbers that stand just before any of `words`, as in `3 passed, 1 failed`.
fn count(text: &str, words: &[&str]) -> u64 {
    let pieces: Vec<_> =
        text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let counted = pieces.windows(2).filter(|pair| words.contains(&pair[1]));
    counted.filter_map(|pair| pair[0].parse().ok()).fold(0, u64::saturating_add)
}

/// Whether the text is nothing but counts, as in `3 passed, 1 failed`.
fn is_a_list_of_counts(text: &str) -> bool {
    text.split(", ").all(|item| {
        item.split_once(' ').is_some_and(|(number, words)| {
            number.parse::<u64>().is_ok() && words.chars().all(|it| it.is_alphabetic() || it == ' ')
        })
    })
}
