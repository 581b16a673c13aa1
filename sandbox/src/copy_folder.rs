//! Copying a folder so that a build tool cannot tell the copy from the original.

use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use camino::Utf8Path;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use walkdir::{DirEntry, WalkDir};

/// Keeps modes, times, links and empty folders, and leaves out sockets, pipes and devices.
///
/// `to` may be an empty folder. A link at `from` is copied as a link, so `from/.` is the way to
/// follow one. The files that are `is_shared` become hard links.
pub fn copy_folder(
    from: &Utf8Path,
    to: &Utf8Path,
    is_wanted: impl Fn(&DirEntry) -> bool,
    is_shared: impl Fn(&DirEntry) -> bool,
) -> io::Result<()> {
    let mut copied = Vec::new();
    for entry in WalkDir::new(from).follow_root_links(false).into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let (original, metadata) = (entry.path(), entry.metadata()?);
        let inside = original.strip_prefix(from).map_err(io::Error::other)?;
        let copy: PathBuf = Path::new(to).iter().chain(inside).collect();
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(&copy)?,
            kind if kind.is_symlink() => symlink(fs::read_link(original)?, &copy)?,
            kind if !kind.is_file() => continue,
            _ if is_shared(&entry) => fs::hard_link(original, &copy)?,
            _ => _ = fs::copy(original, &copy)?,
        }
        copied.push((copy, metadata));
    }
    // Folders are finished last: filling one changes its time, and needs it to be writable.
    for (copy, metadata) in copied.iter().rev() {
        if metadata.is_dir() {
            fs::set_permissions(copy, metadata.permissions())?;
        }
        let time = Timespec { tv_sec: metadata.mtime(), tv_nsec: metadata.mtime_nsec() as _ };
        let times = Timestamps { last_access: time, last_modification: time };
        utimensat(CWD, copy, &times, AtFlags::SYMLINK_NOFOLLOW)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use camino::Utf8PathBuf;

    use super::*;
    use crate::disk::{mode_of, remove, set_mode};

    fn folders() -> (tempfile::TempDir, [Utf8PathBuf; 2]) {
        let scratch = tempfile::tempdir().unwrap();
        let paths = ["from", "to"].map(|it| Utf8Path::from_path(scratch.path()).unwrap().join(it));
        fs::create_dir(&paths[0]).unwrap();
        (scratch, paths)
    }

    fn names(folder: &Utf8Path) -> Vec<String> {
        let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        let name = |it: DirEntry| it.path().strip_prefix(folder).unwrap().display().to_string();
        entries.map(|entry| name(entry.unwrap())).collect()
    }

    #[test]
    fn a_copy_keeps_modes_times_links_and_empty_folders() {
        let (scratch, [from, to]) = folders();
        ["empty", "locked"].iter().for_each(|it| fs::create_dir(from.join(it)).unwrap());
        fs::write(from.join("locked/script"), "text").unwrap();
        symlink("nowhere", from.join("link")).unwrap();
        let _socket = UnixListener::bind(from.join("socket")).unwrap();
        let modes = [("locked/script", 0o511), ("locked", 0o555), ("empty", 0o750), (".", 0o710)];
        modes.iter().for_each(|(name, mode)| set_mode(from.join(name), *mode).unwrap());
        let dated = ["locked/script", "locked", "empty", "link", "."].into_iter().zip(1000..);
        for (name, tv_sec) in dated.clone() {
            let time = Timespec { tv_sec, tv_nsec: 500 };
            let times = Timestamps { last_access: time, last_modification: time };
            utimensat(CWD, from.join(name).as_str(), &times, AtFlags::SYMLINK_NOFOLLOW).unwrap();
        }

        copy_folder(&from, &to, |_| true, |_| false).unwrap();

        assert_eq!(names(&to), ["empty", "link", "locked", "locked/script"]);
        assert_eq!(fs::read_to_string(to.join("locked/script")).unwrap(), "text");
        assert_eq!(fs::read_link(to.join("link")).unwrap(), Path::new("nowhere"));
        let found = |name| to.join(name).symlink_metadata().unwrap();
        assert_eq!(modes.map(|(name, _)| (name, mode_of(&found(name)))), modes);
        for (name, seconds) in dated {
            assert_eq!((found(name).mtime(), found(name).mtime_nsec()), (seconds, 500), "{name}");
        }
        remove(scratch.path()).unwrap();
    }

    #[test]
    fn a_file_is_left_out_shared_or_copied_as_chosen() {
        let (_scratch, [from, to]) = folders();
        [&from.join("unwanted"), &to].iter().for_each(|it| fs::create_dir(it).unwrap());
        for name in ["own", "shared", "unwanted/file"] {
            fs::write(from.join(name), "").unwrap();
        }
        copy_folder(&from, &to, |it| it.file_name() != "unwanted", |it| it.file_name() == "shared")
            .unwrap();
        assert_eq!(names(&to), ["own", "shared"]);
        assert_eq!(["own", "shared"].map(|it| to.join(it).metadata().unwrap().nlink()), [1, 2]);
    }

    #[test]
    fn a_link_at_the_top_is_followed_only_with_a_dot() {
        let (_scratch, [from, to]) = folders();
        let [link, second] = ["link", "second"].map(|it| from.with_file_name(it));
        fs::write(from.join("file"), "").unwrap();
        symlink("from", &link).unwrap();
        copy_folder(&link, &second, |_| true, |_| false).unwrap();
        assert_eq!(fs::read_link(second).unwrap(), Path::new("from"));
        copy_folder(&link.join("."), &to, |_| true, |_| false).unwrap();
        assert!(!to.is_symlink());
        assert_eq!(names(&to), ["file"]);
    }
}
