use mutare_reducer::{ListMarks, write_diff, write_json, write_list, write_list_json};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Digest, Exclusion, FileKind, Mutant, Report, Verdict, Wildcard};
use serde_json::{Value, json};

use crate::{all, plain, raw, write_terminal};

/// The diff for replacing the text between `«` and `»`.
fn diff(marked: &str, replacement: &str) -> String {
    let (before, rest) = marked.split_once('«').unwrap();
    let (original, after) = rest.split_once('»').unwrap();
    let (text, mut manifest) = ([before, original, after].concat(), manifest(1));
    manifest.artifact.files[2].kind = FileKind::Plain(Digest::of_content(text.as_bytes()));
    let mutant = Mutant {
        start: before.len() as u32,
        end: (before.len() + original.len()) as u32,
        line: before.split('\n').count() as u32,
        replacement: replacement.into(),
        ..manifest.map.mutants[0].clone()
    };
    let diff = plain(|out| write_diff(&mutant, &manifest.artifact, |_| Some(text.clone()), out));
    diff.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_diff_shows_whole_lines_however_the_file_was_saved() {
    assert_eq!(diff("fn f() {\n\té(a «<» b);\n}", "<="), "2 - é(a < b);\n2 + é(a <= b);");
    assert_eq!(diff("\u{feff}é(a «<» b);\r\n", "<="), "1 - é(a < b);\n1 + é(a <= b);");
}

#[test]
fn a_diff_leaves_out_lines_that_stay_or_become_blank() {
    assert_eq!(diff("{\n    «go();»\n}", ""), "2 - go();");
    let body = diff("fn f() «{\r\n  if a {\r\n    b\r\n  }\r\n}»\r\n", "{\n  0\n}");
    assert_eq!(body, "2 - if a {\n3 -   b\n4 - }\n2 + 0");
}

#[test]
fn source_that_is_not_the_artifacts_is_not_shown() {
    let manifest = manifest(1);
    let other = |_: &_| Some(samples::source(1).replace("10", "11"));
    let diff = plain(|out| write_diff(&manifest.map.mutants[0], &manifest.artifact, other, out));
    assert_eq!(diff, "       2 - <\n       2 + <=\n");
}

#[test]
fn a_diff_takes_off_only_the_indentation_that_its_lines_share() {
    assert_eq!(diff("\t«\ta\n\n\t\t\tb»;", "\tc"), "1 - a\n2 - \n3 -     b;\n1 + c;");
    assert_eq!(diff("  «a\n\u{3000}\n  b»", ""), "1 - a\n2 - \u{3000}\n3 - b");
    assert_eq!(diff("a «\n  b\n  c\n» d", "\n  x\n  c\n"), "2 - b\n2 + x");
}

#[test]
fn one_mutants_diff_is_cut_at_a_thousand_lines_or_characters() {
    let lines = |count| diff(&format!("«{}»", vec!["a"; count].join("\n")), "");
    assert!(lines(1001).ends_with("\n1001 - a"));
    assert!(lines(1002).ends_with("\n1000 - a\n- … 2 more lines"));
    let [lead, changed, tail] = [("l", 1002), ("c", 2001), ("t", 1001)].map(|(it, n)| it.repeat(n));
    let expected = format!("1 - …{}{}…{}…\n", &lead[1..], &changed[1..], &tail[1..]);
    assert!(diff(&format!("{lead}«{changed}»{tail}"), "").starts_with(&expected));
}

fn terminal(report: &Report) -> String {
    plain(|out| write_terminal(report, |_| None, out))
}

#[test]
fn a_survivors_diff_is_cut_at_four_lines_and_160_characters() {
    let mut report = all(1, Verdict::Survived);
    let mutant = &mut report.manifest.map.mutants[0];
    (mutant.original, mutant.replacement) = (["a"; 6].join("\n"), "b".repeat(161));
    let expected = format!("5 - a\n         - … 2 more lines\n       2 + {}…\n", "b".repeat(160));
    assert!(terminal(&report).contains(&expected), "{}", terminal(&report));
}

#[test]
fn the_terminal_cuts_long_lists_and_says_how_much_is_left() {
    let text = terminal(&all(2001, Verdict::Survived));
    assert!(text.starts_with("Findings (2001): findings.json has the last 1\n"));
    assert_eq!(text.matches(": 1 mutant\n").count(), 2000);
    let text = terminal(&all(11, Verdict::Unmeasured));
    assert!(
        text.matches(samples::FILE).count() == 10 && text.contains("\n  and 1 more\n\nCoverage")
    );
    assert!(terminal(&all(13, Verdict::Unmeasured)).contains("and 3 more"));
    assert!(!terminal(&all(10, Verdict::Unmeasured)).contains("more"));
    assert!(
        terminal(&all(10, Verdict::Killed)).starts_with("Coverage: not applicable\n10 mutants")
    );
    assert!(terminal(&all(10, Verdict::Killed)).contains("\n   0 excluded\n"));
}

#[test]
fn the_terminal_shows_twenty_exclusions_that_are_in_use() {
    let with = |count| {
        let mut report = all(1, Verdict::Killed);
        let exclusion = Exclusion { item: Some(Wildcard("*".into())), ..Exclusion::default() };
        report.manifest.policy.exclusions = vec![exclusion; count];
        let text = terminal(&report);
        (text.matches("item *").count(), text.contains(" more, in report.json"))
    };
    assert_eq!([with(20), with(21)], [(20, false), (20, true)]);
}

#[test]
fn no_view_passes_on_a_users_escape_codes() {
    let (mut manifest, hostile) = (manifest(3), "::error::\x1b[2J\n::error::");
    for mutant in &mut manifest.map.mutants {
        mutant.file = samples::path(hostile);
        for text in
            [&mut mutant.item, &mut mutant.operator, &mut mutant.original, &mut mutant.replacement]
        {
            *text = hostile.into();
        }
        mutant.replacement += "x";
    }
    let report =
        Report::new(manifest, vec![Verdict::Survived, Verdict::NoCoverage, Verdict::Unmeasured]);
    let terminal = raw(|out| write_terminal(&report, |_| None, out));
    for view in [terminal, raw(|out| write_list(&report.manifest.map, &ListMarks::default(), out))]
    {
        assert!(view.contains("\\u{1b}[2J") && !view.contains("\x1b[2J"), "{view}");
        let view = anstream::adapter::strip_str(&view).to_string();
        assert!(!view.lines().any(|line| line.trim_start().starts_with("::")), "{view}");
    }
}

#[test]
fn the_list_gives_one_line_to_each_mutant() {
    let mut map = manifest(2).map;
    (map.mutants[1].original, map.mutants[1].replacement) = ("go(\n  1);".into(), String::new());
    let expected = format!(
        "src/lib.rs:2:7: {} relational in below_0000000: `<` -> `<=`\n\
         src/lib.rs:5:7: {} relational in below_0000001: remove `go( 1);`\n",
        map.mutants[0].id.short(),
        map.mutants[1].id.short(),
    );
    assert_eq!(raw(|out| write_list(&map, &ListMarks::default(), out)), expected);
}

#[test]
fn both_lists_mark_what_is_excluded_and_what_costs_a_build() {
    let map = manifest(3).map;
    let (id, built) = (map.mutants[1].id, map.mutants[2].id);
    let excluded = [(id, mutare_schema::Reason::Unsafe)].into();
    let marks = ListMarks { excluded, builds: [built].into() };
    let text = raw(|out| write_list(&map, &marks, out));
    let ends = text.lines().map(|line| line.rsplit('`').next().unwrap());
    assert_eq!(Vec::from_iter(ends), ["", " (excluded: unsafe)", " (costs a build)"]);
    let json: Value = raw(|out| write_list_json(&map, &marks, out)).parse().unwrap();
    assert_eq!(json["excluded"], json!({id.to_string(): "unsafe"}));
    assert_eq!(json["builds"], json!([built]));
}

#[test]
fn report_json_has_the_promised_fields_and_the_list_has_the_same_mutants() {
    let report = samples::report(&manifest(6));
    let mut json: Value = raw(|out| write_json(&report, out)).parse().unwrap();
    let mut mutants = json["mutants"].take();
    let ids = report.identities;
    let expected = json!({
        "format": 1, "run": ids.run, "artifact": ids.artifact, "map": ids.map, "policy": ids.policy,
        "complete": true, "score": {"numerator": 2, "denominator": 3}, "mutants": null,
        "totals": {"killed": 2, "survived": 1, "no_coverage": 1, "unviable": 1, "excluded": 1, "unmeasured": 0},
        "thresholds": [{
            "group": null, "measure": "score", "limit": {"numerator": 1, "denominator": 2},
            "value": {"numerator": 2, "denominator": 3}, "outcome": "met",
        }],
    });
    assert_eq!(json, expected);
    let expected = json!({
        "id": report.manifest.map.mutants[5].id, "file": "src/lib.rs", "item": "below_0000005",
        "line": 17, "column": 7, "start": 275, "end": 276, "operator": "relational",
        "original": "<", "replacement": "<=", "verdict": "excluded", "reason": "unsafe",
    });
    assert_eq!(mutants[5], expected);

    for mutant in mutants.as_array_mut().unwrap() {
        mutant.as_object_mut().unwrap().retain(|key, _| key != "verdict" && key != "reason");
    }
    let list: Value = raw(|out| write_list_json(&report.manifest.map, &ListMarks::default(), out))
        .parse()
        .unwrap();
    assert_eq!(list, json!({"mutants": mutants}));
}

#[test]
fn a_report_with_no_mutants_has_no_score() {
    let report = samples::report(&manifest(0));
    let json: Value = raw(|out| write_json(&report, out)).parse().unwrap();
    assert_eq!((&json["score"], &json["mutants"]), (&Value::Null, &json!([])));
    assert!(plain(|out| write_terminal(&report, |_| None, out)).contains("Score not applicable"));
}
