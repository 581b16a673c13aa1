//! Shortening what rustc quotes. It gives the whole line for each span, and all copies of some code
//! share one line of a metamutant, so its messages can otherwise add up to gigabytes.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, Stdio};

use serde_json::{Value, json};

use super::exec;

const LONGEST_MESSAGE: usize = 16 << 10;
const LONGEST_RENDERED_LINE: usize = 1000;

/// Runs the compiler, and passes on each of its messages at once, since Cargo acts on some. What is
/// not JSON stays on standard error.
pub(super) fn run_shortening(
    compiler: &mut Command,
    mut messages: impl Write,
) -> io::Result<ExitCode> {
    let mut child = compiler.stderr(Stdio::piped()).spawn()?;
    for line in child.stderr.take().into_iter().flat_map(|it| BufReader::new(it).split(b'\n')) {
        let mut line = line?;
        if line.len() > LONGEST_MESSAGE
            && let Ok(mut message) = serde_json::from_slice(&line)
        {
            keep_what_is_marked(&mut message);
            cut_the_rendered_lines(&mut message);
            line = serde_json::to_vec(&message)?;
        }
        line.push(b'\n');
        match line.starts_with(b"{") {
            true => messages.write_all(&line)?,
            false => io::stderr().write_all(&line)?,
        }
    }
    let status = child.wait()?;
    match status.signal() {
        // Cargo must see the signal. This program has handlers for some, and a shell has none.
        Some(signal) => exec(Command::new("sh").args(["-c", &format!("kill -{signal} $$")])),
        None => Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))),
    }
}

/// Spans lie at any depth, in notes and in the expansions of macros.
fn keep_what_is_marked(value: &mut Value) {
    let column = |name| Some(value[name].as_u64()?.saturating_sub(1) as usize);
    if let (Some(text), Some(start), Some(end)) =
        (value["text"].as_str(), column("highlight_start"), column("highlight_end"))
    {
        let marked = String::from_iter(text.chars().take(end).skip(start));
        *value = json!({"highlight_start": 1, "highlight_end": marked.chars().count() + 1, "text": marked});
    }
    match value {
        Value::Array(all) => all.iter_mut().for_each(keep_what_is_marked),
        Value::Object(all) => all.values_mut().for_each(keep_what_is_marked),
        _ => {}
    }
}

/// rustc trims a line around its labels, but not between two of them.
fn cut_the_rendered_lines(message: &mut Value) {
    if let Some(Value::String(rendered)) = message.get_mut("rendered") {
        let cut = |line: &str| line[..line.floor_char_boundary(LONGEST_RENDERED_LINE)].to_owned();
        *rendered = rendered.lines().map(|line| cut(line) + "\n").collect();
    }
}
