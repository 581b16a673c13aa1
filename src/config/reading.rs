//! A TOML file, and what is wrong with it.

use std::io::Read;

use camino::Utf8Path;
use serde::de::DeserializeOwned;

use crate::error::CliError;

const MAX_BYTES: u64 = 16 << 20;

pub(super) fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, CliError> {
    let refuse = |why: String| CliError::Usage(format!("{path}: {why}"));
    let mut text = String::new();
    let length = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| refuse(error.to_string()))?;
    if length as u64 > MAX_BYTES {
        return Err(refuse(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    parse(&text).map_err(refuse)
}

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // The parser would keep a CR inside a string of several lines.
    toml::from_str(&text.replace("\r\n", "\n")).map_err(|error| {
        let hint = nearest(error.message()).map(|key| format!("\nhint: did you mean `{key}`?"));
        format!("{}{}", error.to_string().trim_end(), hint.unwrap_or_default())
    })
}

/// From serde's "unknown field `a`, expected one of `b`, `c`".
fn nearest(message: &str) -> Option<&str> {
    let (unknown, expected) = message.strip_prefix("unknown ")?.rsplit_once("`, expected ")?;
    let unknown = unknown.split_once('`')?.1.to_lowercase();
    let likeness = |key: &&str| strsim::normalized_damerau_levenshtein(&unknown, key);
    expected.split('`').skip(1).step_by(2).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
