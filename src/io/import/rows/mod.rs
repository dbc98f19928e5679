//! Delimited text, cut into blocks of whole rows that any thread can split.
//!
//! `csv-core` is not used to read. Alone it makes an import 20% to 30% slower. Nor can it report a quote that
//! is not closed, allow spaces around quotes, or follow the rule for quotes between tabs. The tests hold this
//! reader against the `csv` crate's writer.

mod header;
mod quotes;
mod split;
#[cfg(test)]
mod tests;

use std::str::FromStr;

pub use header::{event_header, numbered_names};
pub use split::{Row, RowPosition, each_line, each_row};

use crate::error::Result;
use crate::io::stream::blocks::{Block, BlockReader};

/// The separators that are looked for, the least likely to be data first.
pub const SEPARATORS: [u8; 4] = *b"\t;,|";

#[derive(Clone, Copy)]
pub struct Separator(pub(super) u8);

impl FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            &[byte] if !b"\"\r\n\0".contains(&byte) => Ok(Self(byte)),
            _ => Err("give one ASCII character other than a quote, or the word tab"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Quotes are data.
    Never,
    /// Quotes are data, except around a field that a spreadsheet would have had to quote. For a field with a
    /// separator, only a line with more `separators` than the header shows that.
    WhereNeeded { separators: usize },
    /// A quote at the start of a field opens it, as in RFC 4180.
    Always,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub newline: u8,
    pub quoting: Quoting,
}

impl Dialect {
    /// Tabs go with quoting only where `line`, the first, shows it.
    pub fn new(separator: u8, newline: u8, line: &[u8]) -> Self {
        let is_quoted = |field: &[u8]| matches!(field.trim_ascii(), [b'"', .., b'"']);
        let has_quotes = separator != b'\t' || line.split(|&byte| byte == separator).any(is_quoted);
        let separators = memchr::memchr_iter(separator, line).count();
        Self {
            separator,
            newline,
            quoting: if has_quotes { Quoting::Always } else { Quoting::WhereNeeded { separators } },
        }
    }

    /// The whole rows that have arrived, or `None` at the end.
    pub fn next_block(self, input: &mut BlockReader) -> Result<Option<Block>> {
        input.next_block(|bytes| self.last_row_end(bytes))
    }
}
