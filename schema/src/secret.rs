//! Which variables hold what no message or document may give away.

pub fn names_a_secret(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    ["CONNECTION_STRING", "KEY", "PASSW", "_PASS", "_PWD", "SECRET", "TOKEN"]
        .iter()
        .any(|word| name.contains(word))
        && !name.ends_with("_FILE")
}
