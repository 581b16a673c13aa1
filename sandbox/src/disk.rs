//! Steps on the file system that never follow a link at the end of a path.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use camino::Utf8Path;
use memchr::memmem;
use mutare_schema::Digest;
use rustix::fs::{Mode, OFlags};

const OWNER_ALL: u32 = 0o700;

/// Tells whether a file has changed. Any write changes its ctime, and no program can set that back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    mtime: (i64, i64),
    ctime: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.size(),
            mtime: (metadata.mtime(), metadata.mtime_nsec()),
            ctime: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// As a [`Stamp`], for all that a folder holds.
pub fn folder_stamp(folder: &Utf8Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Asking git about a checkout rewrites its index.
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git").flatten() {
        let file = entry.metadata().ok().filter(|it| !it.is_dir());
        (entry.path(), file.as_ref().map(Stamp::of)).hash(&mut hasher);
    }
    hasher.finish()
}

/// False for a folder that is missing.
pub fn is_empty(folder: &Utf8Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o777
}

/// Only for a path that is known not to be a link.
pub(crate) fn set_mode(path: impl AsRef<Path>, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Does not block on a FIFO that has taken the file's place.
pub(crate) fn open_regular(path: &Utf8Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path.as_std_path(), flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
}

pub(crate) fn digest_of(path: &Utf8Path) -> io::Result<Digest> {
    Digest::of_reader(open_regular(path)?)
}

/// Makes `path` a real folder, in place of whatever else is there.
pub(crate) fn make_folder(path: &Utf8Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
        fs::remove_file(path)?;
    }
    // Unlike `create_dir`, this does not mind another thread getting there first.
    fs::create_dir_all(path)
}

/// Lets us list and change a folder that a project or a test made read-only.
pub(crate) fn open_up(folder: &Path) -> io::Result<()> {
    let metadata = folder.symlink_metadata()?;
    if metadata.is_dir() && metadata.mode() & OWNER_ALL != OWNER_ALL {
        set_mode(folder, mode_of(&metadata) | OWNER_ALL)?;
    }
    Ok(())
}

/// Removes whatever is at `path`, if anything.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let result = match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up_all(path)?;
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    };
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Leaves an empty folder at `path`. An existing folder is kept, so Landlock rights to it hold.
pub fn empty_folder(path: &Utf8Path) -> io::Result<()> {
    make_folder(path)?;
    open_up(path.as_std_path())?;
    path.read_dir()?.try_for_each(|entry| remove(&entry?.path()))
}

fn open_up_all(folder: &Path) -> io::Result<()> {
    open_up(folder)?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            open_up_all(&entry.path())?;
        }
    }
    Ok(())
}

/// The positions in `texts` of those that the file holds.
pub fn file_holds(path: &Path, texts: &[&str]) -> io::Result<BTreeSet<usize>> {
    let overlap = texts.iter().map(|it| it.len()).max().unwrap_or(0);
    let (mut file, mut chunk, mut found) = (File::open(path)?, Vec::new(), BTreeSet::new());
    while found.len() < texts.len() && (&mut file).take(1 << 20).read_to_end(&mut chunk)? > 0 {
        found.extend(
            (0..texts.len()).filter(|&at| memmem::find(&chunk, texts[at].as_bytes()).is_some()),
        );
        chunk.drain(..chunk.len().saturating_sub(overlap));
    }
    Ok(found)
}
