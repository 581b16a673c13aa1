//! JUnit XML, which most runners can write.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::LanguageError;
use quick_xml::events::Event;

use super::{Sign, Tests};

/// A file that cannot be read may have held a failure.
pub(super) fn read(path: &Utf8Path) -> Tests {
    let results: Vec<_> = files(path).iter().map(|file| read_file(file)).collect();
    match Tests::of_all(results.iter().flatten().copied()) {
        Tests { result: Sign::Passed, .. } if results.contains(&None) => Tests::default(),
        tests => tests,
    }
}

pub(super) fn remove(path: &Utf8Path) -> Result<(), LanguageError> {
    files(path).iter().try_for_each(|file| fs::remove_file(file).map_err(LanguageError::io(file)))
}

/// The result files, except any behind a link, which could lead into the user's project.
fn files(path: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut files = match path.read_dir_utf8() {
        Ok(entries) => {
            let paths = entries.flatten().map(|entry| entry.into_path());
            paths.filter(|path| path.extension() == Some("xml")).collect()
        }
        Err(_) => vec![path.to_owned()],
    };
    files.retain(|file| file.is_file() && file.canonicalize_utf8().is_ok_and(|real| real == *file));
    files
}

/// `None` for a file that is cut short or is not XML.
fn read_file(file: &Utf8Path) -> Option<Tests> {
    let mut xml = quick_xml::Reader::from_file(file).ok()?;
    let (mut buffer, mut depth) = (Vec::new(), 0_u64);
    let (mut cases, mut skipped, mut failed) = (0_u64, 0, 0);
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).ok()?;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                depth += u64::from(matches!(event, Event::Start(_)));
                match element.local_name().as_ref() {
                    b"testcase" => cases += 1,
                    b"skipped" => skipped += 1,
                    b"failure" | b"error" => failed += 1,
                    _ => {}
                }
            }
            Event::End(_) => depth = depth.checked_sub(1)?,
            Event::Eof => {
                return (depth == 0)
                    .then(|| Tests::counted(cases.saturating_sub(skipped + failed), failed));
            }
            _ => {}
        }
    }
}
