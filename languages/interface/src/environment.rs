//! The variables that every test gets, in any language, so that a verdict owes nothing to the host.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::process::Command;

use mutare_sandbox::GIT_REDIRECTIONS;
use mutare_schema::Toolchain;

/// Under the fixed date, all of it would look unused for years.
const KEEP_CARGOS_CACHE: (&str, &str) = ("CARGO_CACHE_AUTO_CLEAN_FREQUENCY", "never");
const FIXED: [(&str, &str); 6] = [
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

/// A shell sets these anew for every command.
const OF_THE_SHELL: [&str; 4] = ["OLDPWD", "PWD", "SHLVL", "_"];

/// Whether no test gets the user's value.
pub(crate) fn is_set_anew(variable: &str) -> bool {
    let fixed = FIXED.map(|(name, _)| name).into_iter().chain(DROPPED).chain(OF_THE_SHELL);
    fixed.chain(["TMPDIR"]).any(|name| name == variable)
}

/// For a tool that gives tests the project's own variables. Afterwards, [`defaults`] fill the gaps.
pub fn withhold(command: &mut Command) {
    for name in FIXED.map(|(name, _)| name).into_iter().chain(DROPPED).chain(GIT_REDIRECTIONS) {
        command.env_remove(name);
    }
    command.envs([KEEP_CARGOS_CACHE]);
}

pub fn defaults<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    FIXED.into_iter().chain(DEFAULTS)
}

/// For a command that inherits mutare's variables.
pub fn fix(command: &mut Command) {
    withhold(command);
    command.envs(FIXED).envs(DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
}

/// The variables of a test that no tool starts.
pub fn of_a_test() -> BTreeMap<OsString, OsString> {
    let (mut variables, mut changes) = (BTreeMap::from_iter(env::vars_os()), Command::new(""));
    fix(&mut changes);
    for (name, value) in changes.get_envs() {
        variables.remove(name);
        variables.extend(value.map(|value| (name.to_owned(), value.to_owned())));
    }
    variables
}

/// Whether a key of a toolchain is one that [`overridden`] can give.
pub fn can_be_overridden(key: &str) -> bool {
    key == STACK || DEFAULTS.iter().any(|(name, _)| *name == key)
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

/// Whether a variable tells which job, login or terminal this is, or where it keeps its files. Such
/// a one differs between like machines, so it counts only where code names it or asks for it.
pub fn describes_the_job(variable: &str) -> bool {
    const STARTS: &str = "ACTIONS_ AGENT_ AWS_ AZURE_ BUILD_ BUILDKITE CI_ CIRCLE_ CODEBUILD_ DBUS_ \
        GITHUB_ GITLAB_ GOOGLE_ JOB_ KUBERNETES_ MUTARE_ RUNNER_ SSH_ SYSTEM_ TERM_ TMUX VSCODE_ XDG_";
    const NAMES: &str = "COLUMNS HOME HOSTNAME ImageVersion INVOCATION_ID JOURNAL_STREAM LINES \
        LOGNAME SYSTEMD_EXEC_PID USER WINDOWID";
    is_set_anew(variable)
        || STARTS.split_whitespace().any(|start| variable.starts_with(start))
        || NAMES.split_whitespace().any(|name| name == variable)
}

/// This process's variables, but for those that describe its job.
pub fn of_the_machine() -> BTreeMap<OsString, OsString> {
    env::vars_os().filter(|(name, _)| !describes_the_job(&name.to_string_lossy())).collect()
}
