//! Delimited text, cut into blocks of whole rows that any thread can split.
//!
//! The `csv` crate is not used to read: it takes a quote that is never closed for the start of one long
//! field, and so loses the rows after it with no error. The tests hold this reader against it.

mod header;
mod quotes;
mod split;
#[cfg(test)]
mod tests;

use std::str::FromStr;

pub use header::{event_header, numbered_names};
pub use split::{Place, Row, each_line, each_row};

use super::input::{Block, Input};
use crate::error::Result;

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
    /// Quotes are data, except around a field that a spreadsheet would have had to quote.
    WhereNeeded,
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
        Self { separator, newline, quoting: if has_quotes { Quoting::Always } else { Quoting::WhereNeeded } }
    }

    /// For text in which each line is a row.
    pub fn lines(newline: u8) -> Self {
        Self { separator: newline, newline, quoting: Quoting::Never }
    }

    /// The whole rows that have arrived, or `None` at the end.
    pub fn next_block(self, input: &mut Input) -> Result<Option<Block>> {
        let end = input.fill_until(|input| Some(self.whole_rows(input)).filter(|&end| end > 0))?;
        Ok(end.map(|end| input.take(end)))
    }

    /// How much of what is pending is whole rows.
    pub fn whole_rows(self, input: &Input) -> usize {
        if input.ended { input.pending.len() } else { self.last_row_end(&input.pending) }
    }
}
