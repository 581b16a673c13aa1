//! Patterns for paths and for names.

use std::fmt;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::RelPath;

/// As in an ignore file, a glob with no `/` matches at any depth, and a folder matches its files.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Glob {
    text: String,
    matcher: GlobSet,
}

#[derive(Debug, thiserror::Error)]
#[error("`{text}` is not a glob: {cause}")]
pub struct GlobError {
    text: String,
    cause: String,
}

impl Glob {
    pub fn matches(&self, path: &RelPath) -> bool {
        self.matcher.is_match(path.as_str())
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl TryFrom<String> for Glob {
    type Error = GlobError;

    fn try_from(text: String) -> Result<Self, GlobError> {
        let glob = text.trim_end_matches('/');
        let anchored = if glob.contains('/') {
            glob.trim_start_matches("./").trim_start_matches('/').to_owned()
        } else {
            format!("**/{glob}")
        };
        let compile = || {
            let mut set = GlobSetBuilder::new();
            for pattern in [anchored.clone(), format!("{anchored}/**")] {
                set.add(GlobBuilder::new(&pattern).literal_separator(true).build()?);
            }
            set.build()
        };
        match compile() {
            Ok(matcher) => Ok(Self { text, matcher }),
            Err(error) => Err(GlobError { text, cause: error.kind().to_string() }),
        }
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.text
    }
}

impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Glob {}

impl fmt::Debug for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A name in which `*` stands for any text. Names of items and tests hold brackets, so nothing
/// else is special.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Wildcard(pub String);

impl Wildcard {
    /// The file in front of a test's name may be left out.
    pub fn names_test(&self, test: &str) -> bool {
        self.matches(test) || test.split_once(": ").is_some_and(|(_, name)| self.matches(name))
    }

    pub fn matches(&self, name: &str) -> bool {
        let Some((head, rest)) = self.0.split_once('*') else { return self.0 == name };
        let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
        let left =
            |text| middle.split('*').try_fold(text, |text: &str, it| Some(text.split_once(it)?.1));
        between.and_then(left).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_an_ignore_file() {
        for (glob, path, expected) in [
            ("lib.rs", "a/src/lib.rs", true),
            ("./src/lib.rs", "src/lib.rs", true),
            ("/src/lib.rs", "src/lib.rs", true),
            ("./lib.rs", "src/lib.rs", false),
            ("src/*.rs", "src/a/b.rs", false),
            ("src/**/*.rs", "src/b.rs", true),
            ("src/a/", "src/a/b.rs", true),
            ("src/a", "src/ab.rs", false),
        ] {
            let found =
                Glob::try_from(glob.to_owned()).unwrap().matches(&RelPath::new(path).unwrap());
            assert_eq!(found, expected, "{glob} against {path}");
        }
    }

    #[test]
    fn only_a_star_is_special_in_a_name() {
        for (pattern, name, expected) in [
            ("parse", "parse", true),
            ("parse", "Version::parse", false),
            ("<* as Debug>::*", "<[u8] as Debug>::fmt", true),
            ("<* as Debug>::*", "<Id as Display>::fmt", false),
            ("Shop.empty?/1", "Shop.emptyx/1", false),
            ("a*a", "a", false),
            ("*b*c*", "cb", false),
            ("a*b*c*d", "a.b.c.b.d", true),
            ("*", "", true),
        ] {
            assert_eq!(
                Wildcard(pattern.into()).matches(name),
                expected,
                "{pattern} against {name}"
            );
        }
    }
}
