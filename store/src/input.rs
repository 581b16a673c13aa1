//! The reducer's inputs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::pin::pin;

use futures_util::TryStreamExt;
use mutare_schema::Kind;
use walkdir::WalkDir;

use crate::location::Location;
use crate::{Store, StoreError, download, layout, redact};

/// Hands each manifest, plan and partial of one input to `each`, with a name that is safe to
/// print. The input is a store, a folder (searched recursively), a file or an `https://` URL.
///
/// `run` is the start of a run's id. It only saves fetching other runs from a bucket.
pub fn read_input(
    input: &str,
    run: Option<&str>,
    mut each: impl FnMut(&str, &[u8]),
) -> Result<(), StoreError> {
    match Location::parse(input)? {
        Location::Bucket(..) => Store::open(input)?.read_for_reducing(run, each),
        Location::Web(url) => download::fetch(&url).map(|(name, bytes)| each(&name, &bytes)),
        Location::Path(path) if path.is_dir() => read_folder(&path, each),
        Location::Path(path) if matches!(path.try_exists(), Ok(false)) => {
            Err(StoreError::unusable(shown(&path), "there is no such file or folder"))
        }
        Location::Path(path) => read_file(&path).map(|bytes| each(&shown(&path), &bytes)),
    }
}

impl Store {
    /// [`read_input`] for a store that is open already. Skips runs that do not start with `run`.
    pub fn read_for_reducing(
        &self,
        run: Option<&str>,
        mut each: impl FnMut(&str, &[u8]),
    ) -> Result<(), StoreError> {
        let prefix = run.unwrap_or_default().to_ascii_lowercase();
        self.runtime.block_on(async {
            let mut keys = self.backend.list(&"".into()).await?;
            keys.retain(|key| {
                let wanted = layout::run(key).is_none_or(|run| run.starts_with(&prefix));
                wanted && layout::kind(key).is_some_and(is_for_reducing)
            });
            let mut documents = pin!(self.backend.read_all(keys));
            while let Some((key, bytes)) = documents.try_next().await? {
                each(&self.backend.name(&key), &bytes);
            }
            Ok(())
        })
    }
}

fn is_for_reducing(kind: Kind) -> bool {
    matches!(kind, Kind::Manifest | Kind::Plan | Kind::Partial)
}

fn read_folder(folder: &Path, mut each: impl FnMut(&str, &[u8])) -> Result<(), StoreError> {
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            unreadable(&path, error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
        })?;
        let path = entry.path();
        if kind_by_name(path).is_some_and(is_for_reducing) && path.is_file() {
            each(&shown(path), &read_file(path)?);
        }
    }
    Ok(())
}

/// Reads one document of any kind. Of a file that is none, it returns only the start, which is
/// enough for a decoder to say so.
pub fn read_file(path: &Path) -> Result<Vec<u8>, StoreError> {
    let unreadable = |error| unreadable(path, error);
    let refused = |why| StoreError::Refused { name: shown(path), why };
    let mut file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    kind_by_name(path).map_or(Ok(()), |kind| kind.check_size(size)).map_err(refused)?;

    let mut bytes = Vec::new();
    (&mut file).take(Kind::HEADER_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    let Ok(kind) = Kind::of(&bytes) else { return Ok(bytes) };
    kind.check_size(size).map_err(refused)?;
    bytes.reserve_exact(size as usize);
    // A pipe has no size to check beforehand.
    file.take(kind.max_bytes()).read_to_end(&mut bytes).map_err(unreadable)?;
    kind.check_size(bytes.len() as u64).map_err(refused)?;
    Ok(bytes)
}

fn kind_by_name(path: &Path) -> Option<Kind> {
    Kind::of_file_name(&path.file_name()?.to_string_lossy())
}

/// A presigned URL may be given where only a file will do.
fn shown(path: &Path) -> String {
    redact::url(&path.to_string_lossy())
}

fn unreadable(path: &Path, error: io::Error) -> StoreError {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::IsADirectory => {
            StoreError::unusable(shown(path), error)
        }
        _ => StoreError::Failed { action: "read", name: shown(path), failure: error.into() },
    }
}
