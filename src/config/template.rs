//! The file that `mutare init` writes.

use std::collections::BTreeMap;

use toml::Value;

const TEMPLATE: &str = include_str!("template.toml");

/// Each of `settings` takes the place of the commented line with its key.
pub(crate) fn template(settings: &BTreeMap<&str, Value>) -> String {
    let line = |line: &str| {
        let key = line.strip_prefix("# ").and_then(|rest| rest.split_once(" = "));
        match key.and_then(|(key, _)| settings.get_key_value(key)) {
            Some((key, value)) => format!("{key} = {value}\n"),
            None => format!("{line}\n"),
        }
    };
    TEMPLATE.lines().map(line).collect()
}
