use std::io;

use mutare_reducer::{write_diff, write_json, write_list, write_list_json, write_terminal};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Digest, FileKind, Mutant, Report, Verdict};
use serde_json::{Value, json};

fn raw(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn plain(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    anstream::adapter::strip_str(&raw(write)).to_string()
}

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
fn the_terminal_shows_survivors_then_untested_code_then_the_summary() {
    let mut manifest = manifest(7);
    manifest.map.mutants[3].item = manifest.map.mutants[2].item.clone();
    let mut verdicts: Vec<_> = manifest.map.ordinals().map(samples::verdict).collect();
    (verdicts[3], verdicts[6]) = (Verdict::NoCoverage, Verdict::Unmeasured);
    let report = Report::new(manifest, verdicts);
    let id = |index: usize| report.manifest.map.mutants[index].id.short();
    let expected = format!(
        "Survived (1): tests reach these and still pass

below_0000001
  src/lib.rs:5:7  relational  {}
       5 - a < 10
       5 + a <= 10

No coverage (2): no test reaches these

  src/lib.rs:8:7  below_0000002  2 mutants

Unmeasured (1): nothing is known of these

  src/lib.rs:20:7  relational  {}

Coverage: not applicable
7 mutants in run {}
  2 killed
  1 survived
  2 no coverage
  0 unviable
  1 excluded (1 unsafe)
  1 unmeasured
Score 66.6%: 2 of 3 killed; 2 with no coverage; incomplete
",
        id(1),
        id(6),
        report.identities.run.short(),
    );
    assert_eq!(plain(|out| write_terminal(&report, |_| Some(samples::source(7)), out)), expected);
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
    for view in [terminal, raw(|out| write_list(&report.manifest.map, out))] {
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
    assert_eq!(raw(|out| write_list(&map, out)), expected);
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
    let list: Value = raw(|out| write_list_json(&report.manifest.map, out)).parse().unwrap();
    assert_eq!(list, json!({"mutants": mutants}));
}

#[test]
fn a_report_with_no_mutants_has_no_score() {
    let report = samples::report(&manifest(0));
    let json: Value = raw(|out| write_json(&report, out)).parse().unwrap();
    assert_eq!((&json["score"], &json["mutants"]), (&Value::Null, &json!([])));
    assert!(plain(|out| write_terminal(&report, |_| None, out)).contains("Score not applicable"));
}
