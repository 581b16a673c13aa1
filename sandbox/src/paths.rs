//! Arithmetic on absolute paths.

use std::collections::BTreeSet;
use std::io;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// As many links as Linux follows in one path.
const MAX_LINKS: u32 = 40;

/// Where `path` really is, or would be once created: absolute, with no link and no `..`.
pub fn resolve(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    let mut resolved = Utf8PathBuf::new();
    descend(&mut resolved, &camino::absolute_utf8(path)?, &mut 0)?;
    Ok(resolved)
}

fn descend(at: &mut Utf8PathBuf, path: &Utf8Path, links: &mut u32) -> io::Result<()> {
    for component in path.components() {
        step(at, component);
        if at.is_symlink() {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            let target = at.read_link_utf8()?;
            at.pop();
            descend(at, &target, links)?;
        }
    }
    Ok(())
}

/// Removes `.` and `..` without asking the disk. A relative path keeps the `..` that it starts with.
pub fn normalise(path: &Utf8Path) -> Utf8PathBuf {
    let mut normal = Utf8PathBuf::new();
    path.components().for_each(|component| step(&mut normal, component));
    normal
}

fn step(at: &mut Utf8PathBuf, component: Utf8Component<'_>) {
    match component {
        Utf8Component::CurDir => {}
        Utf8Component::ParentDir if at.has_root() || at.file_name().is_some() => drop(at.pop()),
        other => at.push(other),
    }
}

/// The shortest way from the folder `from` to `to`. Both are absolute and normal.
pub fn relative(from: &Utf8Path, to: &Utf8Path) -> Utf8PathBuf {
    pathdiff::diff_utf8_paths(to, from).unwrap_or_else(|| to.to_owned())
}

/// How many `..` a relative path starts with.
pub(crate) fn climb(path: &Utf8Path) -> usize {
    path.iter().take_while(|&name| name == "..").count()
}

/// Whether `paths` holds `top` or anything below it.
pub(crate) fn any_within(paths: &BTreeSet<Utf8PathBuf>, top: &Utf8Path) -> bool {
    // Paths sort by component, so what lies below one comes straight after it.
    paths.range(top.to_owned()..).next().is_some_and(|first| first.starts_with(top))
}

/// The absolute paths at which a program of this name is looked for.
pub fn places_of_a_program(name: &str) -> Vec<Utf8PathBuf> {
    let folders = std::env::var("PATH").unwrap_or_default();
    let places = folders.split(':').map(|folder| Utf8Path::new(folder).join(name));
    places.filter(|it| it.is_absolute()).map(|it| normalise(&it)).collect()
}
