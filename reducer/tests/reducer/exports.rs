//! The limits that the readers of views set.

use mutare_reducer::{Format, Material, Shortfall, judge};
use mutare_schema::{Report, Sighting, Verdict, samples};
use serde_json::Value;

fn survivors(count: usize) -> Report {
    Report::new(samples::manifest(count), vec![Verdict::Survived; count])
}

fn view(format: Format, report: &Report, prefix: Option<&str>) -> String {
    let (judgement, prefix, mut out) = (judge(report, None), prefix.map(samples::path), Vec::new());
    format.write(&Material::new(report, &judgement, prefix.as_ref()), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn views_keep_to_githubs_limits_and_say_what_they_leave_out() {
    let report = survivors(25_003);
    let sarif: Value = view(Format::Sarif, &report, None).parse().unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 25_000);
    assert!(sarif["runs"][0]["invocations"].to_string().contains("3 more results"));

    let github = view(Format::Github, &report, None);
    assert_eq!(github.matches("::warning ").count(), 10);
    assert!(github.contains("the other 24993."), "{github}");

    let markdown = view(Format::Markdown, &report, None);
    let left = 25_003 - markdown.matches("```diff").count();
    assert!(markdown.len() < 65_536 && markdown.contains(&format!("And {left} more.")));
}

#[test]
fn a_file_outside_the_project_gets_its_path_in_the_repository() {
    let mut report = survivors(1);
    report.manifest.map.mutants[0].file = samples::path("../../shared/lib.rs");
    for (prefix, path) in [("a/b/c", "a/shared/lib.rs"), ("a", "../shared/lib.rs")] {
        assert!(view(Format::Github, &report, Some(prefix)).contains(&format!("file={path},")));
    }
}

#[test]
fn a_doubtful_point_is_never_written_as_a_hit_or_a_miss() {
    let mut report = samples::report(&samples::manifest_with_points(3));
    *report.points.last_mut().unwrap() = Sighting::Doubtful;
    let judgement = judge(&report, None);
    for format in [Format::Lcov, Format::Cobertura] {
        let shortfall = format.shortfall(&Material::new(&report, &judgement, None));
        assert_eq!(shortfall, Some(Shortfall::Doubtful));
    }
    assert!(view(Format::Markdown, &report, None).contains("| MC/DC | 1 | 3 | 1 unknown |"));
}
