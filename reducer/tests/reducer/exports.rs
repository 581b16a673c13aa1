//! The limits that the readers of views set, and what keeps a view from being whole.

use std::io;

use mutare_reducer::{Format, ListMarks, Shortfall, ViewInput, judge, write_json};
use mutare_schema::Verdict::{Killed, NoCoverage, Survived};
use mutare_schema::{ChangedLines, Mutant, RelPath, Report, Sighting, samples};
use serde_json::{Value, json};

use crate::{all, showcase};

fn view(format: Format, report: &Report) -> String {
    crate::view(format, report, |_| None, None)
}

#[test]
fn formats_have_the_names_that_pipelines_use() {
    let names =
        Format::ALL.map(|it| format!("{} {} {}", it.name(), it.file_name(), it.shows_source()));
    let expected = [
        "html report.html true",
        "stryker report.stryker.json true",
        "sarif report.sarif false",
        "junit report.junit.xml false",
        "lcov report.lcov false",
        "cobertura report.cobertura.xml false",
        "markdown report.md true",
        "github report.github.txt false",
    ];
    assert_eq!(names, expected);
}

#[test]
fn sarif_keeps_to_githubs_limit_and_says_what_it_leaves_out() {
    let sarif = view(Format::Sarif, &all(5_001, Survived));
    assert_eq!(sarif.matches(r#""ruleId""#).count(), 5_000);
    let note = r#"{"level":"warning","message":{"text":"report.json has 1 more."}}"#;
    assert!(sarif.contains(note));
}

#[test]
fn a_sarif_region_has_no_end_if_its_original_is_cut_short() {
    for (original, length) in [("<", 2), ("a…", 4)] {
        let mut report = all(1, Survived);
        let mutant = &mut report.manifest.map.mutants[0];
        (mutant.original, mutant.end) = (original.into(), mutant.start + length);
        let sarif: Value = view(Format::Sarif, &report).parse().unwrap();
        let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(location["region"], json!({"startLine": 2, "startColumn": 7}));
    }
}

#[test]
fn a_sarif_message_escapes_brackets_only_if_they_would_make_a_link() {
    let mut report = all(1, Survived);
    report.manifest.map.mutants[0].replacement = "a[0]".into();
    assert!(view(Format::Sarif, &report).contains("`a[0]`"));
}

#[test]
fn annotations_keep_to_ten_of_each_level_and_count_the_rest() {
    let mut crowded = all(12, Survived);
    crowded.manifest.map.mutants.iter_mut().for_each(|mutant| mutant.line = 2);
    for (report, level, annotations, left) in [
        (all(11, Survived), "::warning ", 10, 1),
        (all(12, NoCoverage), "::notice ", 10, 3),
        (crowded, "::warning ", 1, 11),
    ] {
        let github = view(Format::Github, &report);
        assert_eq!(github.matches(level).count(), annotations, "{github}");
        assert!(github.contains(&format!("report.json has the other {left}.\n")), "{github}");
    }
}

/// What Markdown shows of survivors whose entries all have the same length, but for `padding`.
fn survivors_shown(padding: usize) -> (usize, String) {
    let mut report = all(400, Survived);
    report.manifest.map.mutants.iter_mut().for_each(|mutant| mutant.line = 2);
    report.manifest.map.mutants[0].item += &"x".repeat(padding);
    let markdown = view(Format::Markdown, &report);
    let (_, list) = markdown.split_once("come first.\n\n").unwrap();
    let (shown, rest) = list.split_once("\nAnd ").unwrap();
    assert!(rest.starts_with(&format!("{} more.\n", 400 - shown.matches("```diff").count())));
    (shown.len(), markdown)
}

#[test]
fn markdown_fills_30_000_bytes_with_survivors_and_fits_a_comment() {
    let room = 30_000 - survivors_shown(0).0;
    let (full, markdown) = survivors_shown(room);
    assert!(full == 30_000 && markdown.len() < 65_536);
    assert!(survivors_shown(room + 1).0 < 30_000);
}

#[test]
fn markdown_fills_6_000_bytes_with_any_other_list() {
    let shown = |padding: usize| {
        let mut report = all(200, NoCoverage);
        report.manifest.map.mutants[0].item += &"x".repeat(padding);
        let markdown = view(Format::Markdown, &report);
        markdown.split_once("</summary>\n\n").unwrap().1.find("\nAnd ").unwrap()
    };
    let room = 6_000 - shown(0);
    assert_eq!(shown(room), 6_000);
    assert!(shown(room + 1) < 6_000);
}

#[test]
fn markdown_cuts_long_names_and_long_edits() {
    let mut report = all(2, Survived);
    let [long, nameless] = &mut report.manifest.map.mutants[..] else { unreachable!() };
    (long.item, long.original, nameless.item) =
        ("n".repeat(201), "old\n".repeat(6) + "x", "".into());
    let markdown = view(Format::Markdown, &report);
    assert!(markdown.contains(&format!("in `{}…` ", "n".repeat(200))), "{markdown}");
    assert!(markdown.contains("- old\n- … 3 more lines\n+ <=\n") && markdown.contains("in `  ` "));
}

#[test]
fn markdown_leaves_out_what_is_empty() {
    let mut manifest = samples::manifest(1);
    (manifest.policy.min_score, manifest.policy.exclude) = Default::default();
    let report = Report::new(manifest, vec![Killed]);
    insta::assert_snapshot!(crate::view(
        Format::Markdown,
        &report,
        |_| Some(samples::source(1)),
        None
    ));
}

#[test]
fn markdown_tells_a_dimension_with_no_points_and_exclusions_that_are_all_in_use() {
    let mut report = showcase::complete();
    report.manifest.policy.exclusions.pop();
    assert!(view(Format::Markdown, &report).contains("<summary>Exclusions</summary>"));
    let mut manifest = samples::manifest_with_points(1);
    manifest.map.points[0].arms.clear();
    let markdown = view(Format::Markdown, &samples::report(&manifest));
    assert!(markdown.contains("| arms and clauses | 0 | 0 | not applicable |"), "{markdown}");
}

#[test]
fn stryker_gets_a_files_own_language_and_else_the_runs() {
    let mut report = all(1, Survived);
    report.manifest.artifact.language = "text".into();
    let cases = "b.d/C.HH=cpp a.py/run=text a.sh=bash a.h=c a.cs=csharp a.dart=dart a.exs=elixir \
                 a.go=go a.groovy=groovy a.java=java a.mjs=javascript a.kt=kotlin a.lua=lua \
                 a.m=objectivec a.php=php a.py=python a.rb=ruby a.rs=rust a.scala=scala \
                 a.swift=swift a.tsx=typescript";
    for (path, language) in cases.split(' ').map(|case| case.split_once('=').unwrap()) {
        report.manifest.map.mutants[0].file = samples::path(path);
        let log: Value = view(Format::Stryker, &report).parse().unwrap();
        assert_eq!(log["files"][path]["language"], language);
    }
}

#[test]
fn the_top_level_is_no_name_and_an_empty_diff_is_said_to_be_one() {
    let mut report = all(1, Survived);
    report.manifest.map.mutants[0].item = Mutant::TOP_LEVEL.into();
    report.manifest.policy.lines = Some(ChangedLines::default());
    let markdown = view(Format::Markdown, &report);
    assert!(markdown.contains("`src/lib.rs:2` · "), "{markdown}");
    assert!(markdown.contains("The diff adds or changes no line of the project."), "{markdown}");
}

#[test]
fn a_file_outside_the_project_gets_its_path_in_the_repository() {
    let mut report = all(1, Survived);
    report.manifest.map.mutants[0].file = samples::path("../../shared/lib.rs");
    for (prefix, path) in
        [("a/b/c", "a/shared/lib.rs"), ("a", "../shared/lib.rs"), ("../a", "../../shared/lib.rs")]
    {
        let github = crate::view(Format::Github, &report, |_| None, Some(prefix));
        assert!(github.contains(&format!("file={path},")), "{github}");
    }
}

#[test]
fn xml_holds_no_character_that_it_cannot() {
    let mut report = all(1, Killed);
    report.manifest.map.mutants[0].item = "a\u{ffff}\u{fffe}\0".into();
    assert!(view(Format::Junit, &report).contains("name=\"a\u{fffd}\u{fffd}\\u{0} relational"));
}

#[test]
fn the_page_shows_the_first_60_characters_of_a_points_code() {
    let (mut manifest, source) = (samples::manifest_with_points(1), "x".repeat(61));
    let digest = mutare_schema::Digest::of_content(source.as_bytes());
    manifest.artifact.files[2].kind = mutare_schema::FileKind::Executable(digest);
    manifest.map.points[0].arms[0] = [1, 1, 0, 61].into();
    let page =
        crate::view(Format::Html, &samples::report(&manifest), |_| Some(source.clone()), None);
    assert!(page.contains(&format!("arm `{}…`", &source[..60])));
}

/// The formats that fall short, with how, and `!` where that forbids writing.
fn shortfalls(report: &Report, source: impl Fn(&RelPath) -> Option<String>) -> Vec<String> {
    let judgement = judge(report, Default::default());
    let findings = mutare_reducer::Findings::new(report, None);
    let mut input = ViewInput::new(&findings, &judgement, None);
    input.read_source(source);
    let line = |format: Format| {
        let shortfall: Shortfall = format.shortfall(&input)?;
        let mark = if shortfall.forbids_writing() { "!" } else { "" };
        Some(format!("{}{mark} {shortfall:?}", format.name()))
    };
    Format::ALL.into_iter().filter_map(line).collect()
}

#[test]
fn a_view_that_would_mislead_is_not_written() {
    let (mut report, source) = (showcase::complete(), showcase::source);
    assert_eq!(shortfalls(&report, source), [""; 0]);
    let refused = ["sarif! Incomplete", "lcov! Incomplete", "cobertura! Incomplete"];
    assert_eq!(shortfalls(&showcase::incomplete(), source), refused);
    report.points[1] = Sighting::Doubtful;
    assert_eq!(shortfalls(&report, source), ["lcov! Doubtful", "cobertura! Doubtful"]);
    report.points.fill(Sighting::NotCompiled);
    assert_eq!(shortfalls(&report, source), ["lcov NoPoints", "cobertura NoPoints"]);
}

#[test]
fn missing_source_is_named() {
    let report = showcase::complete();
    let all_but_one = |file: &RelPath| showcase::source(file).filter(|it| !it.contains("nothing"));
    let one = r#"Source("the measured source of src/zero.rs")"#;
    let expected =
        ["html Lacks", "stryker! Needs", "markdown Lacks"].map(|it| format!("{it}{one}"));
    assert_eq!(shortfalls(&report, all_but_one), expected);
    assert!(shortfalls(&report, |_| None)[0].ends_with(r#"src/price.rs and 2 other files")"#));
}

#[test]
fn a_view_that_could_not_be_written_out_is_an_error() {
    let report = all(1, Survived);
    let (judgement, full) = (judge(&report, Default::default()), || io::Cursor::new([0; 8]));
    let findings = mutare_reducer::Findings::new(&report, None);
    assert!(Format::Junit.write(&ViewInput::new(&findings, &judgement, None), full()).is_err());
    assert!(write_json(&report, full()).is_err());
    assert!(
        mutare_reducer::write_list(&report.manifest.map, &ListMarks::default(), full()).is_err()
    );
    let comparison = mutare_reducer::Comparison::new(&report, &report);
    assert!(mutare_reducer::write_comparison_json(&comparison, full()).is_err());
}

#[test]
fn a_long_edit_is_listed_by_its_first_60_characters() {
    let mut report = all(1, Survived);
    let Mutant { replacement, .. } = &mut report.manifest.map.mutants[0];
    *replacement = "x".repeat(61);
    assert!(view(Format::Github, &report).contains(&format!("`<` -> `{}…`", "x".repeat(60))));
}

#[test]
fn sarif_places_an_edit_of_three_lines_in_a_file_with_marks_in_its_name() {
    let mut report = all(1, Survived);
    let mutant = &mut report.manifest.map.mutants[0];
    (mutant.original, mutant.end) = ("a\nbc\nd".into(), mutant.start + 6);
    mutant.file = samples::path("a-b_c~d e.rs");
    let sarif: Value = view(Format::Sarif, &report).parse().unwrap();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a-b_c~d%20e.rs");
    assert_eq!([&location["region"]["endLine"], &location["region"]["endColumn"]], [4, 2]);
}

#[test]
fn cobertura_gives_100_percent_to_a_line_whose_branches_are_all_taken() {
    let mut report = samples::report(&samples::manifest_with_points(1));
    report.points.fill(Sighting::Hit);
    assert!(view(Format::Cobertura, &report).contains(r#"condition-coverage="100% ("#));
}

#[test]
fn markdown_fences_a_name_with_more_backticks_than_it_holds() {
    let mut report = all(1, Survived);
    report.manifest.map.mutants[0].item = "`a".into();
    assert!(view(Format::Markdown, &report).contains("in `` `a `` "));
}

#[test]
fn markdown_lists_the_file_with_the_most_survivors_first() {
    let mut report = Report::new(samples::manifest(2), vec![Killed, Survived]);
    report.manifest.map.mutants[0].file = samples::path("a.rs");
    let markdown = view(Format::Markdown, &report);
    assert!(markdown.contains("| `src/lib.rs` | 0% | 0 | 1 | 0 |\n| `a.rs` |"), "{markdown}");
}

#[test]
fn a_view_gives_no_score_where_no_mutant_was_tested() {
    assert!(view(Format::Github, &all(1, NoCoverage)).contains("Score not applicable: 0 killed"));
}
