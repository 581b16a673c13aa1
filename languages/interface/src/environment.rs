//! The variables that every test gets, in any language, so that a verdict owes nothing to the host.

use std::env;
use std::process::Command;

use mutare_sandbox::GIT_REDIRECTIONS;
use mutare_schema::Toolchain;

const FIXED: [(&str, &str); 7] = [
    // Under the fixed date, all of Cargo's cache would look unused for years.
    ("CARGO_CACHE_AUTO_CLEAN_FREQUENCY", "never"),
    ("INSTA_FORCE_PASS", "0"),
    ("INSTA_UPDATE", "no"),
    ("LC_ALL", "C.UTF-8"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("RUST_BACKTRACE", "0"),
    ("TZ", "UTC"),
];
/// Set unless the user has.
const DEFAULTS: [(&str, &str); 2] = [("PROPTEST_RNG_SEED", "0"), ("PYTHONHASHSEED", "0")];
/// Left to the user, since a value would shrink the stack of a compiler that a test starts.
const STACK: &str = "RUST_MIN_STACK";
/// `UPDATE_EXPECT` makes a snapshot test rewrite its expectation and pass.
const DROPPED: [&str; 2] = ["TERM", "UPDATE_EXPECT"];

/// Each variable with its new value, or with `None` if it is removed.
pub fn changes(
    is_set: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let set = DEFAULTS.into_iter().filter(move |(name, _)| !is_set(name)).chain(FIXED);
    let removed = DROPPED.into_iter().chain(GIT_REDIRECTIONS).map(|name| (name, None));
    set.map(|(name, value)| (name, Some(value))).chain(removed)
}

/// For a command that inherits mutare's variables.
pub fn fix(command: &mut Command) {
    for (name, value) in changes(|name| env::var_os(name).is_some()) {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
}

/// The defaults that the user has changed. As tests can see them, they enter a run's identity.
pub fn overridden() -> Toolchain {
    let usual =
        DEFAULTS.map(|(name, usual)| (name, Some(usual))).into_iter().chain([(STACK, None)]);
    let changed = |(name, usual): (&str, Option<&str>)| {
        Some((name.to_owned(), env::var(name).ok().filter(|value| Some(value.as_str()) != usual)?))
    };
    usual.filter_map(changed).collect()
}
