//! Blocks of whole lines, handed on as soon as they have arrived.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::source::{Source, read_error};
use crate::error::{Error, Result};

/// Small enough to stay in a core's cache, together with what is made of it.
const BLOCK: usize = 128 << 10;
pub const LONGEST_LINE: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A line that is not blank, without its ending.
#[derive(Clone, Copy)]
pub struct Line {
    pub number: u64,
    start: u32,
    end: u32,
}

impl Line {
    #[inline]
    fn unless_blank(number: u64, bytes: &[u8], mut start: usize, mut end: usize) -> Option<Self> {
        while end > start && bytes[end - 1] == b'\r' {
            end -= 1;
        }
        // Files joined by `cat` bring their marks along.
        if bytes[start..end].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
        }
        let is_blank = bytes[start..end].iter().all(|&byte| byte == b' ' || byte == b'\t');
        (!is_blank).then_some(Self { number, start: start as u32, end: end as u32 })
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Default)]
pub struct Block {
    /// Longer than `filled`, so that it need not be zeroed again when the block is reused.
    buffer: Vec<u8>,
    filled: usize,
    pub lines: Vec<Line>,
}

impl Block {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    pub fn clear(&mut self) {
        self.filled = 0;
        self.lines.clear();
    }

    pub fn memory(&self) -> usize {
        self.buffer.len() + self.lines.capacity() * size_of::<Line>()
    }

    fn room(&mut self, wanted: usize) -> &mut [u8] {
        if self.buffer.is_empty() {
            // Zeroed by the system, page by page as it is used.
            self.buffer = vec![0; wanted];
        } else if self.buffer.len() < self.filled + wanted {
            self.buffer.resize(self.filled + wanted, 0);
        }
        &mut self.buffer[self.filled..self.filled + wanted]
    }
}

pub struct LineReader {
    source: Source,
    /// What followed the last line that was handed on.
    unfinished: Vec<u8>,
    lines_read: u64,
    ended: bool,
}

impl LineReader {
    pub fn new(source: Source) -> Self {
        Self { source, unfinished: Vec::new(), lines_read: 0, ended: false }
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Adds at least one line to `block`, though it may be blank, or returns false at the end.
    pub fn extend(&mut self, block: &mut Block) -> Result<bool> {
        let from = block.filled;
        block.room(self.unfinished.len() + BLOCK)[..self.unfinished.len()].copy_from_slice(&self.unfinished);
        block.filled += self.unfinished.len();
        self.unfinished.clear();
        self.read_past_newline(block, from).map_err(|error| error.at(self.name(), self.lines_read + 1))?;

        let fresh = &block.buffer[from..block.filled];
        let unterminated = fresh.last().is_some_and(|&last| last != b'\n').then_some(fresh.len());
        let mut start = from;
        for end in memchr_iter(b'\n', fresh).chain(unterminated) {
            self.lines_read += 1;
            block.lines.extend(Line::unless_blank(self.lines_read, &block.buffer, start, from + end));
            start = from + end + 1;
        }
        Ok(block.filled > from)
    }

    fn read_past_newline(&mut self, block: &mut Block, line_start: usize) -> Result<()> {
        while !self.ended {
            let known = block.filled;
            match self.source.read(block.room(BLOCK)) {
                Ok(0) => self.ended = true,
                Ok(count) => block.filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(&error)),
            }
            let fresh = &block.buffer[known..block.filled];
            if known + memchr(b'\n', fresh).unwrap_or(fresh.len()) - line_start > LONGEST_LINE {
                return Err(Error::new(format_args!(
                    "the line is longer than the limit of {} MiB; write one record a line",
                    LONGEST_LINE >> 20
                )));
            }
            if let Some(last) = memrchr(b'\n', fresh) {
                self.unfinished.extend_from_slice(&fresh[last + 1..]);
                block.filled = known + last + 1;
                break;
            }
        }
        Ok(())
    }
}
