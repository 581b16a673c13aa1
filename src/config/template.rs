//! The file that `mutare init` writes.

use std::collections::BTreeMap;

use toml::Value;

const TEMPLATE: &str = include_str!("template.toml");

/// Each of `settings` takes the place of the commented line with its key.
pub(crate) fn template(settings: &BTreeMap<&str, Value>) -> String {
    let line = |line: &str| match key_of(line).and_then(|key| settings.get_key_value(key)) {
        Some((key, value)) => format!("{key} = {value}\n"),
        None => format!("{line}\n"),
    };
    TEMPLATE.lines().map(line).collect()
}

/// Each key of the template, with the heading of its table.
pub(super) fn keys<'a>() -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let mut table = None;
    TEMPLATE.lines().filter_map(move |line| {
        table = Some(line.trim_start_matches("# ")).filter(|it| it.starts_with('[')).or(table);
        Some((key_of(line)?, table))
    })
}

fn key_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix("# ")?.split_once(" = ")?.0)
}
