//! One page that needs nothing else. The report travels in it as JSON, and its script draws it.

mod data;

use std::io::{self, Write};

use super::ViewInput;

/// The browser holds the page to this, so it can fetch nothing whatever the report holds.
const SECURITY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const BODY: &str = include_str!("body.html");
const STYLE: &str =
    concat!(include_str!("frame.css"), include_str!("page.css"), include_str!("narrow.css"));
const SCRIPT: &str = concat!(
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/address.js"),
    include_str!("script/source.js"),
    include_str!("script/filter.js"),
    include_str!("script/mutant.js"),
    include_str!("script/tree.js"),
    include_str!("script/listing.js"),
    include_str!("script/pages.js"),
    include_str!("script/figures.js"),
    include_str!("script/points.js"),
    include_str!("script/selection.js"),
    include_str!("script/main.js"),
);

pub(super) fn write(input: &ViewInput, out: &mut dyn Write) -> io::Result<()> {
    let run = input.report.identities.run.short();
    // Only a `<` can end the element, or hide its end.
    let json = serde_json::to_string(&data::measurement(input))?.replace('<', "\\u003c");
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{SECURITY}">
<meta name="viewport" content="width=device-width">
<title>mutare {run}</title>
<link rel="icon" href="data:,">
<style>
{STYLE}</style>
{BODY}<script id="report" type="application/json">{json}</script>
<script>
"use strict";
{SCRIPT}</script>
</html>
"#
    )
}
