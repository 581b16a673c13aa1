//! Keeps credentials out of messages.

use std::sync::LazyLock;

use mutare_schema::{names_a_secret, printable_inline};

/// Shorter values would match ordinary words, and are no secret.
const SHORTEST_SECRET: usize = 8;
const SHORTEST_PASSWORD: usize = 6;
/// For one word of a value, which may be printed alone, as a field of JSON or between escapes.
const SHORTEST_PART: usize = 10;

/// Values that no message may show.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn among(variables: &[(String, String)]) -> Self {
        let values = variables.iter().filter(|(name, _)| names_a_secret(name));
        let values = values.map(|(_, value)| value.clone());
        Self(values.filter(|value| value.len() >= SHORTEST_SECRET).collect())
    }

    /// The lines and words of each hidden value, also as `{:?}` escapes them, and the password of
    /// any URL.
    fn in_environment(is_hidden: impl Fn(&str, &str) -> bool) -> Self {
        let mut secrets = Vec::new();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let shortest = if names_a_secret(&name) { SHORTEST_PASSWORD } else { SHORTEST_SECRET };
            let lines = value
                .lines()
                .map(str::trim)
                .filter(|it| it.len() >= shortest && is_hidden(&name, &value));
            secrets.extend(lines.flat_map(|line| {
                [line.to_owned(), format!("{line:?}").trim_matches('"').to_owned()]
            }));
            let parts = value.split(|it: char| !it.is_alphanumeric() && !"-_+".contains(it));
            let parts = parts.filter(|it| it.len() >= SHORTEST_PART && is_hidden(&name, &value));
            secrets.extend(parts.map(str::to_owned));
            let password =
                url::Url::parse(&value).ok().and_then(|url| url.password().map(str::to_owned));
            secrets.extend(password.filter(|it| it.len() >= SHORTEST_PASSWORD));
        }
        // Longest first, or blanking one word of a secret would leave the rest unmatched.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.dedup();
        Self(secrets)
    }

    /// Another library's message, without the secrets or the private parts of its URLs.
    pub(crate) fn hide(&self, message: &str) -> String {
        self.blank(message).split_whitespace().map(url).collect::<Vec<_>>().join(" ")
    }

    fn blank(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}

/// A message without the secrets that the environment holds.
pub fn without_credentials(text: &str) -> String {
    static SECRETS: LazyLock<Secrets> =
        LazyLock::new(|| Secrets::in_environment(|name, _| names_a_secret(name)));
    SECRETS.blank(text)
}

/// A test's output, for a store. Any variable may be secret, so only paths and short values stay.
pub fn without_variables(text: &str) -> String {
    static VALUES: LazyLock<Secrets> = LazyLock::new(|| {
        Secrets::in_environment(|name, value| names_a_secret(name) || !value.starts_with('/'))
    });
    VALUES.blank(text)
}

/// The name of a variable whose secret the text holds.
pub fn secret_in(text: &str) -> Option<String> {
    secret_variables().find_map(|(name, value)| text.contains(&value).then_some(name))
}

/// Each with its value: those with a secret's name, and URLs with a password.
pub fn secret_variables() -> impl Iterator<Item = (String, String)> {
    let all = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, value)| {
        let has_a_password = url::Url::parse(value).is_ok_and(|it| it.password().is_some());
        (names_a_secret(name) || has_a_password)
            && value.len() >= SHORTEST_PART
            && !value.starts_with('/')
    })
}

/// Drops user-info, query and fragment. Works on text, because a URL that does not parse is
/// printed too. Text that is no URL is only made printable.
pub(crate) fn url(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return printable_inline(text) };
    let end = rest.find(['?', '#']).unwrap_or(rest.len());
    let start = rest.rfind('@').map_or(0, |at| at + 1);
    // An `@` after a `?` may be in a password or in a query, so neither side of it is safe.
    printable_inline(&format!("{scheme}://{}", rest.get(start..end).unwrap_or("…")))
}
