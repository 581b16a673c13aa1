//! Every view of the showcase, whole.

use insta::assert_snapshot;
use mutare_reducer::{Format, ListMarks, write_json, write_list};
use serde_json::Value;

use crate::showcase::{complete, incomplete, source};
use crate::{coloured, raw, view, write_terminal};

/// With the source, and with the project in a folder of its repository.
fn of_complete(format: Format) -> String {
    view(format, &complete(), source, Some("shop"))
}

fn of_incomplete(format: Format) -> String {
    view(format, &incomplete(), |_| None, None)
}

fn indented(json: &str) -> String {
    format!("{:#}", json.parse::<Value>().unwrap())
}

#[test]
fn terminal() {
    assert_snapshot!(coloured(|out| write_terminal(&complete(), source, out)));
    assert_snapshot!(coloured(|out| write_terminal(&incomplete(), |_| None, out)));
}

#[test]
fn list() {
    assert_snapshot!(raw(|out| write_list(&complete().manifest.map, &ListMarks::default(), out)));
}

#[test]
fn json() {
    assert_snapshot!(raw(|out| write_json(&complete(), out)));
    let json: Value = raw(|out| write_json(&incomplete(), out)).parse().unwrap();
    let scope = r#"{"lines":[{"path":"src/price.rs","ranges":[[2,3],[5,5]]}],"mutants":null}"#;
    assert_eq!(json["scope"].to_string(), scope);
    assert_eq!(json["thresholds"][0]["outcome"], "incomplete");
    assert_eq!(json["thresholds"][0]["value"], Value::Null);
}

#[test]
fn markdown() {
    assert_snapshot!(of_complete(Format::Markdown));
    assert_snapshot!(of_incomplete(Format::Markdown));
}

#[test]
fn github() {
    assert_snapshot!(of_complete(Format::Github));
    assert_snapshot!(of_incomplete(Format::Github));
}

#[test]
fn junit() {
    assert_snapshot!(of_incomplete(Format::Junit));
    assert!(
        of_complete(Format::Junit).contains(r#"name="shop/src/price.rs" tests="9" failures="6""#)
    );
}

#[test]
fn lcov() {
    assert_snapshot!(of_complete(Format::Lcov));
}

#[test]
fn cobertura() {
    assert_snapshot!(of_complete(Format::Cobertura));
}

#[test]
fn sarif() {
    let sarif = of_complete(Format::Sarif);
    assert!(sarif.ends_with("}\n"));
    assert_snapshot!(indented(&sarif));
}

#[test]
fn stryker() {
    let stryker = view(Format::Stryker, &incomplete(), source, None);
    assert!(stryker.ends_with("}\n"));
    assert_snapshot!(indented(&stryker));
}

/// What the page then shows is tested in a browser.
#[test]
fn html() {
    let page = of_complete(Format::Html);
    let (head, rest) = page.split_once(r#"<script id="report" type="application/json">"#).unwrap();
    let (json, script) = rest.split_once("</script>").unwrap();
    assert!(head.contains(r#"content="default-src 'none'; "#) && head.contains(":root {"));
    assert!(script.contains("function ") && script.ends_with("</script>\n</html>\n"));
    assert!(!json.contains('<'));
    assert_snapshot!(json.replace("},", "},\n").replace("],", "],\n"));
}
