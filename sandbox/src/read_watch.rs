//! Learning which of some empty files other processes have read.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use crate::host::ReadNotice;

pub struct ReadWatch {
    folder: Utf8PathBuf,
    /// Where the system has none to spare, the files' times of access stand in.
    notice: Option<ReadNotice>,
}

impl ReadWatch {
    pub fn start(folder: &Utf8Path) -> Self {
        Self { folder: folder.to_owned(), notice: ReadNotice::start(folder).ok() }
    }

    /// Since the last call.
    pub fn names_read(&self) -> io::Result<Vec<String>> {
        if let Some(notice) = &self.notice {
            return notice.names_read();
        }
        let mut names = Vec::new();
        for file in self.folder.read_dir_utf8()?.flatten() {
            let times = file.metadata()?;
            if times.accessed()? > times.modified()? {
                fs::write(file.path(), "")?;
                names.push(file.file_name().to_owned());
            }
        }
        Ok(names)
    }
}
