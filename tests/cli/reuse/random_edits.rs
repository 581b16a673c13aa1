//! A seeded series of edits of every kind, each followed by an incremental run and a cold one.
//!
//! In a fixture, `«name:before|after»` is a place that the edit of that name changes. Each edit
//! changes a verdict, unless its name starts with `idle_`. One that starts with `all_` leaves
//! nothing to reuse.

use std::collections::BTreeSet;

use super::{counts, run_again};
use crate::support::Scratch;
use crate::tools;

fn render(template: &str, made: &BTreeSet<&str>) -> String {
    let mut pieces = template.split('«');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| {
        let (place, rest) = piece.split_once('»').unwrap();
        let (name, choices) = place.split_once(':').unwrap();
        let (before, after) = choices.split_once('|').unwrap();
        text + if made.contains(name) { after } else { before } + rest
    })
}

fn check(fixture: &str, seed: u64) {
    let scratch = Scratch::of(fixture).reusing();
    let templates = scratch
        .files("project")
        .into_iter()
        .map(|(path, it)| (path, String::from_utf8(it).unwrap()));
    let templates = Vec::from_iter(templates);
    let places = templates.iter().flat_map(|(_, it)| it.split('«').skip(1));
    let mut edits =
        Vec::from_iter(BTreeSet::from_iter(places.map(|it| it.split(':').next().unwrap())));
    fastrand::Rng::with_seed(seed).shuffle(&mut edits);
    let write = |made: &BTreeSet<&str>| {
        templates.iter().for_each(|(path, it)| std::fs::write(path, render(it, made)).unwrap());
    };
    let verdicts = || {
        let mutants = scratch.report("mutare.out")["mutants"].take();
        let pairs = mutants
            .as_array()
            .unwrap()
            .iter()
            .map(|it| (it["id"].to_string(), it["verdict"].to_string()));
        std::collections::BTreeMap::from_iter(pairs)
    };

    let mut made = BTreeSet::new();
    write(&made);
    scratch.mutare("run project").exits(0);
    for edit in edits {
        println!("edit: {edit}");
        let before = verdicts();
        made.insert(edit);
        write(&made);
        let (reused, left) = counts(&run_again(&scratch, ""));
        let has_turned =
            verdicts().iter().any(|(id, now)| before.get(id).is_some_and(|it| it != now));
        assert!(has_turned || edit.starts_with("idle_"), "{edit} changes no verdict");
        assert!(reused > left || edit.starts_with("all_"), "{edit}: {reused} reused, {left} left");
    }
}

#[test]
fn after_each_edit_of_rust_the_report_is_that_of_a_cold_run() {
    check("reuse_rust", 1);
}

#[test]
fn after_each_edit_of_elixir_the_report_is_that_of_a_cold_run() {
    let Some(_) = tools::find("mix") else { return };
    check("reuse_elixir", 1);
}
