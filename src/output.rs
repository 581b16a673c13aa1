//! Standard output, and the files that a command is pointed at.

use std::fs;
use std::io::{self, ErrorKind, Write};

use camino::Utf8Path;
use mutare_schema::{Document, RelPath};

use crate::error::CliError;

/// Gives views the text of a project's files. The views check it against the artifact.
pub(crate) fn reader(root: &Utf8Path) -> impl Fn(&RelPath) -> Option<String> {
    move |path| fs::read_to_string(root.join(path.as_str())).ok()
}

/// A reader that has gone away is no failure, and must not hide the exit code.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), CliError> {
    match write(&mut anstream::stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CliError::io("write to", "standard output")(error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn read_document<D: Document>(path: &Utf8Path) -> Result<D, CliError> {
    let bytes = mutare_store::read_file(path.as_std_path())?;
    D::decode(&bytes).map_err(|source| CliError::Document { file: path.to_string(), source })
}
