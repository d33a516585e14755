//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use riata_table::ErrorKind;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Writes a file beside `path`, and moves it there once `write` has succeeded.
///
/// `write` can fail for a reason of its own by wrapping an [`Error`] with [`io::Error::other`].
pub fn write_atomically<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>) -> Result<T> {
    let attempt = || match Draft::of(path)? {
        None => write(&mut File::create(path)?),
        Some(Draft { mut file, destination }) => {
            let written = write(file.as_file_mut())?;
            file.as_file().sync_all()?;
            file.persist(destination)?;
            Ok(written)
        }
    };
    attempt().map_err(|cause| unwritable(path, cause))
}

/// Fails as [`write_atomically`] would, so that long work is not done for a file that cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    Draft::of(path).map(drop).map_err(|cause| unwritable(path, cause))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| {
        // The full message would name the temporary file.
        let reason = match cause.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
            kind => kind.to_string(),
        };
        Error::new(ErrorKind::Io, format!("{}: cannot be written: {reason}", path.display()))
    })
}

struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// None for a device or a pipe, which must be written in place.
    fn of(path: &Path) -> io::Result<Option<Self>> {
        let existing = fs::metadata(path).ok();
        let destination = match &existing {
            Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(existing) if !existing.is_file() => return Ok(None),
            Some(existing) if existing.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            // A symbolic link stays one.
            Some(_) => path.canonicalize()?,
            None => std::path::absolute(path)?,
        };
        let create = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(".riata-").make_in(destination.parent().unwrap_or(path), create)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Some(Self { file, destination }))
    }
}
