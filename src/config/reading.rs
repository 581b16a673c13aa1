//! A TOML file, and what is wrong with it.

use std::io::Read;

use camino::Utf8Path;
use serde::de::DeserializeOwned;

use super::template;
use crate::error::CliError;

const MAX_BYTES: u64 = 16 << 20;
/// How like an unknown key one of another table must be, to be suggested.
const ALIKE: f64 = 0.5;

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
        let hint = nearest(error.message()).map(|key| format!("\nhint: did you mean {key}?"));
        format!("{}{}", error.to_string().trim_end(), hint.unwrap_or_default())
    })
}

/// From serde's "unknown field `a`, expected one of `b`, `c`". The key may be in another table.
fn nearest(message: &str) -> Option<String> {
    let (unknown, expected) = message.strip_prefix("unknown ")?.rsplit_once("`, expected ")?;
    let (kind, unknown) = unknown.split_once(" `")?;
    let unknown = unknown.to_lowercase();
    let elsewhere = template::keys().filter(|_| kind == "field").map(|(key, table)| match table {
        Some(table) => (key, format!("`{key}`, under `{table}`")),
        None => (key, format!("`{key}`, above the first table")),
    });
    let here = expected.split('`').skip(1).step_by(2).map(|key| (key, format!("`{key}`")));
    let likeness = |key: &str| {
        let is_a_word_of_it = unknown.split(['_', '-']).any(|word| word == key);
        strsim::normalized_damerau_levenshtein(&unknown, key)
            + if is_a_word_of_it { 0.25 } else { 0.0 }
    };
    let elsewhere = elsewhere.filter(|(key, _)| likeness(key) > ALIKE);
    // Of equals, the last wins.
    let best = elsewhere.chain(here).max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
    best.map(|(_, hint)| hint)
}
