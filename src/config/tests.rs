use clap::Parser;
use mutare_schema::{Measure, Policy, Ratio};

use super::{CarriedOver, Config, reading, template};
use crate::options::Subject;

#[derive(Parser)]
struct Typed {
    #[command(flatten)]
    subject: Subject,
}

fn policy(text: &str) -> Result<Policy, String> {
    let subject = Typed::parse_from(["mutare"]).subject;
    reading::parse::<Config>(text).map(|config| config.policy(&subject, "/project".as_ref()))
}

#[track_caller]
fn refused(text: &str, causes: &[&str]) {
    let message = policy(text).unwrap_err();
    assert!(causes.iter().all(|cause| message.contains(cause)), "{message}");
}

/// With every key and table that the template comments out.
fn uncommented() -> String {
    let is_setting = |rest: &&str| {
        let key = rest.split_once(" = ").map(|(key, _)| key);
        rest.starts_with('[') || key.is_some_and(|key| !key.contains(' '))
    };
    let text = template(&[].into());
    let lines = text.lines().map(|it| it.strip_prefix("# ").filter(is_setting).unwrap_or(it));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_template_changes_nothing_and_shows_every_key_with_its_default() {
    assert_eq!(policy(&template(&[].into())), Ok(Policy::default()));
    let shown = uncommented();
    let (defaults, _) = shown.split_once("[thresholds]").unwrap();
    assert_eq!(policy(defaults), Ok(Policy::default()));
    assert!(policy(&shown).is_ok());
    for table in ["", "[budgets]", "[thresholds]"] {
        let message = policy(&format!("{table}\nx = 1")).unwrap_err();
        for key in message.split_once("expected").unwrap().1.split('`').skip(1).step_by(2) {
            let forms = [format!("\n{key} = "), format!("[{key}")];
            assert!(forms.iter().any(|form| shown.contains(form)), "the template lacks {key}");
        }
    }
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let clean = uncommented() + "\n[[exclusions]]\npath = 'a'\nreason = 'b'\nnote = '''c\nd'''\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(policy(&saved).unwrap(), policy(&clean).unwrap());
}

#[test]
fn an_unknown_key_gets_its_line_and_the_nearest_valid_one() {
    refused("files = []\nExcludes = []", &["line 2", "did you mean `exclude`?"]);
    refused("inline-skips = true", &["did you mean `inline_skips`?"]);
    refused("min_score = 80", &["did you mean `score`, under `[thresholds]`?"]);
    refused("[budgets]\nexclude = []", &["did you mean `exclude`, above the first table?"]);
    refused("mutate = ['unsave']", &["did you mean `unsafe`?"]);
    refused("\n[thresholds]\nmin_score = 1", &["line 3", "did you mean `score`?"]);
    refused("[groups.a]\npath = ['a']", &["line 2", "did you mean `paths`?"]);
    refused("[groups.a]\npaths = ['a']\nthresholds.vibes = 1", &["line 3", "`vibes`"]);
}

#[test]
fn a_threshold_is_an_exact_percentage_from_0_to_100() {
    for written in ["87.5", "'87.5%'", "8.75e1"] {
        let policy = policy(&format!("thresholds.score = {written}")).unwrap();
        assert_eq!((policy.min_score, policy.thresholds), (Ratio::new(7, 8), vec![]));
    }
    let tenth = policy("thresholds.no_coverage = 0.1").unwrap().thresholds.remove(0);
    assert_eq!((tenth.measure, Some(tenth.limit)), (Measure::NoCoverage, Ratio::new(1, 1000)));
    for written in ["101", "-1", "'abc'", "nan", "true", "100.01"] {
        refused(&format!("[thresholds]\nscore = {written}"), &["line 2", "not a percentage"]);
    }
    refused("[thresholds]\nscore = abc", &["line 2"]);
    refused("[groups.a]\npaths = []\nthresholds = {}", &["line 2", "at least one path"]);
}

#[test]
fn an_exclusion_needs_a_target_and_a_reason_code() {
    refused("[[exclusions]]\npath = 'a'", &["missing field `reason`"]);
    refused("[[exclusions]]\nreason = 'a'", &["needs an `id`"]);
    refused("[[exclusions]]\npath = 'a'\nreason = 'too hard'", &["line 3", "not one word"]);
    refused("[[exclusions]]\nid = '3fa'\nreason = 'a'", &["line 2", "8 or more"]);
    refused("[[exclusions]]\npath = 'src/['\nreason = 'a'", &["line 2", "`src/[` is not a glob"]);
}

#[test]
fn what_cargo_mutants_was_told_is_carried_over_or_named() {
    let theirs = "exclude_globs = ['src/main.rs']\nexamine_globs = ['[']\nexclude_re = ['impl Debug']\n\
                  minimum_test_timeout = 20.5\ntimeout_multiplier = 2";
    let CarriedOver { settings, left } = CarriedOver::of(theirs.parse().unwrap());
    let ours = "exclude = ['src/main.rs']\ninline_skips = true\nbudgets.min_seconds = 21";
    assert_eq!(policy(&template(&settings)).unwrap(), policy(ours).unwrap());
    let keys: Vec<_> = left.iter().map(|line| line.split_once(' ').unwrap().0).collect();
    assert_eq!(keys, ["examine_globs", "exclude_re", "timeout_multiplier"]);
}
