//! What a report's policy left out, and why.

use std::fmt;

use mutare_schema::{Exclusion, InlineSkip, Manifest, Ordinal, Policy};

use crate::words::count;

/// One exclusion, and what it did in this run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied<'a> {
    pub rule: Rule<'a>,
    /// Another exclusion may name the same mutants.
    pub mutants: Vec<Ordinal>,
    /// Whether the rule is known to match nothing. A run of part of the project can seldom tell.
    pub is_stale: bool,
}

/// Displays as its target, such as `item parse, path src/a.rs`: users' text, unescaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule<'a> {
    Policy(&'a Exclusion),
    Inline(&'a InlineSkip),
}

/// The policy's exclusions in their order, and then the source's.
pub fn exclusions(manifest: &Manifest) -> Vec<Applied<'_>> {
    let Manifest { map, policy, artifact } = manifest;
    let of_policy = policy.exclusions.iter().map(|exclusion| {
        let mutants: Vec<_> = map.ordinals().filter(|&it| exclusion.covers(&map[it])).collect();
        let path = exclusion.path.as_ref();
        let is_gone =
            path.is_some_and(|glob| !artifact.files.iter().any(|it| glob.matches(&it.path)));
        let is_stale = mutants.is_empty() && (is_gone || !policy.is_narrowed());
        Applied { rule: Rule::Policy(exclusion), mutants, is_stale }
    });
    let of_source = map.skips.iter().map(|skip| {
        let from = |offset| {
            map.mutants.partition_point(|it| (&it.file, it.start) < (&skip.file, offset)) as u32
        };
        let mutants: Vec<_> = (from(skip.start)..from(skip.end)).map(Ordinal).collect();
        Applied { rule: Rule::Inline(skip), is_stale: mutants.is_empty(), mutants }
    });
    of_policy.chain(of_source).collect()
}

/// A sentence for a run that measured only part of the project, and `None` for any other.
pub fn scope(policy: &Policy) -> Option<String> {
    if policy.lines.as_ref().is_some_and(|lines| lines.files().is_empty()) {
        return Some("The diff adds or changes no line of the project".to_owned());
    }
    let retried =
        policy.only.as_ref().map(|ids| format!("a retry of {}", count(ids.len(), "mutant")));
    let changed = policy.lines.as_ref().map(|lines| {
        let ranges = lines.files().iter().flat_map(|file| &file.ranges);
        let total = ranges.map(|&(first, last)| last.saturating_sub(first) as usize + 1).sum();
        format!("{} in {}", count(total, "changed line"), count(lines.files().len(), "file"))
    });
    let parts: Vec<_> = retried.into_iter().chain(changed).collect();
    (!parts.is_empty()).then(|| format!("Only {}, not the whole project", parts.join(" within ")))
}

impl<'a> Rule<'a> {
    /// One word.
    pub fn reason(self) -> &'a str {
        match self {
            Self::Policy(exclusion) => &exclusion.reason,
            Self::Inline(_) => mutare_schema::Reason::InlineSkip.code(),
        }
    }

    pub fn note(self) -> Option<&'a str> {
        match self {
            Self::Policy(exclusion) => exclusion.note.as_deref(),
            Self::Inline(skip) => Some(skip.note.as_str()).filter(|note| !note.is_empty()),
        }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Exclusion { id, item, path, operator, .. } = match self {
            Self::Policy(exclusion) => exclusion,
            Self::Inline(skip) => return write!(f, "{}:{}", skip.file, skip.line),
        };
        let parts = [
            ("id", id.as_deref()),
            ("item", item.as_ref().map(|item| item.0.as_str())),
            ("path", path.as_ref().map(|path| path.as_str())),
            ("operator", operator.as_deref()),
        ];
        let given = parts.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value?)));
        f.write_str(&Vec::from_iter(given).join(", "))
    }
}
