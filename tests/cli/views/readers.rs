//! Each view, held to its published schema or read by someone else's parser.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{
    HOSTILE_PATH, awkward, awkward_views, finish, repository, text, views_of_the_first_release,
};
use crate::support::{Ran, Scratch};
use crate::tools;

fn schema(name: &str) -> Option<PathBuf> {
    let path = repository(".ci/tools/schemas").join(name);
    if !path.exists() {
        tools::skip(&format!("{name} is not installed"));
    }
    path.exists().then_some(path)
}

fn read_with(scratch: &Scratch, program: &str, arguments: &str) -> Option<Ran> {
    let program = tools::find(program)?;
    Some(finish(&mut scratch.command(program.to_str()?, arguments)).exits(0))
}

/// The view, once it fits the schema.
fn validated(scratch: &Scratch, view: &str, schema_name: &str) -> Option<Value> {
    let (schema, program) = (schema(schema_name)?, tools::find("check-jsonschema")?);
    // A pattern in SARIF's schema has a bare bracket, which only the older dialect allows.
    let options = "--regex-variant nonunicode --default-filetype json --schemafile";
    let mut check = scratch.command(program.to_str()?, options);
    finish(check.arg(schema).arg(view)).exits(0);
    text(scratch, view).parse().ok()
}

fn xpath(scratch: &Scratch, view: &str, expression: &str) -> Option<String> {
    Some(
        read_with(scratch, "xmllint", &format!("--xpath {expression} {view}"))?
            .stdout
            .trim()
            .into(),
    )
}

#[test]
fn strykers_schema_fits_and_columns_count_utf16_units() {
    let scratch = awkward(&[0]);
    scratch.reduce("store --source project --out out --format stryker").exits(4);
    let Some(log) = validated(&scratch, "out/report.stryker.json", "stryker.json") else { return };
    let plain = log["files"]["src/lib.rs"]["mutants"].as_array().unwrap();
    let statuses: Vec<_> = plain[..6].iter().map(|mutant| &mutant["status"]).collect();
    assert_eq!(
        statuses,
        ["Pending", "Survived", "NoCoverage", "CompileError", "Killed", "Ignored"]
    );
    let expected = json!({"start": {"line": 3, "column": 12}, "end": {"line": 4, "column": 4}});
    assert_eq!(log["files"][format!("z{HOSTILE_PATH}")]["mutants"][1]["location"], expected);
}

#[test]
fn sarifs_schema_fits_and_a_result_spans_its_mutant() {
    let scratch = awkward_views();
    let Some(log) = validated(&scratch, "out/report.sarif", "sarif.json") else { return };
    let results = log["runs"][0]["results"].as_array().unwrap();
    let rules: Vec<_> = results.iter().map(|result| &result["ruleId"]).collect();
    assert_eq!(rules, ["survived", "survived", "no_coverage"]);
    let uri =
        "zsrc/%3Cb%3Ea%2C%20b%3A%20%60c%60%7C%5Bd%5D%28e%29%250A%26%0A%3A%3Aerror%3A%3A%C3%A9.rs";
    let region = json!({"startLine": 3, "startColumn": 11, "endLine": 4, "endColumn": 4});
    let expected = json!({"artifactLocation": {"uri": uri}, "region": region});
    assert_eq!(results[1]["locations"][0]["physicalLocation"], expected);
    assert!(results[1]["message"]["text"].as_str().unwrap().contains(r"\[a\](1)"));
}

#[test]
fn junits_schema_fits_and_markup_stays_text() {
    let (scratch, view) = (awkward(&[0]), "out/report.junit.xml");
    scratch.reduce("store --out out --format junit").exits(4);
    let (Some(schema), Some(xmllint)) = (schema("junit.xsd"), tools::find("xmllint")) else {
        return;
    };
    finish(scratch.command(xmllint.to_str().unwrap(), "--noout --schema").arg(schema).arg(view))
        .exits(0);
    let ask = |expression: &str| xpath(&scratch, view, expression).unwrap();
    let kinds = [
        ("testcase", "tests", "12"),
        ("failure", "failures", "3"),
        ("error", "errors", "1"),
        ("skipped", "skipped", "6"),
    ];
    for (element, attribute, expected) in kinds {
        assert_eq!(ask(&format!("count(//{element})")), expected, "{element}");
        assert_eq!(ask(&format!("sum(//@{attribute})")), expected, "{attribute}");
    }
    let name = ask("string((//testcase)[12]/@name)");
    assert!(
        name.starts_with(r#"</script><img src=x onerror=alert(1)>]]>&amp;"\u{1b}[2J\n"#),
        "{name}"
    );
}

// Of the ten sample functions, two are not compiled. Of the eight others, three are wholly
// reached, three only by a true condition, and two not at all. Each has two lines.

#[test]
fn genhtml_reads_the_lcov_file() {
    let scratch = awkward_views();
    let arguments = "--branch-coverage --output-directory ../pages ../out/report.lcov";
    let Some(genhtml) = tools::find("genhtml") else { return };
    let mut genhtml = scratch.command(genhtml.to_str().unwrap(), arguments);
    let ran = finish(genhtml.current_dir(scratch.path("project"))).exits(0);
    let ran =
        ran.prints("(12 of 16 lines)").prints("(6 of 8 functions)").prints("(9 of 16 branches)");
    assert_eq!(ran.stderr, "");
}

#[test]
fn pycobertura_reads_the_cobertura_file() {
    let (scratch, view) = (awkward_views(), "out/report.cobertura.xml");
    let Some(rates) = xpath(&scratch, view, "concat(/*/@line-rate,'/',/*/@branch-rate)") else {
        return;
    };
    assert_eq!(rates, "0.7500/0.5625");
    let Some(ran) = read_with(&scratch, "pycobertura", &format!("show --format json {view}"))
    else {
        return;
    };
    let file = &ran.stdout.parse::<Value>().unwrap()["files"][0];
    assert_eq!((&file["Filename"], &file["Stmts"]), (&json!("src/lib.rs"), &json!(16)));
    // A tilde marks a line with a branch that was not taken.
    assert_eq!(file["Missing"], "~5, 7-8, ~17, 19-20, ~29");
}

#[test]
fn githubs_markdown_parser_finds_no_markup_in_users_text() {
    let scratch = awkward_views();
    let options = "--unsafe -e table -e autolink -e strikethrough out/report.md";
    let Some(ran) = read_with(&scratch, "cmark-gfm", options) else { return };
    let tags = ran
        .stdout
        .split('<')
        .skip(1)
        .filter_map(|tag| tag.trim_start_matches('/').split([' ', '>']).next());
    let ours = "h2 h3 p strong table thead tbody tr th td code pre details summary ul li";
    for tag in tags {
        assert!(ours.split(' ').any(|own| own == tag), "<{tag}> in:\n{}", ran.stdout);
    }
    let path = r"<td><code>zsrc/&lt;b&gt;a, b: `c`|[d](e)%0A&amp;\n::error::é.rs</code></td>";
    ran.prints(path)
        .prints("- a &lt; 10\n+ a &lt;= 10\n")
        .prints("<td>condition outcomes</td>")
        .prints("Exclusions (1 stale)")
        .prints("✅ in group <code>");
}

#[test]
fn each_line_of_the_github_view_is_one_command_of_ours() {
    let scratch = awkward(&[]);
    let options = "--format github --path-prefix ./crates/a/ --min-score 99 --max-no-coverage 100";
    let ran = scratch.reduce(&format!("store --out out {options}")).exits(1);
    let view = text(&scratch, "out/report.github.txt");
    let commands: Vec<_> = view.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    let expected = [
        "warning file=crates/a/src/lib.rs,line=5,col=7,title=No test notices 1 mutant",
        r"warning file=crates/a/zsrc/<b>a%2C b%3A `c`|[d](e)%250A&\n%3A%3Aerror%3A%3Aé.rs,line=3,col=11,title=No test notices 1 mutant",
        "notice file=crates/a/src/lib.rs,line=8,col=7,title=No test reaches 1 mutant",
        "notice title=mutare",
        "error title=mutare",
    ];
    assert_eq!(commands, expected);
    assert!(!view.contains('\u{1b}'));
    let obeyed = ran.stdout.lines().filter(|line| line.trim_start().starts_with("::"));
    assert!(obeyed.eq(view.lines()), "{}", ran.stdout);
}

#[test]
fn every_view_of_the_first_releases_store_has_its_mutants_or_its_points() {
    let scratch = views_of_the_first_release();
    let findings: Value = text(&scratch, "out/findings.json").parse().unwrap();
    let of_findings = findings["findings"].as_array().unwrap().iter();
    assert_eq!(of_findings.map(|it| it["mutants"].as_array().unwrap().len()).sum::<usize>(), 6);
    for (view, expected) in [
        ("report.md", "width <= 10"),
        ("report.github.txt", "::warning file=src/lib.rs,line=2,"),
        ("report.lcov", "DA:2,1"),
    ] {
        assert!(text(&scratch, &format!("out/{view}")).contains(expected), "{view}");
    }
    if let Some(log) = validated(&scratch, "out/report.stryker.json", "stryker.json") {
        assert_eq!(log["files"]["src/lib.rs"]["mutants"].as_array().unwrap().len(), 14);
    }
    if let Some(log) = validated(&scratch, "out/report.sarif", "sarif.json") {
        assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), 6);
    }
    for (view, expression, expected) in [
        ("out/report.junit.xml", "count(//testcase)", "14"),
        ("out/report.cobertura.xml", "string(//line[@number=2]/@hits)", "1"),
    ] {
        xpath(&scratch, view, expression).inspect(|found| assert_eq!(found, expected, "{view}"));
    }
}
