//! Making a file in a folder that may be a mounted bucket or a network share.
//!
//! Many of those have no hard links, and some cannot rename.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writers {
    /// The name follows from the content, so it does not matter whose bytes stay.
    Agree,
    Compete,
}

/// Fails if the file exists.
pub(crate) fn create(path: &Path, bytes: &[u8], writers: Writers) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    if path.try_exists()? {
        return Err(ErrorKind::AlreadyExists.into());
    }
    if writers == Writers::Agree && !bytes.is_empty() {
        // No reader may find half of it.
        let mut draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        draft.write_all(bytes).and_then(|()| draft.as_file().sync_all())?;
        if draft.into_temp_path().persist(path).is_ok() {
            return sync(folder);
        }
    }
    // Where nothing can be renamed, a file appears only once it is closed.
    let mut file = File::create_new(path)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    written.inspect_err(|_| _ = fs::remove_file(path)).and_then(|()| sync(folder))
}

/// Not every file system can do this, and the file is there all the same.
fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder).map(|folder| _ = folder.sync_all())
}
