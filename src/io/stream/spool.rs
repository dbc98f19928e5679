//! Bytes held back for later: in memory up to a budget, and past it in a temporary file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::sink::Sink;
use crate::error::{Error, Result};

/// Pages are an eighth of the budget, within these bounds. Small pages are sorted within the cache,
/// and large ones keep down the number that a merge reads side by side.
const PAGE_SIZES: (usize, usize) = (4 << 10, 4 << 20);

/// A stretch of whole records.
pub enum Page {
    InMemory(Vec<u8>),
    OnDisk { offset: u64, length: usize },
}

impl Page {
    pub fn length(&self) -> usize {
        match self {
            Self::InMemory(bytes) => bytes.len(),
            Self::OnDisk { length, .. } => *length,
        }
    }
}

/// The temporary file. It has no name, so it goes however the process ends.
#[derive(Default)]
pub struct Disk {
    file: Option<File>,
    length: u64,
}

impl Disk {
    /// Replaces a page by as many other bytes. `bytes` is left with no particular content.
    pub fn replace(&self, page: &mut Page, bytes: &mut Vec<u8>) -> Result<()> {
        assert_eq!(page.length(), bytes.len());
        match page {
            Page::InMemory(old) => std::mem::swap(old, bytes),
            Page::OnDisk { offset, .. } => self.file().write_all_at(bytes, *offset).map_err(disk_error)?,
        }
        Ok(())
    }

    /// Gives a page's room back at once, since the next tool of a pipeline needs as much.
    pub fn release(&self, _page: Page) {
        #[cfg(target_os = "linux")]
        if let Page::OnDisk { offset, length } = _page {
            use rustix::fs::{FallocateFlags as Flags, fallocate};
            let _ = fallocate(self.file(), Flags::PUNCH_HOLE | Flags::KEEP_SIZE, offset, length as u64);
        }
    }

    fn file(&self) -> &File {
        self.file.as_ref().expect("a page on disk has a file")
    }

    fn append(&mut self, bytes: &[u8]) -> Result<u64> {
        if self.file.is_none() {
            self.file = Some(tempfile::tempfile().map_err(disk_error)?);
        }
        let offset = self.length;
        self.file().write_all_at(bytes, offset).map_err(disk_error)?;
        self.length += bytes.len() as u64;
        Ok(offset)
    }
}

/// The part of a page on disk that was read last. It only moves forward.
#[derive(Default)]
pub struct Window {
    bytes: Vec<u8>,
    /// Where in the page `bytes` begins.
    start: usize,
}

impl Window {
    /// The part of `page` in `range`, and all that is at hand after it. If that takes a read, it is of at least `size` bytes.
    #[inline(always)]
    pub fn view<'a>(
        &'a mut self,
        disk: &Disk,
        page: &'a Page,
        range: Range<usize>,
        size: usize,
    ) -> Result<&'a [u8]> {
        match page {
            Page::InMemory(bytes) => Ok(&bytes[range.start..]),
            Page::OnDisk { offset, length } => {
                if range.end > self.start + self.bytes.len() {
                    self.start = range.start;
                    self.bytes.resize(range.len().max(size).min(length - range.start), 0);
                    disk.file()
                        .read_exact_at(&mut self.bytes, offset + self.start as u64)
                        .map_err(disk_error)?;
                }
                Ok(&self.bytes[range.start - self.start..])
            }
        }
    }

    /// Forgets what was read, so that the memory can serve another page.
    pub fn reset(&mut self) {
        self.start = 0;
        self.bytes.clear();
    }
}

fn disk_error(error: io::Error) -> Error {
    Error::new(format_args!(
        "cannot use a temporary file in {}: {error}; set TMPDIR to a folder with room, or raise --memory",
        std::env::temp_dir().display()
    ))
}

pub struct Spool {
    pub pages: Vec<Page>,
    pub disk: Disk,
    pub budget: usize,
    page_size: usize,
    in_memory: usize,
}

impl Spool {
    pub fn new(budget: usize) -> Self {
        let page_size = (budget / 8).clamp(PAGE_SIZES.0, PAGE_SIZES.1);
        Self { pages: Vec::new(), disk: Disk::default(), budget, page_size, in_memory: 0 }
    }
}

impl Sink for Spool {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let fits = |page: &Page| page.length() + bytes.len() <= self.page_size;
        let size = bytes.len().max(self.page_size);
        // Half of the budget is left for reading the pages back.
        let has_room = self.disk.length == 0 && self.in_memory + size <= self.budget / 2;
        match self.pages.last_mut().filter(|page| fits(page)) {
            Some(Page::InMemory(page)) => page.extend_from_slice(bytes),
            Some(Page::OnDisk { length, .. }) => {
                self.disk.append(bytes)?;
                *length += bytes.len();
            }
            None if has_room => {
                let mut page = Vec::with_capacity(size);
                page.extend_from_slice(bytes);
                self.in_memory += size;
                self.pages.push(Page::InMemory(page));
            }
            None => self.pages.push(Page::OnDisk { offset: self.disk.append(bytes)?, length: bytes.len() }),
        }
        Ok(())
    }
}
