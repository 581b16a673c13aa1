//! `--shard`, typed out or taken from the CI system.

use mutare_schema::Shard;

struct System {
    index: &'static str,
    count: Option<&'static str>,
    counts_from: u32,
}

const SYSTEMS: &[System] = &[
    System { index: "CI_NODE_INDEX", count: Some("CI_NODE_TOTAL"), counts_from: 1 },
    System {
        index: "BUILDKITE_PARALLEL_JOB",
        count: Some("BUILDKITE_PARALLEL_JOB_COUNT"),
        counts_from: 0,
    },
    System { index: "CIRCLE_NODE_INDEX", count: Some("CIRCLE_NODE_TOTAL"), counts_from: 0 },
    System { index: "JOB_COMPLETION_INDEX", count: None, counts_from: 0 },
];

pub(crate) fn parse(typed: &str) -> Result<Shard, String> {
    resolve(typed, |name| std::env::var(name).ok())
}

/// `auto/N` gives the count where the system does not.
fn resolve(typed: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Shard, String> {
    let typed_count = match typed.split_once('/') {
        None if typed == "auto" => None,
        Some(("auto", count)) => {
            Some(count.parse().map_err(|_| format!("`{count}` is not a number of shards"))?)
        }
        _ => return typed.parse().map_err(|error: mutare_schema::ShardError| error.to_string()),
    };
    let number = |name: &str| -> Result<Option<u32>, String> {
        let value = variable(name).filter(|value| !value.trim().is_empty());
        let parse =
            |it: String| it.trim().parse().map_err(|_| format!("{name} is `{it}`, not a number"));
        value.map(parse).transpose()
    };
    for &System { index: name, count, counts_from } in SYSTEMS {
        let Some(index) = number(name)? else { continue };
        let count = match (count.map(number).transpose()?.flatten(), typed_count) {
            (Some(told), Some(typed)) if told != typed => {
                return Err(format!("the CI system runs {told} jobs, not {typed}"));
            }
            (told, typed) => told.or(typed).ok_or_else(|| {
                format!("{name} does not say how many jobs there are; use `--shard auto/N`")
            })?,
        };
        let shard = Shard::new(index.saturating_add(1 - counts_from), count);
        return shard.map_err(|error| format!("{name} is {index}: {error}"));
    }
    let names: Vec<_> = SYSTEMS.iter().map(|system| system.index).collect();
    Err(format!("none of {} is set; use `--shard K/N`", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(typed: &str, variables: &str, expected: &str) {
        let variable = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
        };
        let found = resolve(typed, variable).map_or_else(|error| error, |shard| shard.to_string());
        assert!(found.contains(expected), "{found}");
    }

    #[test]
    fn every_system_ends_up_counting_from_one() {
        check("auto", "CI_NODE_INDEX=1 CI_NODE_TOTAL=4", "1/4");
        check("auto", "BUILDKITE_PARALLEL_JOB=0 BUILDKITE_PARALLEL_JOB_COUNT=4", "1/4");
        check("auto", "CIRCLE_NODE_INDEX=3 CIRCLE_NODE_TOTAL=4", "4/4");
        check("auto/4", "JOB_COMPLETION_INDEX=2", "3/4");
        check("2/4", "CI_NODE_INDEX=1 CI_NODE_TOTAL=4", "2/4");
    }

    #[test]
    fn a_shard_is_never_guessed() {
        check("auto", "", "none of CI_NODE_INDEX");
        check("auto", "JOB_COMPLETION_INDEX=2", "auto/N");
        check("auto/3", "CI_NODE_INDEX=1 CI_NODE_TOTAL=4", "runs 4 jobs, not 3");
        check("auto", "CIRCLE_NODE_INDEX=4 CIRCLE_NODE_TOTAL=4", "CIRCLE_NODE_INDEX is 4");
        check("auto", "CI_NODE_INDEX=x CI_NODE_TOTAL=4", "not a number");
    }
}
