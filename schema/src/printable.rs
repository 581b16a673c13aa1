//! Users' text, made safe for a terminal or a CI log.

/// Keeps lines and tabs. Spells out whatever a terminal or CI system would obey.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n'));
        // GitHub Actions takes a line that starts with `::`, even indented, as a command.
        if line.trim_start().starts_with("::") {
            safe.push('\\');
        }
        safe.push_str(&printable_inline(content.unwrap_or(line)));
        safe.extend(content.map(|_| '\n'));
    }
    safe
}

/// For text that goes after the start of a line and must stay on it: spells out line breaks too.
pub fn printable_inline(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        // GitHub Actions and Azure Pipelines find these commands anywhere in a line.
        if character == '[' && (safe.ends_with("##") || safe.ends_with("##vso")) {
            safe.push_str("\\[");
        } else if reorders || (character.is_control() && character != '\t') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
