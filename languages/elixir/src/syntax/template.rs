//! Where a HEEx template holds Elixir.

use mutare_language::span::Span;

/// What starts text that holds no code, and what ends it.
const PLAIN: [(&str, &str); 4] = [("<%!--", "--%>"), ("<%#", "%>"), ("<%%", "%>"), ("<!--", "-->")];
/// In these elements, braces are text.
const RAW: [(&str, &str); 2] = [("<script", "</script"), ("<style", "</style")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    Condition,
}

/// The code in the part `within` of the file.
pub(super) fn expressions(file: &str, within: Span) -> Vec<(Span, Role)> {
    let (mut found, mut at, mut raw_until) = (Vec::new(), within.start, within.start);
    let (text, mut is_in_a_tag) = (&file[..within.end], false);
    let end_of = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |it| from + it);
    // Where such an element ends is not worked out, so all later braces count as text.
    let literal_from = end_of(within.start, "phx-no-curly-interpolation");
    while let Some(letter) = text[at..].chars().next() {
        let (rest, mut next) = (&text[at..], at + letter.len_utf8());
        if let Some((_, end)) = PLAIN.iter().find(|(start, _)| rest.starts_with(start)) {
            next = end_of(next, end);
        } else if rest.starts_with("<%") {
            next = end_of(at + 2, "%>");
            found.extend(in_a_tag(text, Span::new(at + 2, next)));
        } else if letter == '{' && (is_in_a_tag || (raw_until..literal_from).contains(&at)) {
            next = closing_brace(text, at);
            let is_condition = text[..at].ends_with(":if=");
            let role = if is_condition { Role::Condition } else { Role::Value };
            found.push((Span::new(at + 1, next), role));
        } else if is_in_a_tag && matches!(letter, '"' | '\'') {
            next = (end_of(next, &rest[..1]) + 1).min(text.len());
        } else if matches!(letter, '<' | '>') && (is_in_a_tag || at >= raw_until) {
            is_in_a_tag = letter == '<';
            if let Some((_, end)) = RAW.iter().find(|(start, _)| rest.starts_with(start)) {
                raw_until = end_of(at, end);
            }
        }
        at = next;
    }
    found
}

/// Of `<%= if a do %>`, only `a` is a whole expression.
fn in_a_tag(text: &str, tag: Span) -> Option<(Span, Role)> {
    let code = tag.text(text).trim_start_matches('=').trim_start();
    let (word, after) = code.split_once(char::is_whitespace).unwrap_or_default();
    let (start, code, role) = match (word, after.trim_end().strip_suffix(" do")) {
        ("if" | "unless", Some(inner)) => (tag.end - after.len(), inner, Role::Condition),
        ("case" | "for", Some(inner)) => (tag.end - after.len(), inner, Role::Value),
        _ if code.trim_end().ends_with("->") || ["else", "end"].contains(&code.trim_end()) => {
            return None;
        }
        _ => (tag.end - code.len(), code, Role::Value),
    };
    Some((Span::new(start, start + code.len()), role))
}

/// HEEx itself only counts braces.
fn closing_brace(text: &str, opening: usize) -> usize {
    let mut depth = 0;
    let closes = |byte: &u8| {
        depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
        depth == 0
    };
    text.as_bytes()[opening..].iter().position(closes).map_or(text.len(), |it| opening + it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(template: &str, expected: &[&str]) {
        let shown = |(span, role): (Span, Role)| {
            let prefix = if role == Role::Condition { "if " } else { "" };
            format!("{prefix}{}", span.text(template).trim())
        };
        let found = expressions(template, Span::new(0, template.len()));
        assert_eq!(Vec::from_iter(found.into_iter().map(shown)), expected);
    }

    #[test]
    fn code_is_in_braces_and_in_tags_of_eex() {
        check("<b :if={@a > 1} id={%{a: 1}.a}>é{@b}</b>", &["if @a > 1", "%{a: 1}.a", "@b"]);
        check("<%= if a do %>x<% else %><%= b %><% end %>", &["if a", "b"]);
        check("<%= case a do %><% 1 -> %>it's {b}<% end %>", &["a", "b"]);
    }

    #[test]
    fn comments_quoted_values_and_scripts_hold_no_braces_of_code() {
        check("<%!-- {a} --%><!-- {b} --><p x=\"{c}\" y='>{d}'>{e}", &["e"]);
        check("<script n={a}>if (b < 1) {c}; <%= d %></script>{e}", &["a", "d", "e"]);
        check("{a}<code phx-no-curly-interpolation id={b}>{c}</code>", &["a", "b"]);
    }

    #[test]
    fn a_template_that_never_closes_is_read_to_its_end() {
        for template in ["{", "<%", "<%=", "<a b=\"", "<!--", "<script", "<%>"] {
            assert!(expressions(template, Span::new(0, template.len())).len() <= 1);
        }
    }
}
