//! `[[exclusions]]`.

use std::ops::RangeInclusive;

use mutare_schema::{Exclusion, Glob, Wildcard};
use serde::Deserialize;

/// Fewer digits would come to name other mutants too.
const ID_DIGITS: RangeInclusive<usize> = 8..=64;

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Checked(pub(super) Exclusion);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `reason` and an `id`, `item` or `path`")]
struct Written {
    id: Option<Id>,
    item: Option<Wildcard>,
    path: Option<Glob>,
    operator: Option<String>,
    reason: Code,
    note: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Id(String);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Code(String);

impl TryFrom<Written> for Checked {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { id, item, path, operator, reason: Code(reason), note } = written;
        if id.is_none() && item.is_none() && path.is_none() {
            return Err("an exclusion needs an `id`, an `item` or a `path`");
        }
        Ok(Self(Exclusion { id: id.map(|id| id.0), item, note, path, reason, operator }))
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let is_id = ID_DIGITS.contains(&id.len()) && id.bytes().all(|it| it.is_ascii_hexdigit());
        let least = ID_DIGITS.start();
        is_id.then(|| Self(id.to_lowercase())).ok_or_else(|| {
            format!("{id:?} is not a mutant's id, or its first {least} or more hex digits")
        })
    }
}

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        let is_in_a_word = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
        if code.is_empty() || !code.chars().all(is_in_a_word) {
            return Err(format!(
                "the reason {code:?} is not one word, such as \"equivalent\"; `note` takes prose"
            ));
        }
        Ok(Self(code.to_lowercase()))
    }
}
