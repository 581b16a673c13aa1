//! `[thresholds]` and `[groups.NAME]`.

use std::collections::BTreeMap;

use mutare_schema::{Glob, Measure, Ratio, Threshold};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Thresholds(BTreeMap<Key, Percentage>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `paths` and `thresholds`")]
pub(super) struct Group {
    #[serde(deserialize_with = "some_globs")]
    pub(super) paths: Vec<Glob>,
    pub(super) thresholds: Thresholds,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Key(Measure);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Percentage(Ratio);

impl Thresholds {
    pub(super) fn score(&self) -> Option<Ratio> {
        self.0.get(&Key(Measure::Score)).map(|percentage| percentage.0)
    }

    pub(super) fn of(&self, group: Option<&String>) -> impl Iterator<Item = Threshold> {
        self.0.iter().map(move |(&Key(measure), &Percentage(limit))| Threshold {
            group: group.cloned(),
            limit,
            measure,
        })
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    /// Worded as serde words it, so that it gets the same hint.
    fn try_from(key: String) -> Result<Self, String> {
        Measure::all().find(|measure| measure.code() == key).map(Self).ok_or_else(|| {
            let known: Vec<_> = Measure::all().map(|measure| format!("`{measure}`")).collect();
            format!("unknown field `{key}`, expected one of {}", known.join(", "))
        })
    }
}

impl TryFrom<Value> for Percentage {
    type Error = String;

    /// A float prints as the shortest decimal that reads back as it, which is what was written.
    fn try_from(value: Value) -> Result<Self, String> {
        let text = match value {
            Value::String(text) => text,
            Value::Float(number) => number.to_string(),
            other => other.to_string(),
        };
        text.parse().map(Self).map_err(|error| error.to_string())
    }
}

fn some_globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    let globs = Some(Vec::deserialize(deserializer)?).filter(|globs| !globs.is_empty());
    globs.ok_or_else(|| D::Error::custom("a group needs at least one path"))
}
