//! The files that a build script gives to a compiler which it starts without mutare's wrapper.

use camino::Utf8Path;
use mutare_rust_instrument::paths;
use mutare_schema::RelPath;

const FAILED_SCRIPT: &str = "failed to run custom build command for `";

/// The files in which such a compiler did not find the runtime, by what Cargo has `said`. A miss
/// costs only time, since bisection then finds their switches.
pub(super) fn lacking_the_runtime(said: &str, root: &Utf8Path) -> Vec<RelPath> {
    let of_script = |report: &str| -> Option<Vec<RelPath>> {
        let (_, folder) = report.lines().next()?.strip_suffix(")`")?.split_once(" (")?;
        let errors = report.lines().zip(report.lines().skip(1));
        let files = errors.filter(|(message, _)| message.contains("`__mutare`")).filter_map(|it| {
            let place = it.1.trim_start().strip_prefix("--> ")?;
            paths::relative(&Utf8Path::new(folder).join(place.rsplitn(3, ':').nth(2)?), root)
        });
        Some(files.collect())
    };
    said.split(FAILED_SCRIPT).skip(1).filter_map(of_script).flatten().collect()
}
