//! What a build writes among the sources, such as generated code.

use std::collections::BTreeMap;
use std::fs;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use super::replica::Replica;
use crate::spec::{Content, Node, TreeSpec};
use crate::{MirrorError, disk};

/// By their paths from the base.
pub(super) type Products = BTreeMap<Utf8PathBuf, Node>;

/// The files of `spec` that were rewritten, and all that was added to it.
pub(super) fn find(replica: &mut Replica, spec: &TreeSpec) -> Result<Products, MirrorError> {
    let mut products = Products::new();
    // Git refreshes its index even when it is only asked a question.
    for (key, node) in spec.nodes().iter().filter(|(key, _)| key.iter().all(|it| it != ".git")) {
        let path = replica.path(key);
        let found = match node {
            Node::Folder { .. } if path.is_dir() => collect_within(&path, key, spec, &mut products),
            Node::File { .. } if !replica.holds(key, node) && path.is_file() => {
                collect(&path, key, spec, &mut products)
            }
            _ => Ok(()),
        };
        found.map_err(MirrorError::reading(&path))?;
    }
    Ok(products)
}

fn collect_within(
    folder: &Utf8Path,
    key: &Utf8Path,
    spec: &TreeSpec,
    products: &mut Products,
) -> io::Result<()> {
    for entry in folder.read_dir_utf8()?.flatten() {
        let key = key.join(entry.file_name());
        if !spec.nodes().contains_key(&key) {
            collect(entry.path(), &key, spec, products)?;
        }
    }
    Ok(())
}

fn collect(
    path: &Utf8Path,
    key: &Utf8Path,
    spec: &TreeSpec,
    products: &mut Products,
) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    let mode = disk::mode_of(&metadata);
    let node = if metadata.is_symlink() {
        Node::Link(path.read_link_utf8()?.into_string())
    } else if metadata.is_file() {
        Node::File { mode, content: Content::of(fs::read(path)?) }
    } else if metadata.is_dir() {
        collect_within(path, key, spec, products)?;
        Node::Folder { mode }
    } else {
        return Ok(());
    };
    products.insert(key.to_owned(), node);
    Ok(())
}
