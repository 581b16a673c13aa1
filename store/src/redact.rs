//! Keeps credentials out of messages.

use std::sync::LazyLock;

use mutare_schema::printable_inline;

use crate::cloud::Cloud;

/// Shorter values would match ordinary words, and are no secret.
const SHORTEST_SECRET: usize = 8;

/// Values that no message may show.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn among(variables: &[(String, String)]) -> Self {
        let secret = |name: &str| ["KEY", "SECRET", "TOKEN"].iter().any(|word| name.contains(word));
        let values = variables.iter().filter(|(name, _)| secret(name) && !name.ends_with("_FILE"));
        let values = values.map(|(_, value)| value.clone());
        Self(values.filter(|value| value.len() >= SHORTEST_SECRET).collect())
    }

    /// Another library's message, without the secrets or the private parts of its URLs.
    pub(crate) fn hide(&self, message: &str) -> String {
        self.blank(message).split_whitespace().map(url).collect::<Vec<_>>().join(" ")
    }

    fn blank(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}

/// Text such as a test's output, without the keys that the environment holds for any cloud.
pub fn without_credentials(text: &str) -> String {
    static OF_EVERY_CLOUD: LazyLock<Secrets> = LazyLock::new(|| {
        let clouds = [Cloud::Amazon, Cloud::Google, Cloud::Azure];
        Secrets::among(&clouds.map(|cloud| cloud.variables(&[])).concat())
    });
    OF_EVERY_CLOUD.blank(text)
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
