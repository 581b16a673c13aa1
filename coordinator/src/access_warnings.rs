//! What a passing test wanted and did not get in the sandbox. It may have skipped a part for that.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_checkout::Checkout;
use mutare_language::writable_hint;

use crate::probe::Probed;

const NAMED: usize = 10;

pub(crate) fn warn(checkout: &Checkout, probed: &[Probed]) {
    // A hidden file in a hidden folder is a tool's own lock or record, which it does without.
    let is_shown = |path: &&Utf8PathBuf| path.iter().rev().take(2).any(|it| !it.starts_with('.'));
    if let Some(first) =
        probed.iter().find(|it| it.accesses.refused.iter().any(|path| is_shown(&path)))
    {
        let refused =
            probed.iter().flat_map(|it| &it.accesses.refused).filter(is_shown).cloned().collect();
        tracing::warn!(
            "`{}` passes without a write that it tried{}",
            first.test.name,
            writable_hint(&refused)
        );
    }
    let mut wanted = BTreeMap::new();
    for Probed { test, accesses, .. } in probed {
        let in_project = |path: &Utf8PathBuf| checkout.context.mirror.in_project(path);
        let missing = accesses.missing.iter().filter_map(in_project);
        let unlisted =
            accesses.listed.iter().filter_map(in_project).flat_map(|it| ignored_in(checkout, it));
        for file in missing.chain(unlisted).filter(|file| is_an_ignored_input(checkout, file)) {
            wanted.entry(file).or_insert(&test.name);
        }
    }
    for (file, test) in wanted.iter().take(NAMED) {
        tracing::warn!(
            "`{test}` looked for {file}, which git ignores, so it runs as in a fresh clone; to give it \
             the file, put `include = [{:?}]` in mutare.toml",
            file.as_str()
        );
    }
}

/// The ignored entries of `folder`, less hidden ones. The root gives none, since every test runner
/// lists it.
fn ignored_in(checkout: &Checkout, folder: Utf8PathBuf) -> impl Iterator<Item = Utf8PathBuf> {
    let paths = checkout.ignored.iter().map(|path| Utf8PathBuf::from(path.as_str()));
    paths.filter(move |path| {
        folder != ""
            && path.parent() == Some(&folder)
            && path.file_name().is_some_and(|it| !it.starts_with('.'))
    })
}

fn is_an_ignored_input(checkout: &Checkout, file: &Utf8Path) -> bool {
    let is_ignored = checkout.ignored.iter().any(|ignored| file.starts_with(ignored.as_str()));
    // Python looks for the bytecode of every module.
    is_ignored
        && file.extension() != Some("pyc")
        && checkout.root.join(file).is_file()
        && !checkout.context.mirror.root().join(file).exists()
}
