//! Mutare's side of the file that it shares with the runtime in `injected/runtime.rs`.

use std::fs::{File, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::LanguageError;
use mutare_schema::{Mark, Marks};

pub(super) const VARIABLE: &str = "MUTARE_CONTROL";
pub(super) const BUILD: &str = "build";
const STRAY: &str = "stray";
const PROBE: u64 = u64::MAX - 1;
const NO_SITE: u64 = u64::MAX;
const WATCH_TABLES: u64 = 1;
const WORDS: usize = 8;
const HEADER_BYTES: usize = WORDS * size_of::<u64>();

pub(super) struct Control {
    file: File,
    path: Utf8PathBuf,
    points: usize,
    marks: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    Probe,
    WatchTables,
    Off,
    On { site: u32, branch: u32 },
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) steps: u64,
    pub(super) has_fired: bool,
    pub(super) has_overrun: bool,
}

impl Control {
    pub(super) fn create(
        folder: &Utf8Path,
        name: &str,
        points: usize,
    ) -> Result<Self, LanguageError> {
        let path = folder.join(name);
        let file = File::options().read(true).write(true).create(true).truncate(true).open(&path);
        let control =
            Self { file: file.map_err(LanguageError::io(&path))?, path, points, marks: 0 };
        // A test that runs as root may start a child as another user.
        if control.file.metadata().is_ok_and(|it| it.uid() == 0) {
            let anyone = Permissions::from_mode(0o666);
            control.file.set_permissions(anyone).map_err(LanguageError::io(&control.path))?;
        }
        control.request(Request::Probe, u64::MAX)?;
        Ok(control)
    }

    /// From the next request on, a run records which of so many bodies it enters.
    pub(super) fn with_marks(self, marks: usize) -> Result<Self, LanguageError> {
        let control = Self { marks, ..self };
        control.request(Request::Probe, u64::MAX).map(|()| control)
    }

    pub(super) fn for_strays(folder: &Utf8Path, points: usize) -> Result<Self, LanguageError> {
        Self::create(folder, STRAY, points)
    }

    /// Also clears the counts and the marks, and for a probe the hits.
    pub(super) fn request(&self, request: Request, budget: u64) -> Result<(), LanguageError> {
        let (site, branch, hits) = match request {
            Request::Probe => (PROBE, 0, self.points),
            Request::WatchTables => (PROBE, WATCH_TABLES, self.points),
            Request::Off => (NO_SITE, 0, 0),
            Request::On { site, branch } => (site.into(), branch.into(), 0),
        };
        let header: [u64; WORDS] =
            [site, branch, budget, self.points as u64, self.marks as u64, 0, 0, 0];
        let mut bytes = header.map(u64::to_ne_bytes).concat();
        bytes.resize(HEADER_BYTES + hits, 0);
        let clear =
            || self.file.write_all_at(&vec![0; self.marks], (HEADER_BYTES + self.points) as u64);
        self.file
            .write_all_at(&bytes, 0)
            .and_then(|()| clear())
            .map_err(LanguageError::io(&self.path))
    }

    pub(super) fn counts(&self) -> Result<Counts, LanguageError> {
        let [.., steps, fired, overran] = self.header().map_err(LanguageError::io(&self.path))?;
        Ok(Counts { steps, has_fired: fired != 0, has_overrun: overran != 0 })
    }

    /// One byte for each point. `None` if anything but the runtime has touched the record.
    pub(super) fn hits(&self) -> Option<Vec<u8>> {
        let [site, ..] = self.header().ok()?;
        let mut hits = vec![0; self.points];
        self.file.read_exact_at(&mut hits, HEADER_BYTES as u64).ok()?;
        let is_whole = site == PROBE && self.path.exists() && self.entered().is_some();
        (is_whole && hits.iter().fold(0, |all, hit| all | hit) <= 1).then_some(hits)
    }

    /// `None` if anything but the runtime has touched the record.
    pub(super) fn entered(&self) -> Option<Marks> {
        let [_, _, _, points, marks, ..] = self.header().ok()?;
        let mut cells = vec![0; self.marks];
        self.file.read_exact_at(&mut cells, (HEADER_BYTES + self.points) as u64).ok()?;
        let is_whole = [points, marks] == [self.points as u64, self.marks as u64]
            && cells.iter().fold(0, |all, cell| all | cell) <= 1;
        is_whole.then(|| memchr::memchr_iter(1, &cells).map(|it| Mark(it as u32)).collect())
    }

    fn header(&self) -> std::io::Result<[u64; WORDS]> {
        let mut words = [[0; size_of::<u64>()]; WORDS];
        self.file.read_exact_at(words.as_flattened_mut(), 0)?;
        Ok(words.map(u64::from_ne_bytes))
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::runtime;

    #[test]
    fn both_sides_agree_on_the_file() {
        use runtime::Control as Header;
        let offsets = [
            offset_of!(Header, site),
            offset_of!(Header, branch),
            offset_of!(Header, budget),
            offset_of!(Header, points),
            offset_of!(Header, marks),
            offset_of!(Header, steps),
            offset_of!(Header, fired),
            offset_of!(Header, overran),
        ];
        assert_eq!(offsets, std::array::from_fn::<_, WORDS, _>(|word| word * 8));
        assert_eq!(size_of::<Header>(), HEADER_BYTES);
        assert_eq!((runtime::PROBE, runtime::NO_SITE), (PROBE, NO_SITE));
        assert_eq!(runtime::WATCH_TABLES, WATCH_TABLES);
        assert_eq!(runtime::connection::CONTROL_VARIABLE.to_str(), Ok(VARIABLE));
        assert_eq!(runtime::connection::BUILD.to_str(), Ok(BUILD));
        assert_eq!(runtime::connection::STRAY.to_str(), Ok(STRAY));
    }

    #[test]
    fn a_record_that_was_cut_overwritten_or_removed_is_in_doubt() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = || Control::create(folder.path().try_into().unwrap(), "1", 3).unwrap();
        assert_eq!(fresh().hits(), Some(vec![0; 3]));
        let damages: [fn(&Control); 4] = [
            |control| control.file.set_len(HEADER_BYTES as u64 + 2).unwrap(),
            |control| control.file.write_all_at(&[7], HEADER_BYTES as u64).unwrap(),
            |control| control.file.write_all_at(&[0; 8], 0).unwrap(),
            |control| std::fs::remove_file(&control.path).unwrap(),
        ];
        for damage in damages {
            let control = fresh();
            damage(&control);
            assert_eq!(control.hits(), None);
        }
    }
}
