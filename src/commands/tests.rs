use std::fs;
use std::path::Path;

use clap::CommandFactory;

use super::*;

/// The words of the call of mutare in a line of shell, if there is one. It must parse.
#[track_caller]
fn parsed(line: &str) -> Option<Vec<String>> {
    let call = line
        .split(['(', ')', '|', '>'])
        .map(str::trim)
        .find(|part| part.starts_with("mutare ") || part.starts_with("mutare-reduce "))?;
    let words = shlex::split(call).unwrap_or_else(|| panic!("`{call}` leaves a quote open"));
    let error = match words[0].as_str() {
        "mutare" => Mutare::try_parse_from(&words).err(),
        _ => MutareReduce::try_parse_from(&words).err(),
    };
    // clap gives the answer to `--version` as an error.
    let error = error.filter(clap::Error::use_stderr);
    assert!(error.is_none(), "`{call}`: {}", error.unwrap());
    Some(words)
}

#[test]
fn every_help_ends_with_examples_of_its_own_command_that_parse() {
    let programs = [Mutare::command(), MutareReduce::command()];
    for command in programs.iter().chain(programs[0].get_subcommands()) {
        let (name, help) = (command.get_name(), command.clone().render_help().to_string());
        let (_, examples) = help.split_once("\nExample").expect(name);
        let calls: Vec<_> = examples.lines().skip(1).map(|it| parsed(it).expect(it)).collect();
        let is_its_own = |words: &Vec<String>| words[..2].iter().any(|word| word == name);
        assert!(!calls.is_empty() && calls.iter().all(is_its_own), "{name}: {examples}");
    }
}

#[test]
fn every_command_that_the_docs_show_parses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut calls = 0;
    for page in pages.chain([root.join("README.md")]) {
        let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
        let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
        calls += blocks.flat_map(str::lines).filter_map(parsed).count();
    }
    assert!(calls > 20, "only {calls} commands were found");
}
