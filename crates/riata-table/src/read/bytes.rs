//! The bytes of a file, which can be read again for each pass.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use flate2::read::MultiGzDecoder;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::limits;

/// The stored bytes that a pass has read so far.
pub(super) type Counter = Rc<Cell<u64>>;

pub(crate) enum Bytes {
    File { path: PathBuf, length: u64, modified: Option<SystemTime> },
    Temporary { file: NamedTempFile, length: u64 },
    Memory(bytes::Bytes),
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(bytes.into())
    }
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io)?;
        let metadata = file.metadata().map_err(Error::io)?;
        if metadata.is_file() {
            Ok(Self::File { path: path.to_owned(), length: metadata.len(), modified: metadata.modified().ok() })
        } else {
            Self::spool(file)
        }
    }

    /// Copies a stream, which can be read only once, to where it can be read again.
    pub fn spool(mut reader: impl Read) -> Result<Self> {
        // A short stream stays in memory: it then needs no writable folder, and leaves nothing behind if killed.
        const HELD: u64 = 32 << 20;
        let mut head = Vec::new();
        if (reader.by_ref().take(HELD).read_to_end(&mut head).map_err(Error::io)? as u64) < HELD {
            return Ok(head.into());
        }
        let mut file = NamedTempFile::new().map_err(Error::io)?;
        let length = io::copy(&mut head.chain(reader), &mut file).map_err(Error::io)?;
        Ok(Self::Temporary { file, length })
    }

    pub(super) fn len(&self) -> u64 {
        match self {
            Self::File { length, .. } | Self::Temporary { length, .. } => *length,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// Gives the content to one of two callbacks, as an open file or as memory.
    pub(super) fn reopen<T>(&self, file: impl FnOnce(File) -> T, memory: impl FnOnce(bytes::Bytes) -> T) -> Result<T> {
        match self {
            Self::File { path, length, modified } => {
                let opened = File::open(path).map_err(Error::io)?;
                let now = opened.metadata().map_err(Error::io)?;
                if (now.len(), now.modified().ok()) != (*length, *modified) {
                    return Err(Error::data(
                        "the file changed while it was being read. Try again when it is complete.",
                    ));
                }
                Ok(file(opened))
            }
            Self::Temporary { file: temporary, .. } => temporary.reopen().map(file).map_err(Error::io),
            Self::Memory(bytes) => Ok(memory(bytes.clone())),
        }
    }

    pub(super) fn stored(&self) -> Result<Box<dyn ReadSeek>> {
        self.reopen::<Box<dyn ReadSeek>>(|file| Box::new(BufReader::new(file)), |bytes| Box::new(Cursor::new(bytes)))
    }

    /// The first four bytes, by which formats are known.
    pub(super) fn magic(&self) -> Result<Vec<u8>> {
        let mut magic = Vec::new();
        self.stored()?.take(4).read_to_end(&mut magic).map_err(Error::io)?;
        Ok(magic)
    }

    /// The content, unpacked if it is gzip.
    pub(super) fn unpacked(&self, counter: Counter) -> Result<Box<dyn Read>> {
        let stored = Counted { inner: self.stored()?, counter: counter.clone() };
        Ok(match self.magic()?[..] {
            [0x1f, 0x8b, ..] => Box::new(Gzip { inner: MultiGzDecoder::new(stored), stored: counter, unpacked: 0 }),
            _ => Box::new(stored),
        })
    }
}

struct Counted {
    inner: Box<dyn ReadSeek>,
    counter: Counter,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.counter.update(|before| before + count as u64))
    }
}

struct Gzip {
    inner: MultiGzDecoder<Counted>,
    stored: Counter,
    unpacked: u64,
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(Error::data(format!("the gzip data is damaged or cut short ({error})")));
        let count = self.inner.read(buffer).map_err(damaged)?;
        self.unpacked += count as u64;
        if self.unpacked > limits::GZIP_FREE_BYTES.max(limits::GZIP_RATIO * self.stored.get()) {
            return Err(io::Error::other(Error::limit(format!(
                "it unpacks to more than the limit of {} times its size. If that is right, unpack it first.",
                limits::GZIP_RATIO
            ))));
        }
        Ok(count)
    }
}
