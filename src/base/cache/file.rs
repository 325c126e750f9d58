//! One file of the cache: a preamble, an index, and then the pages that the index lists.
//!
//! ```text
//! preamble   | "grundy cache" | version, 4 bytes | length of the index, 4 bytes | its checksum, 16 bytes |
//! index      | the rule's fingerprint | its name | its marks | for each page: journal, entries, length, checksum |
//! ```

use std::io;
use std::path::{Path, PathBuf};

use super::bytes::{Fingerprint, Reader, Writer};
use crate::base::platform::Files;

pub(super) const EXTENSION: &str = "values";
const MAGIC: &[u8] = b"grundy cache";
/// It must go up if anything in a page or a fingerprint comes to mean something else.
const VERSION: u64 = 1;
const PREAMBLE_BYTES: usize = MAGIC.len() + 4 + 4 + size_of::<Fingerprint>();
/// A file up to this size is read at once and held, so that it may be merged with others and removed meanwhile.
const SMALL_FILE_BYTES: u64 = 256 << 10;

/// Why a file is not believed.
pub(super) enum Fault {
    /// It has been removed since its folder was listed.
    Gone,
    Unreadable(io::Error),
    CutShort,
    Damaged,
    Newer {
        version: u64,
    },
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        if error.kind() == io::ErrorKind::NotFound { Fault::Gone } else { Fault::Unreadable(error) }
    }
}

/// A page that is ready to be written.
pub(super) struct FinishedPage {
    pub journal: Fingerprint,
    pub entries: u64,
    pub bytes: Vec<u8>,
}

/// What the index says of one page.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    pub journal: Fingerprint,
    pub entries: u64,
    pub checksum: Fingerprint,
    start: u64,
    length: usize,
}

/// What a file says of its rule.
pub(super) struct Heading {
    pub rule: Fingerprint,
    pub name: String,
    pub marks: u8,
}

/// A file whose index has passed its checksum.
pub(super) struct CacheFile {
    pub path: PathBuf,
    pub heading: Heading,
    pub pages: Vec<Listing>,
    pub bytes: u64,
    /// All of it, if it is small.
    held: Option<Vec<u8>>,
}

/// The name of the file that holds these `pages`, and what comes before them in it.
pub(super) fn name_and_front(heading: &Heading, pages: &[FinishedPage]) -> (String, Vec<u8>) {
    let mut index = Writer::default();
    index.fingerprint(heading.rule).text(&heading.name).number(heading.marks.into());
    for FinishedPage { journal, entries, bytes } in pages {
        index.fingerprint(*journal).number(*entries).count(bytes.len()).fingerprint(Fingerprint::of(bytes));
    }
    let checksum = index.digest();
    let mut front = Writer { bytes: MAGIC.to_vec() };
    front.low_bytes(VERSION, 4);
    front.low_bytes(index.bytes.len() as u64, 4);
    front.fingerprint(checksum).bytes.append(&mut index.bytes);
    (format!("{checksum}.{EXTENSION}"), front.bytes)
}

fn read_exactly(files: &dyn Files, path: &Path, start: u64, length: usize) -> Result<Vec<u8>, Fault> {
    let bytes = files.read_part(path, start, length)?;
    if bytes.len() == length { Ok(bytes) } else { Err(Fault::CutShort) }
}

impl CacheFile {
    /// Reads the index of a file. All of a small file is checked at once, and otherwise each page as it is read.
    pub fn open(files: &dyn Files, path: &Path) -> Result<CacheFile, Fault> {
        let bytes = files.stamp(path).ok_or(Fault::Gone)?.bytes;
        let is_small = bytes <= SMALL_FILE_BYTES;
        let start = files.read_part(path, 0, if is_small { bytes as usize } else { PREAMBLE_BYTES })?;
        let mut preamble = Reader { bytes: start.get(..PREAMBLE_BYTES).ok_or(Fault::CutShort)? };
        match (preamble.take(MAGIC.len()), preamble.low_bytes(4)) {
            (MAGIC, VERSION) => {}
            (MAGIC, version) if version > VERSION => return Err(Fault::Newer { version }),
            _ => return Err(Fault::Damaged),
        }
        let index_length = preamble.low_bytes(4);
        let mut end = PREAMBLE_BYTES as u64 + index_length;
        if end > bytes {
            return Err(Fault::CutShort);
        }
        let index = match start.get(PREAMBLE_BYTES..end as usize) {
            Some(index) => index.to_vec(),
            None => read_exactly(files, path, PREAMBLE_BYTES as u64, index_length as usize)?,
        };
        if Fingerprint::of(&index) != preamble.fingerprint() {
            return Err(Fault::Damaged);
        }

        let mut index = Reader { bytes: &index };
        let heading = Heading { rule: index.fingerprint(), name: index.text(), marks: index.number() as u8 };
        let mut pages = Vec::new();
        while !index.is_finished() {
            let (journal, entries, length) = (index.fingerprint(), index.number(), index.count());
            pages.push(Listing { journal, entries, checksum: index.fingerprint(), start: end, length });
            end = end.saturating_add(length as u64);
        }
        if end != bytes {
            return Err(if end > bytes { Fault::CutShort } else { Fault::Damaged });
        }
        let file = CacheFile { path: path.to_owned(), heading, pages, bytes, held: is_small.then_some(start) };
        if is_small {
            file.pages.iter().try_for_each(|page| file.read(files, page).map(drop))?;
        }
        Ok(file)
    }

    pub fn is_small(&self) -> bool {
        self.held.is_some()
    }

    /// The bytes of one of its pages, if they are as they were written.
    pub fn read(&self, files: &dyn Files, page: &Listing) -> Result<Vec<u8>, Fault> {
        let bytes = match &self.held {
            Some(all) => all.get(page.start as usize..page.start as usize + page.length).ok_or(Fault::CutShort)?.into(),
            None => read_exactly(files, &self.path, page.start, page.length)?,
        };
        if Fingerprint::of(&bytes) == page.checksum { Ok(bytes) } else { Err(Fault::Damaged) }
    }
}
