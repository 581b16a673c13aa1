//! What a package's source says about things that Cargo does not know it needs.
//!
//! This reads text and not syntax, so that it sees into macros and doc comments. Finding too much
//! costs only time.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::normalise_path;
use walkdir::{DirEntry, WalkDir};

/// The next string after one of these is a path from the file's folder, or from the package's.
const FILE_MARKERS: &[&str] =
    &["include!", "include_bytes!", "include_str!", "#[path", ", path = "];
const PACKAGE_MARKER: &str = "\"CARGO_MANIFEST_DIR\"";
const COMPILER_SIGNS: &[&str] = &["\"RUSTC\"", "\"CARGO\"", "\"rustc\"", "\"cargo\""];
const GIT_SIGNS: &[&str] = &["\"git", ".git\"", ".git/", "git_", "git2", "gix"];

#[derive(Default)]
pub(super) struct Mentions {
    /// The files outside the package's folder that it compiles or includes.
    pub(super) files: BTreeSet<Utf8PathBuf>,
    /// Any file may lie behind a link to a folder.
    pub(super) has_a_linked_folder: bool,
    pub(super) asks_git: bool,
    pub(super) starts_a_compiler: bool,
    /// The files that name `OUT_DIR`.
    pub(super) name_the_out_dir: BTreeSet<Utf8PathBuf>,
    /// The code of `compile_fail` doctests, and of files with a `.stderr` beside them.
    pub(super) failing_examples: String,
}

impl Mentions {
    /// `roots` are the files at which the package's crates start.
    pub(super) fn of<'a>(package: &Utf8Path, roots: impl Iterator<Item = &'a Utf8Path>) -> Self {
        let entries = WalkDir::new(package).into_iter().filter_entry(is_in_the_package).flatten();
        let own = entries.filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok());
        let (mut waiting, others): (Vec<_>, Vec<_>) =
            own.partition(|path| path.extension() == Some("rs"));
        let has_a_linked_folder = others.iter().any(|path| path.is_symlink() && path.is_dir());
        waiting.extend(roots.map(normalise_path));

        let mut mentions = Self { has_a_linked_folder, ..Self::default() };
        let mut seen = BTreeSet::new();
        while let Some(file) = waiting.pop() {
            if !seen.insert(file.clone()) || !file.is_file() {
                continue;
            }
            let folder = file.parent().unwrap_or(package);
            let is_foreign = !belongs_to(package, folder);
            mentions.files.extend(is_foreign.then(|| file.clone()));
            let target = file.read_link_utf8().ok().filter(|target| target.is_relative());
            waiting.extend(target.map(|target| normalise_path(&folder.join(target))));
            if !matches!(file.extension(), Some("rs" | "md")) {
                continue;
            }
            let text = std::fs::read_to_string(&file).unwrap_or_default();
            mentions.failing_examples.extend(failing_lines(&text, &file).flat_map(|it| [it, "\n"]));
            mentions.name_the_out_dir.extend(text.contains("OUT_DIR").then(|| file.clone()));
            if file.extension() == Some("md") {
                continue;
            }
            mentions.asks_git |= GIT_SIGNS.iter().any(|sign| text.contains(sign));
            mentions.starts_a_compiler |= COMPILER_SIGNS.iter().any(|sign| text.contains(sign));
            waiting.extend(named_files(&text, folder, package));
            if is_foreign {
                waiting.extend(module_files(&text, &file));
            }
        }
        mentions
    }
}

fn is_in_the_package(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_apart = || {
        name.starts_with('.')
            || name == "node_modules"
            || name == "target" && entry.depth() == 1
            || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|it| entry.path().join(it).exists())
    };
    entry.depth() == 0 || !entry.file_type().is_dir() || !is_apart()
}

/// Another package may lie inside this one's folder.
fn belongs_to(package: &Utf8Path, folder: &Utf8Path) -> bool {
    let mut between = folder.ancestors().take_while(|above| *above != package);
    folder.starts_with(package) && !between.any(|above| above.join("Cargo.toml").exists())
}

fn failing_lines<'a>(text: &'a str, file: &Utf8Path) -> impl Iterator<Item = &'a str> {
    let is_all = file.with_extension("stderr").exists();
    let mut is_inside = false;
    text.lines().filter(move |line| {
        if let Some(fence) = line.find("```").or_else(|| line.find("~~~")) {
            let kind = line[fence..].trim_start_matches(['`', '~']).trim();
            is_inside = kind.contains("compile_fail") || is_inside && !kind.is_empty();
        }
        is_all || is_inside
    })
}

fn named_files(text: &str, folder: &Utf8Path, package: &Utf8Path) -> Vec<Utf8PathBuf> {
    let from_the_file = FILE_MARKERS.iter().flat_map(|marker| strings_after(text, marker));
    let from_the_file = from_the_file.filter(|path| !path.starts_with('/'));
    let from_the_package = strings_after(text, PACKAGE_MARKER);
    (from_the_file.map(|path| folder.join(path)))
        .chain(from_the_package.map(|path| package.join(path.trim_start_matches('/'))))
        .map(|path| normalise_path(&path))
        .collect()
}

fn strings_after<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(marker).skip(1).filter_map(|rest| rest.split('"').nth(1))
}

/// Each place where the file of a `mod NAME;` may be.
fn module_files(text: &str, file: &Utf8Path) -> Vec<Utf8PathBuf> {
    let names = text.split("mod ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0.trim()));
    let folders = [file.with_file_name(""), file.with_extension("")];
    let stems = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    stems.flat_map(|stem| [stem.with_extension("rs"), stem.join("mod.rs")]).collect()
}
