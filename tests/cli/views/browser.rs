//! The HTML view in headless Chromium and Firefox, with no network. The steps are in `browser.cjs`.

use mutare_schema::samples;

use super::{
    HOSTILE, HOSTILE_PATH, awkward, finish, publish, repository, views_of_the_first_release,
};
use crate::support::Scratch;
use crate::tools;

fn browse(scratch: &Scratch, scenario: &str) {
    for name in ["chromium", "firefox-esr"] {
        let [Some(node), Some(browser), Some(playwright)] =
            ["node", name, "playwright-core"].map(tools::find)
        else {
            continue;
        };
        let mut command = scratch.command(node.to_str().unwrap(), "");
        command
            .arg(repository("tests/cli/views/browser.cjs"))
            .arg(scenario)
            .arg(scratch.path(""))
            .arg(browser);
        command.env("PLAYWRIGHT", playwright.canonicalize().unwrap().parent().unwrap());
        finish(command.env("HOSTILE", HOSTILE).env("HOSTILE_PATH", HOSTILE_PATH))
            .exits(0)
            .prints("passed");
    }
}

#[test]
fn the_page_can_be_read_with_a_keyboard_and_obeys_no_users_text() {
    let scratch = awkward(&[]);
    scratch.reduce("store --source project --out out --format html").exits(0);
    scratch.reduce("store --out bare --format html").exits(0);
    browse(&scratch, "awkward");
}

#[test]
fn the_last_of_twenty_thousand_mutants_in_one_file_can_be_reached() {
    let scratch = Scratch::empty();
    publish(&scratch, samples::manifest(20_000), &[(samples::FILE, samples::source(20_000))], &[]);
    scratch.reduce("store --source project --out out --format html").exits(0);
    browse(&scratch, "large");
}

#[test]
fn ordinary_tasks_can_be_done_on_a_real_report_and_on_a_phone() {
    let scratch = Scratch::of("distributed");
    let more = "pub fn sum(a: u8, b: u8) -> u8 { a + b }\n#[test] fn zero() { assert!(sum(0, 0) == 0, \"not zero\"); }\n\
                pub fn check(n: u8) { assert!(n > 0, \"none\"); }\n";
    scratch.write("project/src/lib.rs", [scratch.read("project/src/lib.rs"), more.into()].concat());
    scratch.mutare("run project --all-features --out out --format html").exits(0);
    for scenario in
        ["sorting", "selecting", "returning", "ids", "searching", "working", "reading", "phones"]
    {
        browse(&scratch, scenario);
    }
}

#[test]
fn a_report_of_the_first_release_opens_on_every_page() {
    let scratch = views_of_the_first_release();
    ["ids", "phones"].into_iter().for_each(|scenario| browse(&scratch, scenario));
}
