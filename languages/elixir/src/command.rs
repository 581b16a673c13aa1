//! Elixir and Mix, with the variables that every call of them gets.

use std::process::Command;

use camino::Utf8Path;
use mutare_language::environment;

pub(super) fn elixir(dir: &Utf8Path) -> Command {
    program("elixir", dir)
}

pub(super) fn program(name: &str, dir: &Utf8Path) -> Command {
    let mut command = Command::new(name);
    environment::fix(&mut command);
    command.current_dir(dir).envs([
        ("MIX_ENV", "test"),
        ("HEX_OFFLINE", "1"),
        ("ERL_CRASH_DUMP_SECONDS", "0"),
        // The sandbox has a lock of its own.
        ("MIX_OS_CONCURRENCY_LOCK", "0"),
    ]);
    command.env_remove("MIX_EXS").env_remove("MIX_OS_DEPS_COMPILE_PARTITION_COUNT");
    command
}
