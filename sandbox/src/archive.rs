//! A file or a folder as a compressed tar file, which is the same bytes for the same content.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use camino::Utf8Path;
use tar::{Builder, EntryType, Header};
use walkdir::WalkDir;

use crate::{disk, paths};

/// Every entry is this one or lies below it, so that an archive does not depend on its path.
const TOP: &str = "content";

/// A link that leaves `sandbox` is followed, since its target will not be on another machine.
pub fn pack(path: &Utf8Path, sandbox: &Utf8Path, out: impl Write) -> io::Result<()> {
    let mut archive = Builder::new(zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?);
    for entry in entries(path, sandbox) {
        let (found, kind) = entry?;
        let inside = found.strip_prefix(path).map_err(io::Error::other)?;
        let name: PathBuf = Path::new(TOP).iter().chain(inside).collect();
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(0);
        header.set_mode(0o755);
        match kind {
            EntryType::Symlink => archive.append_link(&mut header, name, fs::read_link(found)?),
            EntryType::Directory => archive.append_data(&mut header, name, io::empty()),
            _ => {
                let (metadata, file) = (found.metadata()?, File::open(found)?);
                header.set_mode(disk::mode_of(&metadata));
                header.set_size(metadata.len());
                archive.append_data(&mut header, name, file)
            }
        }?;
    }
    archive.into_inner()?.finish().map(drop)
}

/// The regular files that [`pack`] takes.
pub fn files_in(path: &Utf8Path, sandbox: &Utf8Path) -> impl Iterator<Item = PathBuf> {
    entries(path, sandbox).flatten().filter(|it| it.1 == EntryType::Regular).map(|it| it.0)
}

fn entries(
    path: &Utf8Path,
    sandbox: &Utf8Path,
) -> impl Iterator<Item = io::Result<(PathBuf, EntryType)>> {
    let mut walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let next = move || {
        let (found, kind) = match walk.next()? {
            Ok(entry) => (entry.path().to_owned(), Some(entry.file_type())),
            // A link that leads nowhere, or in a circle.
            Err(error) => match error.path().filter(|it| it.is_symlink()).map(Path::to_owned) {
                Some(link) => (link, None),
                None => return Some(Some(Err(error.into()))),
            },
        };
        let (is_dir, is_file) = kind.map_or((false, false), |it| (it.is_dir(), it.is_file()));
        let kind = if found.is_symlink() && leads_into(&found, sandbox) {
            is_dir.then(|| walk.skip_current_dir());
            Some(EntryType::Symlink)
        } else {
            is_dir.then_some(EntryType::Directory).or(is_file.then_some(EntryType::Regular))
        };
        Some(kind.map(|kind| Ok((found, kind))))
    };
    std::iter::from_fn(next).flatten()
}

/// Makes `path`, which must not exist, and writes nowhere else.
pub fn unpack(packed: impl Read, path: &Utf8Path) -> io::Result<()> {
    let refuse = |why: String| Err(io::Error::new(io::ErrorKind::InvalidData, why));
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    for entry in tar::Archive::new(zstd::Decoder::new(packed)?).entries()? {
        let mut entry = entry?;
        let (name, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
        let is_plain = |it: &&Path| it.components().all(|it| matches!(it, Component::Normal(_)));
        let Some(inside) = name.strip_prefix(TOP).ok().filter(is_plain) else {
            return refuse(format!("the entry {name:?} leaves its folder"));
        };
        if !matches!(kind, EntryType::Regular | EntryType::Directory | EntryType::Symlink) {
            return refuse(format!("the entry {name:?} is no file, folder or symbolic link"));
        }
        let place: PathBuf = path.as_std_path().iter().chain(inside).collect();
        if place.ancestors().take_while(|it| it.starts_with(path)).any(Path::is_symlink) {
            return refuse(format!("the entry {name:?} would be written through a link"));
        }
        entry.set_preserve_mtime(false);
        entry.unpack(place)?;
    }
    Ok(())
}

/// A link below `folder` that leads out of `sandbox`. Links can lead through each other, so this
/// tells only once all are there.
pub fn find_a_link_out(folder: &Utf8Path, sandbox: &Utf8Path) -> io::Result<Option<PathBuf>> {
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.path_is_symlink() && !leads_into(entry.path(), sandbox) {
            return Ok(Some(entry.into_path()));
        }
    }
    Ok(None)
}

fn leads_into(link: &Path, sandbox: &Utf8Path) -> bool {
    Utf8Path::from_path(link)
        .is_some_and(|it| paths::resolve(it).is_ok_and(|it| it.starts_with(sandbox)))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use camino::Utf8PathBuf;

    use super::*;

    fn scratch() -> (tempfile::TempDir, Utf8PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().canonicalize_utf8().unwrap();
        ["sandbox/from/empty", "outside"]
            .iter()
            .for_each(|it| fs::create_dir_all(path.join(it)).unwrap());
        (folder, path)
    }

    fn packed(path: &Utf8Path, sandbox: &Utf8Path) -> Vec<u8> {
        let mut bytes = Vec::new();
        pack(path, sandbox, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn modes_and_inner_links_are_kept_and_outer_links_give_their_content() {
        let (_folder, top) = scratch();
        let (sandbox, from, to) =
            (top.join("sandbox"), top.join("sandbox/from"), top.join("sandbox/a/to"));
        fs::write(from.join("program"), "code").unwrap();
        disk::set_mode(from.join("program"), 0o755).unwrap();
        fs::write(top.join("outside/data"), "far").unwrap();
        let links = [
            ("inner", "empty"),
            ("later", "../trees"),
            ("outer", "../../outside"),
            ("lost", "/no/such"),
        ];
        links.iter().for_each(|(name, target)| symlink(target, from.join(name)).unwrap());

        unpack(&packed(&from, &sandbox)[..], &to).unwrap();

        assert_eq!(disk::mode_of(&to.join("program").metadata().unwrap()), 0o755);
        assert_eq!(
            ["inner", "later", "outer"].map(|it| to.join(it).is_symlink()),
            [true, true, false]
        );
        assert_eq!(fs::read_to_string(to.join("outer/data")).unwrap(), "far");
        assert!(to.join("empty").is_dir() && !to.join("lost").is_symlink());
        assert_eq!(packed(&to.join("program"), &sandbox), packed(&from.join("program"), &sandbox));
        assert_eq!(find_a_link_out(&to, &sandbox).unwrap(), None);
        assert_eq!(
            find_a_link_out(&from, &sandbox).unwrap().map(|it| it.parent().unwrap().to_owned()),
            Some(from.into())
        );
    }

    #[test]
    fn no_entry_writes_outside_its_folder() {
        use EntryType::{Directory, Fifo, Link, Regular, Symlink};
        let (_folder, top) = scratch();
        let (outside, file) = (top.join("outside"), top.join("outside/file"));
        let (outside, file, own) = (outside.as_str(), file.as_str(), (Directory, TOP, ""));
        let attacks: [&[(EntryType, &str, &str)]; 8] = [
            &[(Regular, file, "")],
            &[(Regular, "../outside/file", "")],
            &[own, (Regular, "content/../../outside/file", "")],
            &[own, (Symlink, "content/way", outside), (Regular, "content/way/file", "")],
            &[own, (Symlink, "content/way", file), (Regular, "content/way", "")],
            &[(Symlink, TOP, outside), (Regular, "content/file", "")],
            &[own, (Link, "content/same", file)],
            &[(Fifo, TOP, "")],
        ];
        for (number, entries) in attacks.into_iter().enumerate() {
            let mut archive = Builder::new(Vec::new());
            for &(kind, name, target) in entries {
                // The setters would refuse these names.
                let mut header = Header::new_old();
                header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
                header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
                header.set_entry_type(kind);
                header.set_size(0);
                header.set_mode(0o755);
                header.set_cksum();
                archive.append(&header, io::empty()).unwrap();
            }
            let bytes = zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap();
            let error = unpack(&bytes[..], &top.join(format!("sandbox/{number}"))).unwrap_err();
            assert!(error.to_string().starts_with("the entry "), "{entries:?}: {error}");
            assert!(disk::is_empty(outside.into()), "{entries:?}");
        }
    }
}
