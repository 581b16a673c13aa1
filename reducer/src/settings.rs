//! A run's settings as names and values, for showing and for comparing.

use mutare_schema::{Artifact, Demands, Measure, MutantId, Policy, Ratio, Threshold};
use serde_json::Value;

pub(crate) type Setting = (String, String);

/// Taken from the policy's encoding, so that no field can be overlooked. A list gives a setting
/// for each of its entries. A diff's lines are no setting: they differ in every pull request.
pub(crate) fn of_policy(policy: &Policy) -> Vec<Setting> {
    let retried = policy.only.as_ref().map(|ids| {
        let ids: Vec<_> = ids.iter().map(MutantId::short).collect();
        ("only".to_owned(), format!("[{}]", ids.join(", ")))
    });
    let mut settings = Vec::from_iter(retried);
    // `strict_score` goes with a score, which is shown.
    let rest = Policy { only: None, lines: None, strict_score: false, ..policy.clone() };
    flatten("", &serde_json::to_value(rest).expect("a policy's keys are text"), &mut settings);
    settings
}

/// Whether a setting only judges a report, and has no say in what is measured.
pub(crate) fn is_a_demand((name, _): &Setting) -> bool {
    name == "min_score" || name == "thresholds" || name.starts_with("groups.")
}

/// Whether a report that meets the thresholds of `new` is sure to meet those of `old`.
pub(crate) fn keeps_demands(old: &Policy, new: &Policy) -> bool {
    let implies = |now: &Threshold, was: &Threshold| {
        let is_as_strict = match was.measure {
            Measure::NoCoverage => now.limit <= was.limit,
            _ => now.limit >= was.limit,
        };
        (&now.group, now.measure) == (&was.group, was.measure) && is_as_strict
    };
    let [was, now] = [old, new].map(|policy| policy.thresholds_with(Demands::default()));
    old.groups.iter().all(|(name, paths)| new.groups.get(name) == Some(paths))
        && was.iter().all(|was| now.iter().any(|now| implies(now, was)))
}

/// What the user chose to build and test.
pub(crate) fn of_build(artifact: &Artifact) -> Vec<Setting> {
    let value = |words: &[String]| if words.is_empty() { "on".to_owned() } else { words.join(" ") };
    let options = artifact.options.iter().map(|(name, words)| (name.clone(), value(words)));
    [("language".to_owned(), artifact.language.clone())].into_iter().chain(options).collect()
}

/// What the host had.
pub(crate) fn of_tools(artifact: &Artifact) -> Vec<Setting> {
    let own = ("mutare".to_owned(), artifact.mutare.clone());
    let found = artifact.toolchain.clone().into_iter().filter(|(_, value)| !value.is_empty());
    found.chain([own]).collect()
}

fn flatten(name: &str, value: &Value, settings: &mut Vec<Setting>) {
    match value {
        Value::Null => {}
        Value::Array(entries) => settings.extend(entries.iter().map(|it| (name.into(), text(it)))),
        Value::Object(fields) if ratio(value).is_none() => {
            for (field, value) in fields {
                let inner = if name.is_empty() { field.clone() } else { format!("{name}.{field}") };
                flatten(&inner, value, settings);
            }
        }
        _ => settings.push((name.into(), text(value))),
    }
}

fn text(value: &Value) -> String {
    match (value, ratio(value)) {
        (_, Some(ratio)) => ratio.to_string(),
        (Value::String(text), _) => text.clone(),
        (Value::Object(fields), _) => {
            let given = fields.iter().filter(|(_, value)| !value.is_null());
            Vec::from_iter(given.map(|(name, value)| format!("{name} {}", text(value)))).join(", ")
        }
        _ => value.to_string(),
    }
}

fn ratio(value: &Value) -> Option<Ratio> {
    Ratio::new(value["numerator"].as_u64()?, value["denominator"].as_u64()?)
}
