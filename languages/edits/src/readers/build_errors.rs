//! What compilers and linkers print when they give up. A test may print the same, so these count
//! only when no test is known to have failed.

const OPENINGS: &[&str] = &[
    "error: could not compile `",
    "== Compilation error in file ",
    "collect2: error: ld returned",
    "[ERROR] COMPILATION ERROR",
];
const PHRASES: &[&str] = &[": error: linker command failed", " error TS", ": error CS"];
const ENDINGS: &[&str] = &[" [build failed]", " [setup failed]"];

pub(crate) fn names_a_build_error(lines: &[&str]) -> bool {
    lines.iter().any(|line| {
        OPENINGS.iter().any(|it| line.starts_with(it))
            || PHRASES.iter().any(|it| line.contains(it))
            || ENDINGS.iter().any(|it| line.ends_with(it))
            || place_of_error(line).is_some()
    })
}

/// The file in `cart.c:3:14: error: ...`, as GCC, Clang and Swift write it. A failed assertion of
/// XCTest has no column, and javac's errors have none either.
pub(super) fn place_of_error(line: &str) -> Option<&str> {
    fn without_number(place: &str) -> Option<&str> {
        place.rsplit_once(':').filter(|(_, it)| it.parse::<u32>().is_ok()).map(|(rest, _)| rest)
    }
    let (place, _) = line.split_once(": error: ").or_else(|| line.split_once(": fatal error: "))?;
    let place = without_number(place)?;
    without_number(place).or(place.ends_with(".java").then_some(place))
}
