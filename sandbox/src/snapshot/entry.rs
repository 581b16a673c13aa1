//! One file, as an artifact describes it.

use std::io;
use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;
use mutare_schema::FileKind;

use super::links;
use crate::disk::digest_of;

/// The one bit of a mode that git keeps.
const OWNER_EXECUTES: u32 = 0o100;

/// `None` for what is neither a regular file nor a link.
pub(super) fn describe(root: &Utf8Path, path: &Utf8Path) -> io::Result<Option<FileKind>> {
    let metadata = path.symlink_metadata()?;
    Ok(if metadata.is_symlink() {
        Some(FileKind::Link(
            links::target_as_mirrored(root, path, path.read_link_utf8()?).into_string(),
        ))
    } else if metadata.is_file() {
        let digest = digest_of(path)?;
        let is_executable = metadata.mode() & OWNER_EXECUTES != 0;
        Some(if is_executable { FileKind::Executable(digest) } else { FileKind::Plain(digest) })
    } else {
        None
    })
}
