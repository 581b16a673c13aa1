//! The shared libraries that a program loads from the folders which Cargo names.

use std::collections::BTreeSet;
use std::fs::File;

use camino::{Utf8Path, Utf8PathBuf};
use object::elf::{DT_NEEDED, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader};
use object::{Endianness, ReadCache};

/// Those that `programs` need, directly or not, and that are in one of `folders`.
pub(super) fn needed_by(
    programs: &BTreeSet<Utf8PathBuf>,
    folders: &[&Utf8Path],
) -> BTreeSet<Utf8PathBuf> {
    let (mut waiting, mut found) = (Vec::from_iter(programs.iter().cloned()), BTreeSet::new());
    while let Some(file) = waiting.pop() {
        let Ok(file) = File::open(file).map(ReadCache::new) else { continue };
        let names = names::<FileHeader64<Endianness>>(&file)
            .or_else(|| names::<FileHeader32<Endianness>>(&file));
        let place = |name: String| folders.iter().map(|it| it.join(&name)).find(|it| it.is_file());
        waiting.extend(
            names.into_iter().flatten().filter_map(place).filter(|it| found.insert(it.clone())),
        );
    }
    found
}

/// `None` for a file of another kind, and for one that is linked statically.
fn names<Header: FileHeader<Endian = Endianness>>(file: &ReadCache<File>) -> Option<Vec<String>> {
    let header = Header::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, file).ok()?;
    let (entries, strings) = sections.dynamic(endian, file).ok()??;
    let strings = sections.strings(endian, file, strings).ok()?;
    let needed = entries.iter().filter(|it| it.tag32(endian) == Some(DT_NEEDED));
    let name = |it: &Header::Dyn| strings.get(it.val32(endian)?).ok();
    needed.map(|it| Some(String::from_utf8_lossy(name(it)?).into())).collect()
}
