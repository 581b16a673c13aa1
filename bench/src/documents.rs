//! The documents in a store on disk.

use std::fs;

use anyhow::{Context, Result};
use camino::Utf8Path;
use mutare_schema::{Document, Kind};

/// Every document of one kind, at any depth.
pub(crate) fn read_all<D: Document>(folder: &Utf8Path) -> Result<Vec<D>> {
    let mut documents = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            documents.extend(read_all(entry.path())?);
        } else if Kind::of_file_name(entry.file_name()) == Some(D::KIND) {
            let document = D::decode(&fs::read(entry.path())?);
            documents.push(document.with_context(|| entry.path().to_string())?);
        }
    }
    Ok(documents)
}

pub(crate) fn read_one<D: Document>(folder: &Utf8Path) -> Result<D> {
    read_all(folder)?.pop().with_context(|| format!("the store holds no {}", D::KIND))
}
