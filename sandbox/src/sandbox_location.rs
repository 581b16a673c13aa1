//! Where a sandbox goes.

use std::collections::BTreeSet;
use std::env;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Digest;

use crate::users::UserId;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SandboxLocation {
    /// Kept in the user's cache folder: the first of the project's numbered slots that is free.
    #[default]
    Default,
    /// Kept here. Refused while another run uses it.
    At(Utf8PathBuf),
    /// In the temporary folder, and removed with the last sandbox, mirror or tree that uses it.
    Fresh,
    /// As `Fresh`, where these users can reach it too.
    OpenTo(BTreeSet<UserId>),
}

/// The default sandbox number `slot` of the project at the resolved path `root`. `None` if
/// there is no cache folder.
pub(crate) fn default_slot(root: &Utf8Path, slot: u32) -> Option<Utf8PathBuf> {
    let absolute = |name| env::var(name).map(Utf8PathBuf::from).ok().filter(|it| it.is_absolute());
    let home = || Utf8PathBuf::try_from(env::home_dir()?).ok();
    let cache = absolute("XDG_CACHE_HOME").or_else(|| Some(home()?.join(".cache")));
    // The name is for people, and holds nothing that would upset a shell or a list of paths.
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "-_".contains(*letter);
    let name: String = root.file_name().unwrap_or("").chars().filter(is_plain).take(40).collect();
    let key = Digest::of_content(root.as_str().as_bytes()).short();
    Some(cache?.join(format!("mutare/{name}-{key}-{slot}")))
}
