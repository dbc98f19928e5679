//! Reading an input in blocks of whole records, each handed on as soon as it has arrived.

use std::fmt::Display;
use std::io::{Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};
use encoding_rs::Encoding;
use memchr::memrchr;

use super::source::{self, Source, read_error};
use crate::error::{Error, Result};

/// Small enough to stay in a core's cache, together with what is made of it.
const READ_SIZE: usize = 256 << 10;
/// A buffer grows past this only for a very long record.
const LARGE: usize = 1 << 20;
pub const MAX_RECORD_SIZE: usize = 256 << 20;

pub struct Block {
    buffer: Vec<u8>,
    length: usize,
    /// The line on which the block begins.
    pub line: u64,
    reader: Sender<Vec<u8>>,
}

impl Block {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl Drop for Block {
    /// A buffer that is reused need not be zeroed or paged in again.
    fn drop(&mut self) {
        if self.buffer.len() <= LARGE {
            let _ = self.reader.send(std::mem::take(&mut self.buffer));
        }
    }
}

/// Bytes that have been read are *pending* until they are taken as a block, so a format can look ahead.
pub struct BlockReader {
    /// What messages call this input.
    pub name: Arc<str>,
    /// A pipe or a terminal, which may fall silent before it ends.
    pub is_live: bool,
    /// As it is stored, or 0 if that is not known.
    pub file_size: u64,
    /// The byte that ends a line: a carriage return in files from old Macs.
    pub newline: u8,
    bytes: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    filled: usize,
    line: u64,
    ended: bool,
    used_buffers: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

impl BlockReader {
    /// `bytes` are text in UTF-8.
    pub fn new(name: &str, bytes: impl Read + Send + 'static) -> Self {
        Self {
            name: name.into(),
            is_live: false,
            file_size: 0,
            newline: b'\n',
            bytes: Box::new(bytes),
            buffer: vec![0; READ_SIZE],
            filled: 0,
            line: 1,
            ended: false,
            used_buffers: unbounded(),
        }
    }

    /// Opens a file, or standard input for `-`, and undoes gzip. A byte-order mark outranks `encoding`.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let Source { name, size, bytes } = Source::open(path, encoding)?;
        Ok(Self { is_live: size.is_none(), file_size: size.unwrap_or(0), ..Self::new(&name, bytes) })
    }

    /// Reads the pending bytes, and all that follow, as text in another encoding.
    pub fn decoded(self, encoding: &'static Encoding) -> Self {
        let bytes = Cursor::new(self.pending().to_vec()).chain(self.bytes);
        Self { bytes: source::decoder(bytes, encoding), filled: 0, ended: false, ..self }
    }

    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    pub fn into_pending(mut self) -> Vec<u8> {
        self.buffer.truncate(self.filled);
        self.buffer
    }

    /// The line on which the pending bytes begin.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether nothing follows the pending bytes.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// An error at the start of the pending bytes.
    pub fn error(&self, message: impl Display) -> Error {
        Error::new(message).at(&self.name, self.line)
    }

    /// Waits for more bytes, or returns false at the end.
    pub fn fill(&mut self) -> Result<bool> {
        if self.buffer.len() - self.filled < READ_SIZE / 2 {
            self.buffer.resize(self.filled + READ_SIZE, 0);
        }
        while !self.ended {
            match self.bytes.read(&mut self.buffer[self.filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.filled += count;
                    break;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(&error).at(&self.name, self.line_at(self.filled))),
            }
        }
        Ok(!self.ended)
    }

    /// Reads until `find` finds something in the pending bytes. `None` if the input ends first.
    pub fn fill_until<T>(&mut self, mut find: impl FnMut(&Self) -> Option<T>) -> Result<Option<T>> {
        let mut searched = 0;
        loop {
            let length = self.filled;
            // Searching a long record again after each read would take quadratic time.
            if length < LARGE || length >= 2 * searched || length > MAX_RECORD_SIZE || self.ended {
                if let Some(found) = find(self) {
                    return Ok(Some(found));
                }
                searched = length;
            }
            if length > MAX_RECORD_SIZE {
                return Err(self.too_long(0, "row or event", "look for a quote that is not closed"));
            } else if self.ended {
                return Ok(None);
            }
            self.fill()?;
        }
    }

    /// Reads until whole lines are pending after `start`, and returns where they end: at `start` if none are left.
    pub fn fill_lines(&mut self, start: usize) -> Result<usize> {
        let mut searched = start;
        loop {
            if let Some(last) = memrchr(self.newline, &self.pending()[searched..]) {
                return Ok(searched + last + 1);
            }
            searched = self.filled;
            if searched - start > MAX_RECORD_SIZE {
                return Err(self.too_long(start, "line", "write one record a line"));
            } else if !self.fill()? {
                return Ok(searched);
            }
        }
    }

    /// The whole lines that have arrived, or `None` at the end.
    pub fn next_lines(&mut self) -> Result<Option<Block>> {
        let end = self.fill_lines(0)?;
        Ok((end > 0).then(|| self.take(end)))
    }

    /// The whole records that have arrived, or `None` at the end. `last_end` finds where they end, or 0.
    pub fn next_block(&mut self, last_end: impl Fn(&[u8]) -> usize) -> Result<Option<Block>> {
        let end = self.fill_records(last_end)?;
        Ok((end > 0).then(|| self.take(end)))
    }

    /// Like [`BlockReader::next_block`], but leaves the records pending, and returns their length.
    pub fn fill_records(&mut self, last_end: impl Fn(&[u8]) -> usize) -> Result<usize> {
        let end = |input: &Self| if input.ended { input.filled } else { last_end(input.pending()) };
        Ok(self.fill_until(|input| Some(end(input)).filter(|&end| end > 0))?.unwrap_or(0))
    }

    /// The first `length` of the pending bytes.
    pub fn take(&mut self, length: usize) -> Block {
        let (line, rest) = (self.line, &self.buffer[length..self.filled]);
        let mut next = self.used_buffers.1.try_recv().unwrap_or_else(|_| vec![0; READ_SIZE]);
        next.resize(next.len().max(rest.len()), 0);
        next[..rest.len()].copy_from_slice(rest);
        (self.line, self.filled) = (self.line_at(length), rest.len());
        let buffer = std::mem::replace(&mut self.buffer, next);
        Block { buffer, length, line, reader: self.used_buffers.0.clone() }
    }

    /// The line of a pending byte.
    fn line_at(&self, offset: usize) -> u64 {
        // Counts that fit a byte are added a vector at a time, which is quicker than `memchr_iter`.
        let count =
            |bytes: &[u8]| bytes.iter().fold(0, |count, &byte| count + u8::from(byte == self.newline));
        let (pieces, rest) = self.buffer[..offset].as_chunks::<192>();
        self.line + pieces.iter().map(|piece| u64::from(count(piece))).sum::<u64>() + u64::from(count(rest))
    }

    fn too_long(&self, start: usize, what: &str, advice: &str) -> Error {
        let limit = MAX_RECORD_SIZE >> 20;
        Error::new(format_args!("the {what} is longer than the limit of {limit} MiB; {advice}"))
            .at(&self.name, self.line_at(start))
    }
}
