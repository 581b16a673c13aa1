//! Colour and completions.

use super::{awkward, finish};
use crate::support::{MUTARE, MUTARE_REDUCE, Scratch};
use crate::tools;

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let (scratch, Some(script)) = (awkward(&[0]), tools::find("script")) else { return };
    let on_a_terminal = |no_color: &str| {
        let mut command = scratch.command(script.to_str().unwrap(), "--quiet --return --command");
        command.args([r#""$REDUCE" store"#, "/dev/null"]).env("REDUCE", MUTARE_REDUCE);
        command.env("SHELL", "/bin/sh").env("TERM", "xterm").env("NO_COLOR", no_color);
        let ran = finish(command.env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE"));
        let shown = ran.exits(4).prints("the run is incomplete").stdout;
        let is_a_style = |code: &str| {
            code.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';').starts_with('m')
        };
        shown.split("\u{1b}[").skip(1).filter(|code| is_a_style(code)).count()
    };
    assert!(on_a_terminal("") > 0);
    assert_eq!(on_a_terminal("1"), 0);
}

#[test]
fn bash_completes_commands_options_and_formats() {
    let scratch = Scratch::empty();
    let complete = |flags: &str, words: &str| {
        let script = format!(
            r#"eval "$("$MUTARE" completions bash {flags})"; COMP_WORDS=({words})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); read -ra spec < <(complete -p "$COMP_WORDS")
            "${{spec[-2]}}" "$COMP_WORDS" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        finish(scratch.command("bash", "-c").arg(script).env("MUTARE", MUTARE)).exits(0).stdout
    };
    assert_eq!(complete("", "mutare compa"), "compare\n");
    assert_eq!(complete("", "mutare run --format s"), "stryker sarif\n");
    assert_eq!(complete("--reduce", "mutare-reduce --deny"), "--deny-duplicates\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        scratch.mutare(&format!("completions {shell}")).exits(0).prints("deny-new-survivors");
    }
}
