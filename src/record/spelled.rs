//! The symbols of a sequence as a format writes them, so that any run of them is one copy.

use std::ops::Range;

use super::sequence::Span;
use super::value::write_symbol;
use super::{Format, Symbols};
use crate::error::Result;

/// Room for symbols that must be spelled anew.
#[derive(Default)]
pub struct Spelling {
    text: Vec<u8>,
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Spelled<'a> {
    bytes: &'a [u8],
    spans: &'a [Span],
    /// How far a symbol's spelling reaches past its span on each side.
    quote: usize,
}

impl<'a> Spelled<'a> {
    #[inline]
    pub fn new(
        format: Format,
        symbols: Symbols<'a>,
        Spelling { text, spans }: &'a mut Spelling,
    ) -> Result<Self> {
        if symbols.verbatim == Some(format) {
            let quote = usize::from(format == Format::Jsonl);
            return Ok(Self { bytes: symbols.text.as_bytes(), spans: symbols.spans, quote });
        }
        text.clear();
        spans.clear();
        for symbol in symbols.iter() {
            let start = text.len();
            write_symbol(format, symbol, text)?;
            spans.push(Span::new(start, text.len()));
            text.push(separator(format));
        }
        assert!(text.len() <= u32::MAX as usize, "a sequence of more than 4 GiB");
        Ok(Self { bytes: text, spans, quote: 0 })
    }

    /// At least one symbol.
    #[inline]
    pub fn run(self, run: Range<usize>) -> &'a [u8] {
        &self.bytes[self.spans[run.start].start as usize - self.quote
            ..self.spans[run.end - 1].end as usize + self.quote]
    }
}

#[inline]
pub fn separator(format: Format) -> u8 {
    match format {
        Format::Jsonl => b',',
        Format::Tsv => b'\t',
        Format::Table => b' ',
    }
}
